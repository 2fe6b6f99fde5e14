import datetime as dt

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from memories import actions
from memories.actor import Actor
from memories.errors import Invalid
from memories.models import Memory
from memories.models.index import Section
from memories.search import index, search, texts


def found(person, query, **options):
    return [hit.memory.name for hit in search(person.actor, query, **options)]


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("node-07", "The disk of node-07 is full.", "The disk of node-17 is full; node 07:00 job, node."),
        ("node-07", "See node-07.prod.example.com:5432.", "See node-17.prod.example.com:5432."),
        ("--force", "Push with --force only here.", "Do not force the push; force is bad."),
        ("5432", "The port is 5432.", "The port is 5433."),
        ("C++", "The solver is in C++.", "The solver is in C."),
        ("max_connections", "Raise max_connections.", "Max out the connections."),
        ("postgresql", "We run PostgreSQL.", "We run MySQL."),
        ("pod not ready", "KubePodNotReady fired.", "KubeNodeDown fired."),
        ("数据库", "生产数据库每天备份。", "前端使用新的框架。"),
        ("锁", "迁移会锁表。", "前端使用新的框架。"),
        ("バックアップ", "毎日バックアップを取る。", "毎日テストを書く。"),
        ("migracoes", "Nunca rode migrações na sexta.", "Nunca rode testes na sexta."),
        ("развёртывание", "РАЗВЁРТЫВАНИЕ по пятницам.", "Тесты по пятницам."),
        ("deploying", "We deployed it.", "We tested it."),
        ("השרת", "הַשָׁרָת נָפַל.", "המסד נפל."),
        ("הַשָּׁרָ֥ת", "השרת נפל.", "המסד נפל."),
        ("تشغيل", "تَشْغِيل الخادم.", "إيقاف الخادم."),
        ("ايقاف", "إيقـــاف الخادم.", "تشغيل الخادم."),
        ("8080", "المنفذ ٨٠٨٠.", "المنفذ ٩٠٩٠."),
        ("YAZICI", "Yazıcı bozuk.", "Ekran bozuk."),
        ("istanbul", "İSTANBUL ofisi.", "Ankara ofisi."),
        ("lodz", "Biuro: Łódź.", "Biuro: Kraków."),
        ("🚀", "Ship it 🚀", "Ship it 🐢"),
    ],
)
def test_the_note_with_the_very_token_comes_first(reviewer, query, right, wrong):
    reviewer.save(right, name="first")
    reviewer.save(wrong, name="second")

    assert found(reviewer, query)[0] == "first"


@pytest.mark.parametrize(
    "query", ["foo-bar", "a:b", '"open', "NOT", "*", "(", "%b", "\x00", "\ud800", " ", "'"]
)
def test_search_syntax_is_only_text(reviewer, query):
    reviewer.save()

    assert found(reviewer, query, prefix=True) == []


def test_any_text_finds_itself(reviewer):
    @given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=60))
    def check(text):
        memory = reviewer.save(f"marker {text}")
        hits = search(reviewer.actor, f"{text} marker", limit=100)
        assert memory in [hit.memory for hit in hits]
        assert all(hit.why["terms"] for hit in hits)

    check()


def test_a_query_past_the_limit_is_refused(reviewer):
    with pytest.raises(Invalid, match="4,000"):
        search(reviewer.actor, "x" * 4_001)


def test_an_everyday_word_counts_less_than_one_as_rare_in_the_notes(reviewer):
    reviewer.save("Invoices twice.", name="subject")
    reviewer.save("Show twice.", name="everyday")

    assert found(reviewer, "show invoices") == ["subject", "everyday"]


def test_a_name_that_is_a_stop_word_is_found(reviewer):
    reviewer.save("Locate a program.", name="which")

    assert found(reviewer, "which") == ["which"]


@pytest.mark.parametrize("typed", ["kube", "kubernet", "deploym"])
def test_an_unfinished_word_matches_when_asked(reviewer, typed):
    reviewer.save("Kubernetes deployment.", name="note")

    assert found(reviewer, typed, prefix=True) == ["note"]


def test_the_excerpt_is_the_section_that_matches(reviewer):
    filler = "Nothing to see in this part.\n\n" * 300
    reviewer.save(
        f"## Build\n\n{filler}## Rollback\n\n{filler}Revert with helm rollback.\n\n## Other\n\nText."
    )

    [hit] = search(reviewer.actor, "helm")

    assert hit.why["section"] == "Rollback"
    assert hit.excerpt.endswith("Revert with helm rollback.")
    assert len(hit.excerpt) <= 1_200


