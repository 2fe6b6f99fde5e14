import pytest

from memories.progress.proof import Verdict, check_quote, find_proof, read_pending

CERT = "TODO: rotate the TLS certificate on node-07 before it expires in March."
BILLING = "We still need to migrate the billing database from Postgres 14 to 16."
BACKUP = "Falta configurar o backup diário do servidor de arquivos."


def verdict(item, text, **options):
    return find_proof(read_pending("", "", item), text, **options).verdict


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (CERT, "Rotated the TLS certificate on node-07 today."),
        (CERT, "Quiet week. The TLS cert on node-07 has been renewed, so the alert will not fire again."),
        (CERT, "The node-07 TLS certificate rotation is done."),
        (CERT, "- [x] Rotate the TLS certificate on node-07"),
        (CERT, "We rotated the TLS certificate\non node-07 with no downtime."),
        (BILLING, "The billing database was migrated to PostgreSQL 16 on 2026-05-04."),
        (BILLING, "Finished migrating the billing DB to Postgres 16."),
        (BACKUP, "O backup diário do servidor de arquivos foi configurado ontem."),
        (BACKUP, "Configurei o backup diário no servidor de arquivos."),
        (
            "The Stripe webhook secret is two years old. We need to rotate it.",
            "Rotated the Stripe webhook secret.",
        ),
        ("The wildcard certificate has not been renewed yet.", "We renewed the wildcard certificate in May."),
        ("The search index needs to be rebuilt.", "I rebuilt the search index this morning."),
        ("Purge the failed jobs from the mail queue.", "Purged the failed jobs from the mail queue."),
        (
            "Add rate limiting to the login endpoint.",
            "Rate limiting was added to the login endpoint in PR 412.",
        ),
        ("Rotate the API key and update the vault.", "Rotated the API key. Updated the vault."),
    ],
)
def test_a_plain_report_is_proof(item, text):
    assert verdict(item, text) == Verdict.DONE


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (CERT, "We will rotate the TLS certificate on node-07 on Friday."),
        (CERT, "The TLS certificate on node-07 hasn't been rotated yet."),
        (CERT, "The TLS certificate on node-07 was not\nrotated."),
        (CERT, "Has the TLS certificate on node-07 been rotated?"),
        (CERT, "Once the TLS certificate on node-07 is rotated, restart nginx."),
        (CERT, "Rotated the TLS certificate on node-17."),
        (CERT, "Rotate the TLS certificate on node-07."),
        (CERT, "Tried to get the TLS certificate on node-07 rotated."),
        (CERT, "## Plan\n- TLS certificate on node-07 rotated"),
        (CERT, "- [ ] TLS certificate on node-07 rotated"),
        (CERT, "The TLS certificate on node-07 is rotated by a cron job."),
        (CERT, "The TLS certificate on node-07 was last rotated in 2021."),
        (CERT, "Did we get the TLS certificate on node-07 rotated"),
        (BACKUP, "O backup diário do servidor de arquivos é configurado pelo Ansible."),
        (CERT, "Inspected the TLS certificate on node-07."),
        (BILLING, "The billing database was migrated to Postgres 15."),
        (BILLING, "Discussed how to migrate the billing database to Postgres 16."),
        (BACKUP, "O backup diário do servidor de arquivos ainda não foi configurado."),
        (BACKUP, "Vamos configurar o backup diário do servidor de arquivos."),
        ("Enable HSTS in production.", "Enabled HSTS in staging."),
        ("Enable HSTS in production.", "Disabled HSTS in production."),
    ],
)
def test_a_plan_a_negation_a_question_or_other_work_is_nothing(item, text):
    assert verdict(item, text) == Verdict.NONE


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (CERT, "I think the TLS certificate on node-07 was rotated."),
        (CERT, "Rotated the TLS certificate."),
        (CERT, "Rotated the TLS certificate on node-07. It broke the proxy, so we rolled it back."),
        (CERT, "Rotated the TLS certificate on node-07, but the proxy still serves the old one."),
        (CERT, "The TLS certificate on node-07 broke after we rotated the logs."),
        ("Upgrade Redis to 7.", "Upgraded the Redis client to 7."),
        (BILLING, "The billing database now runs Postgres 16."),
        (BILLING, "The script for the billing database migration to Postgres 16 is done."),
        (BILLING, "Migrated the billing database to Postgres 16 in staging."),
        (BILLING, "Migrated the orders database to Postgres 16."),
        (BILLING, "Migrated the billing database from Postgres 16 to 14."),
        ("Rotate the API key and update the vault.", "Rotated the API key."),
        ("Upgrade Redis on the cache and queue servers.", "Upgraded Redis on the cache servers."),
    ],
)
def test_what_is_short_of_plain_is_unclear(item, text):
    assert verdict(item, text) == Verdict.UNCLEAR


def test_a_commit_subject_reports_work():
    assert verdict(CERT, "ops: Rotate the TLS certificate on node-07", commit=True) == Verdict.DONE
    assert verdict(CERT, "WIP: rotate the TLS certificate on node-07", commit=True) == Verdict.NONE
    assert verdict(CERT, 'Revert "Rotate the TLS certificate on node-07"', commit=True) < Verdict.DONE


def test_an_offered_quote_must_be_verbatim_and_is_read_in_its_whole_sentence():
    pending = read_pending("rotate-cert", "", CERT)
    quote = "rotated the TLS certificate on node-07"

    assert check_quote(pending, quote, f"We {quote}.").verdict == Verdict.DONE
    assert check_quote(pending, quote, f"Nobody has {quote}.").verdict == Verdict.NONE
    assert check_quote(pending, quote, "We renewed the TLS certificate on node-07.").verdict == Verdict.NONE


def test_the_description_names_the_item_and_a_checklist_needs_each_box():
    done = "Rotated the Stripe key."
    steps = read_pending("keys", "Rotate the Stripe key", "Check the logs first. We should tell support.")
    several = read_pending("keys", "Rotate the keys", "Rotate the Stripe key. Rotate the Twilio key.")
    boxes = read_pending("keys", "Rotate the Stripe key", "- [ ] Rotate the Stripe key\n- [ ] Tell support")

    assert find_proof(steps, done).verdict == Verdict.DONE
    assert find_proof(several, done).verdict == find_proof(boxes, done).verdict == Verdict.UNCLEAR
