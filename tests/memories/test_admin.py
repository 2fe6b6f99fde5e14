import io
import re
import zipfile

import pytest
from django.apps import apps
from django.contrib import admin as django_admin
from django.urls import reverse

from hippocampus.web.admin_site import OUR_APPS
from memories import actions, recall, search
from memories.models import Memory, Project

LIST = "/admin/memories/memory/"


def run(admin, action, *memories, **more):
    return admin.web.post(
        LIST, {"action": action, "_selected_action": [one.pk for one in memories], **more}, follow=True
    )


def test_every_model_has_pages_and_none_shows_anothers_private_memory(admin, writer):
    admin.save("See [[other]].", tags=["ops"])
    writer.save(
        "The zanzibar plan for [[zanzibar-two]] on node-99.", name="zanzibar", tags=["zanzibar"], private=True
    )
    recall.recall(writer.actor, "zanzibar plan node-99", session="zanzibar")
    assert "Vectors" in admin.web.get("/admin/").text

    for model in (model for model in apps.get_models() if model._meta.app_label in OUR_APPS):
        assert django_admin.site.is_registered(model)
        listing = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        pages = [listing, *(f"{listing}{row.pk}/change/" for row in model._default_manager.all()[:5])]
        for page in (admin.web.get(url, follow=True) for url in pages):
            assert page.status_code == 200
            assert "zanzibar" not in page.text


def test_the_admins_sign_in_is_the_throttled_one(client, db):
    assert client.get("/admin/login/").url.startswith("/accounts/login/")


@pytest.mark.parametrize(
    ("action", "value", "field", "expected"),
    [
        ("approve", None, "review", "approved"),
        ("reject", None, "review", "rejected"),
        ("set_status", "resolved", "status", "resolved"),
        ("set_trust", "verified", "trust", "verified"),
        ("tag", "a, b", "tags", ["old", "a", "b"]),
        ("untag", "old", "tags", []),
        ("move", "blog", "project", "blog"),
    ],
)
def test_a_bulk_action_leaves_a_revision(admin, writer, action, value, field, expected):
    memories = [writer.save(f"Note {n}.", tags=["old"]) for n in range(2)]
    if value:
        assert 'name="value"' in run(admin, action, *memories).text

    run(admin, action, *memories, **({"value": value} if value else {}))

    for memory in memories:
        revision = memory.revisions.get(version=2)
        assert (revision.snapshot[field], revision.source) == (expected, "admin")


def test_archiving_takes_a_memory_out_of_search(admin):
    memory = admin.save()

    run(admin, "archive", memory)

    assert search.search(admin.actor, "node-07") == []


def test_erasing_asks_first(admin):
    memory = admin.save()

    run(admin, "erase", memory, value="yes")
    assert Memory.objects.exists()
    run(admin, "erase", memory, value="erase")
    assert not Memory.objects.exists()


def test_a_refused_row_is_named_and_the_others_go_through(admin, writer, teammate):
    page = run(admin, "approve", writer.save("A.", name="db"), teammate.save("B.", name="db"))

    assert "Done for 1." in page.text
    assert "already has a memory named" in page.text


def test_export_is_a_zip_of_notes(admin):
    packed = b"".join(run(admin, "export", admin.save(name="db")).streaming_content)

    assert b"node-07" in zipfile.ZipFile(io.BytesIO(packed)).read("shop/db.md")


def test_the_form_writes_through_the_actions(admin):
    form = {"project_name": "shop", "name": "db", "body": "postgres://app:hunter2@db/x", "triggers": "[]"}
    form |= {"type": "project", "status": "active", "trust": "observed"}

    admin.web.post(f"{LIST}add/", form)
    memory = Memory.objects.get()
    admin.web.post(f"{LIST}{memory.pk}/change/", form | {"body": "one\r\ntwo", "seen_version": 1})
    refused = admin.web.post(f"{LIST}add/", form | {"body": "What I typed."})

    assert "hunter2" not in memory.body
    assert [revision.snapshot["body"] for revision in memory.revisions.order_by("version")][1:] == [
        "one\ntwo"
    ]
    assert "already has a memory named" in refused.text
    assert "What I typed." in refused.text