def test_an_edit_is_found_at_once_and_the_old_words_are_gone(reviewer):
    memory = reviewer.save("We use Jenkins.", name="ci")
    assert found(reviewer, "jenkins") == ["ci"]

    actions.update_memory(reviewer.actor, memory.pk, {"body": "We use Buildkite."})

    assert (found(reviewer, "jenkins"), found(reviewer, "buildkite")) == ([], ["ci"])


def test_a_write_that_was_rolled_back_leaves_nothing(reviewer):
    reviewer.save("Kafka has three brokers.", name="kept")
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        reviewer.save("Kafka is gone.", name="undone", project="other")
        assert "undone" in found(reviewer, "kafka")
        _ = 1 / 0

    reviewer.save("Kafka keeps a week.", name="later")

    assert sorted(found(reviewer, "kafka", projects=["shop"])) == ["kept", "later"]


def test_rebuild_restores_a_lost_index(reviewer, writer):
    memory = reviewer.save("We use Jenkins.", name="ci")
    actions.update_memory(writer.actor, memory.pk, {"body": "We use Buildkite."})
    index.forget(memory)
    assert found(reviewer, "jenkins") == []

    index.rebuild()
    index.compact()

    assert found(reviewer, "jenkins") == found(writer, "buildkite") == ["ci"]