def test_projects_members_and_users_are_managed_with_an_audit_trail(admin, writer):
    admin.web.post(
        "/admin/memories/project/add/", {"name": "Payroll", "restricted": "on", "half_life_days": 90}
    )
    project = Project.objects.get(key="payroll", restricted=True, half_life_days=90)
    admin.web.post(
        "/admin/memories/membership/add/", {"project": project.pk, "user": writer.user.pk, "role": "reader"}
    )
    admin.web.post("/admin/memories/projectalias/add/", {"project": project.pk, "name": "wages"})
    admin.web.post(f"/admin/memories/user/{writer.user.pk}/change/", {"reviews_all": "on"})

    texts = set(admin.user.events.values_list("text", flat=True))
    assert texts >= {"made writer a reader", "added the alias wages", "made writer a reviewer"}


def hidden(page, name):
    return re.search(rf'name="{name}" value="([\w.]+)"', page.text)[1]


def test_approve_on_an_approved_row_applies_nothing_and_says_so(admin, writer):
    edited, doomed, plain = (admin.save(f"Note {n}.") for n in range(3))
    actions.update_memory(writer.actor, edited.pk, {"body": "Never shown."})
    actions.archive_memory(writer.actor, doomed.pk)

    page = run(admin, "approve", edited, doomed, plain).text

    assert set(Memory.objects.values_list("version", flat=True)) == {1}
    assert "Done for" not in page and "Left 1 unchanged" in page
    assert page.count('<li class="error">') == 2


@pytest.mark.parametrize(("action", "more"), [("approve", {}), ("set_trust", {"value": "verified"})])
def test_a_bulk_decision_skips_what_changed_or_arrived_after_the_list_was_shown(admin, writer, action, more):
    same, revised = writer.save("One."), writer.save("Two.")
    shown = hidden(admin.web.get(LIST), "shown")
    actions.update_memory(writer.actor, revised.pk, {"body": "Something else."})
    writer.save("Three.")

    page = run(admin, action, same, select_across=1, shown=shown, **more).text

    assert list(Memory.objects.filter(revisions__source="admin")) == [same]
    assert "changed after it was shown" in page and "arrived after" in page


def test_tags_and_authors_show_and_match_in_any_case(admin, writer):
    tagged = writer.save("One.", tags=["Database"])
    admin.save("Two.", tags=["other"])

    for query in ("tag=%23database", "q=DATABASE", "author=WRITER", "q=Writer"):
        assert list(admin.web.get(f"{LIST}?{query}").context["cl"].result_list) == [tagged], query
    assert '<td class="field-tag_names">Database</td>' in admin.web.get(LIST).text
    assert "Done for" not in run(admin, "untag", tagged, value="absent").text
    assert "Done for 1." in run(admin, "untag", tagged, value="database").text


def test_history_shows_bulk_edits_and_not_a_private_past(admin, writer):
    memory = writer.save("Pay day is the 25th.\nzanzibar", private=True, name="pay")
    actions.update_memory(writer.actor, memory.pk, {"body": "Pay day is the 25th.", "private": False})
    run(admin, "tag", memory, value="money")
    actions.configure_project(admin.actor, memory.project, half_life_days=9)

    page = admin.web.get(f"{LIST}{memory.pk}/history/").text

    assert "tags: [] → [&quot;money&quot;]" in page and "zanzibar" not in page
    assert (
        "half_life_days to 9" in admin.web.get(f"/admin/memories/project/{memory.project_id}/history/").text
    )


def test_moving_out_of_a_restricted_project_refuses_a_typo_and_asks_first(admin, vault):
    memory, _ = admin.save("The safe.", project="vault"), admin.save()

    assert "There is no such project" in run(admin, "move", memory, value="vualt").text
    asked = run(admin, "move", memory, value="shop", confirmed="on")
    assert "which the whole team reads" in asked.text
    assert vault.memories.exists() and not Project.objects.filter(name="vualt").exists()

    run(admin, "move", memory, value="shop", confirmed=hidden(asked, "confirmed"))
    assert not vault.memories.exists()


def test_no_project_form_opens_a_restricted_project_in_passing(admin, vault):
    address, form = (
        f"/admin/memories/project/{vault.pk}/change/",
        {"half_life_days": 30, "verbosity": "quiet"},
    )
    stale = hidden(admin.web.get(address), "fingerprint")
    actions.configure_project(admin.actor, vault, auto_approve=True)

    assert "already names" in admin.web.post("/admin/memories/project/add/", form | {"name": "Vault"}).text
    assert "changed after" in admin.web.post(address, form | {"fingerprint": stale}).text
    asked = admin.web.post(address, form)
    assert Project.objects.get().restricted

    admin.web.post(address, form | {"confirmed": hidden(asked, "confirmed")})
    assert list(Project.objects.values_list("restricted", "verbosity")) == [(False, "quiet")]