def test_an_upgrade_indexes_the_terms_of_another_format_again(reviewer, writer, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(index, "FORMAT_MARK", "")
        older.setattr(texts, "weighted_terms", lambda memory: ["yazıcı"])
        memory = reviewer.save("Yazıcı bozuk.", name="printer")
        actions.update_memory(writer.actor, memory.pk, {"body": "Yazıcı tamir edildi."})
    sections = list(Section.objects.values_list("pk"))
    assert found(reviewer, "YAZICI") == []

    index.upgrade()

    assert found(reviewer, "YAZICI") == found(writer, "YAZICI") == ["printer"]
    assert list(Section.objects.values_list("pk")) == sections


class TestAccess:
    def test_a_role_counts_from_the_next_search(self, vault, reviewer, outsider):
        reviewer.save(name="db", project="vault")

        for is_admin, names in ((False, []), (True, ["db"]), (False, [])):
            outsider.user.is_superuser = outsider.user.is_staff = is_admin
            assert found(outsider, "node-07") == names

    def test_a_proposal_serves_its_author_and_the_team_after_approval(self, writer, teammate, reviewer):
        memory = writer.save(name="db")
        assert [found(person, "node-07") for person in (writer, teammate, reviewer)] == [["db"], [], []]

        actions.approve_memory(reviewer.actor, memory.pk)
        assert found(teammate, "node-07") == ["db"]

        actions.archive_memory(reviewer.actor, memory.pk)
        assert found(teammate, "node-07") == found(writer, "node-07") == []

    def test_only_its_author_is_served_a_proposed_revision(self, writer, teammate, reviewer):
        memory = reviewer.save("We use Jenkins.", name="ci")
        proposal = actions.update_memory(writer.actor, memory.pk, {"body": "We use Buildkite."}).proposal

        assert [hit.excerpt for hit in search(writer.actor, "use buildkite")] == ["We use Buildkite."]
        assert found(writer, "jenkins") == found(teammate, "buildkite") == []
        assert found(teammate, "jenkins") == ["ci"]

        actions.reject_proposal(reviewer.actor, proposal.pk)
        assert (found(writer, "jenkins"), found(writer, "buildkite")) == (["ci"], [])

    def test_membership_counts_from_the_next_search(self, vault, admin, reviewer, outsider):
        reviewer.save(name="db", project="vault")
        assert found(outsider, "node-07") == []

        actions.set_member(admin.actor, vault, outsider.user, "reader")
        assert found(outsider, "node-07") == ["db"]

        actions.set_member(admin.actor, vault, outsider.user, None)
        assert found(outsider, "node-07") == []

    def test_a_token_reaches_only_its_projects(self, reviewer):
        shop = reviewer.save(name="db").project
        assert found(reviewer, "node-07") == ["db"]
        reviewer.save(name="other", project="billing")

        for projects, names in (({shop.pk}, ["db"]), (set(), [])):
            hits = search(Actor(reviewer.user, projects=frozenset(projects)), "node-07")
            assert [hit.memory.name for hit in hits] == names

    def test_hidden_memories_change_no_score(self, vault, reviewer, writer, outsider):
        reviewer.save("The database runs on node-07. [[secret-0]]", name="db")
        reviewer.save("The cache runs on node-08.", name="cache")

        def answer():
            return [(hit.score, hit.why) for hit in search(outsider.actor, "database node-07", limit=2)]

        before = answer()
        for number in range(40):
            place = {"project": "vault"} if number % 2 else {"private": True}
            writer.save(f"database node-07 {number} [[db]]", name=f"secret-{number}", **place)

        assert answer() == before
        assert len(before) == 2


class TestFilters:
    @pytest.mark.parametrize(
        "wanted",
        [
            {"projects": ["Billing"]},
            {"type": "feedback"},
            {"status": "pending"},
            {"trust": "inferred"},
            {"tag": "ops"},
            {"tag": "#OPS"},
            {"tag": "réseau"},
            {"author": "admin"},
            {"author": "@Admin"},
        ],
    )
    def test_each_narrows_the_results(self, reviewer, admin, wanted):
        reviewer.save(name="other", tags=["devops"])
        fields = {"type": "feedback", "status": "pending", "trust": "inferred", "tags": ["ops", "#RÉSEAU"]}
        admin.save(name="this", project="billing", **fields)

        assert found(reviewer, "node-07", **wanted) == ["this"]

    def test_an_unknown_project_matches_nothing(self, reviewer):
        reviewer.save()

        assert found(reviewer, "node-07", projects=["nowhere"]) == []

    def test_a_branch_leaves_out_the_others(self, reviewer):
        reviewer.save(name="db", branch="feature")

        assert [found(reviewer, "node-07", branch=branch) for branch in ("feature", "", None)] == [
            ["db"],
            [],
            ["db"],
        ]


class TestStanding:
    @pytest.mark.parametrize(
        ("lower", "mechanism"),
        [
            ({"status": "resolved"}, None),
            ({"trust": "stale"}, "trust"),
            ({"wrong": True}, "outcomes"),
            ({"strength": -0.5}, "outcomes"),
            ({"modified": dt.datetime(2020, 1, 1, tzinfo=dt.UTC)}, "decay"),
        ],
    )
    def test_it_orders_equal_matches_unless_switched_off(self, reviewer, settings, lower, mechanism):
        reviewer.save("Kafka: alpha.", name="one")
        Memory.objects.filter(pk=reviewer.save("Kafka: bravo.", name="two").pk).update(**lower)

        first, second = search(reviewer.actor, "kafka")
        assert first.memory.name == "one"
        assert first.score > second.score

        settings.HIPPOCAMPUS_UPKEEP_OFF = [mechanism]
        first, second = search(reviewer.actor, "kafka")
        assert (first.score == second.score) == bool(mechanism)

    def test_relevance_beats_standing(self, reviewer):
        reviewer.save("Kafka consumer lag means a stuck partition.", name="old", modified="2019-01-01")
        reviewer.save("Kafka is hosted.", name="new", trust="verified")

        assert found(reviewer, "kafka consumer lag") == ["old", "new"]

    def test_errors_age_half_as_fast_and_pinned_notes_not_at_all(self, reviewer):
        year_ago = timezone.now() - dt.timedelta(days=365)
        for name, fields in {"plain": {}, "error": {"tags": ["error"]}, "pinned": {"pinned": True}}.items():
            reviewer.save(f"Kafka {name}.", name=name, modified=year_ago, **fields)

        ages = {hit.memory.name: hit.why["weights"]["age"] for hit in search(reviewer.actor, "kafka")}

        assert ages == pytest.approx({"plain": 0.925, "error": 0.956, "pinned": 1}, abs=0.001)

    def test_the_current_project_and_team_come_first(self, reviewer):
        for project in ("shop", "team", "billing"):
            reviewer.save(name=project, project=project)

        assert found(reviewer, "node-07", current_project="shop")[-1] == "billing"

    def test_the_later_telling_of_a_fact_comes_first(self, reviewer):
        reviewer.save("CI runs on PostgreSQL 14.", name="one")
        reviewer.save("CI now runs on PostgreSQL 16, like all the rest.", name="two")

        assert found(reviewer, "PostgreSQL in CI") == ["two", "one"]
        assert found(reviewer, "PostgreSQL 14") == ["one", "two"]

    def test_a_date_in_the_query_meets_the_note_of_that_day(self, reviewer):
        reviewer.save("Outage: the queue.", name="march", modified="2025-03-07")
        reviewer.save("Outage: the cache.", name="june", modified="2025-06-07")

        for date in ("on 7 March, 2025", "March 7th 2025", "2025-03-07", "em março de 2025"):
            assert found(reviewer, f"outage {date}")[0] == "march"

    @pytest.mark.parametrize("written", ["2026-03-31T20:30:00-07:00", "2026-03-31T06:00:00+09:00"])
    def test_a_time_is_found_by_its_writers_day(self, reviewer, written):
        reviewer.save("The queue stalled.", name="that-day", modified=written)
        reviewer.save("The cache stalled.", name="next-day", modified="2026-04-01")

        assert found(reviewer, "2026-03-31") == ["that-day"]

    def test_a_note_written_beside_the_best_is_lifted(self, reviewer):
        reviewer.save("Backups: ask finance.", name="far", modified="2025-03-08")
        reviewer.save("Why did nightly backups stall on Sunday?", name="1", modified="2025-03-07")
        reviewer.save("Backups hit the quota of the bucket.", name="2", modified="2025-03-07")
        reviewer.save("Lunch is at noon.", name="3", modified="2025-03-07")

        assert found(reviewer, "nightly backups stall") == ["1", "2", "far"]

    def test_raw_content_is_found_and_follows_the_notes(self, reviewer):
        job = Actor.job("slack")
        for number in range(50):
            actions.create_memory(job, {"project": "shop", "body": f"kafka lag {number}"}, raw=True)
        reviewer.save("Kafka lag is normal for a while after a restart.", name="kafka-lag")

        hits = search(reviewer.actor, "kafka lag", limit=3)

        assert [hit.memory.raw for hit in hits] == [False, True, True]
        assert hits[0].score > hits[1].score

    def test_raw_content_that_alone_holds_the_words_takes_the_last_place(self, reviewer):
        for number in range(12):
            word = ("kafka", "rebalance")[number % 2]
            reviewer.save(f"On {word}.", name=f"{word}-{number}")
        message = "we saw a kafka rebalance again last night, so somebody should really look at it soon"
        actions.create_memory(Actor.job("slack"), {"project": "shop", "body": message}, raw=True)

        hits = search(reviewer.actor, "kafka rebalance", limit=5)

        assert [hit.memory.raw for hit in hits] == [False] * 4 + [True]
        assert hits[3].score > hits[4].score
        assert not search(reviewer.actor, "kafka rebalance", limit=1)[0].memory.raw


class TestSuccession:
    @pytest.fixture
    def line(self, reviewer):
        bodies = {"first": "We use Jenkins.", "second": "We use Travis.", "third": "We use Buildkite."}
        first, second, third = (reviewer.save(body, name=name) for name, body in bodies.items())
        actions.supersede_memory(reviewer.actor, first.pk, second.pk)
        actions.supersede_memory(reviewer.actor, second.pk, third.pk)
        return first, second, third

    def test_the_last_successor_answers(self, line, teammate):
        [hit] = search(teammate.actor, "jenkins")

        assert (hit.memory.name, hit.via, hit.why["replaces"]["name"]) == ("third", "successor", "first")

    def test_history_brings_the_old_one_after_it(self, line, teammate):
        assert found(teammate, "jenkins", history=True) == ["third", "first"]

    def test_a_hidden_successor_does_not_answer(self, line, vault, reviewer, outsider):
        Memory.objects.filter(pk=line[1].pk).update(project=vault)

        for person in (outsider, reviewer):
            [hit] = search(person.actor, "jenkins")
            assert (hit.memory.name, hit.memory.status) == ("first", "superseded")


class TestLinks:
    def test_one_hop_is_followed_both_ways(self, reviewer):
        reviewer.save("Kafka needs [[zookeeper]].", name="broker")
        reviewer.save("A quorum of three. See [[disks]].", name="zookeeper")
        reviewer.save("Two hops away.", name="disks")
        reviewer.save("Reads from the [[broker]].", name="consumer")

        hits = search(reviewer.actor, "kafka")

        assert hits[0].memory.name == "broker"
        assert {(hit.memory.name, hit.why["link"]["name"]) for hit in hits[1:]} == {
            ("zookeeper", "broker"),
            ("consumer", "broker"),
        }
        assert found(reviewer, "kafka", expand=False) == ["broker"]

    def test_a_namesake_in_another_project_brings_none_of_its_links(self, reviewer):
        reviewer.save("Kafka needs Java.", name="setup")
        reviewer.save("Start at [[setup]].", name="overview")
        reviewer.save("Nothing to install.", name="setup", project="billing")
        reviewer.save("Begin at [[setup]].", name="own", project="billing")
        reviewer.save("As in [[shop/setup]].", name="named", project="billing")

        assert sorted(found(reviewer, "kafka")) == ["named", "overview", "setup"]


def test_a_query_that_is_a_notes_name_finds_it_by_name(reviewer):
    reviewer.save("Use make.", name="deploy-steps")

    assert [search(reviewer.actor, query)[0].via for query in ("Deploy steps", "deploy steps for CI")] == [
        "name+text",
        "text",
    ]


def test_a_link_by_a_former_name_is_followed_back(reviewer):
    broker = reviewer.save("Kafka has three.", name="broker")
    reviewer.save("Reads from the [[broker]].", name="consumer")
    actions.update_memory(reviewer.actor, broker.pk, {"name": "cluster"})

    assert found(reviewer, "kafka") == ["cluster", "consumer"]
