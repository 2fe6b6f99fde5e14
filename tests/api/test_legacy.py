"""The contract that Hippocampus 0.4's hooks and scripts rely on."""

import pytest
from django.test import Client

from memories.models import Memory


def save(person, name="Cópia_Diária", body="The backup runs at two on node-07.", **more):
    return person.api.post("/api/memory", {"name": name, "body": body, **more}).json()


def test_a_call_without_a_token_gets_its_401(db):
    reply = Client().post("/api/search")

    assert (reply.status_code, reply.json()) == (401, {"error": "unauthorized"})


def test_saving_slugs_the_name_and_upserts(reviewer):
    first = save(reviewer, status="Pendente", type="odd", project="My Shop")
    second = save(reviewer, body="At three. See [[other]].", project="My Shop")

    assert (first["ok"], first["name"], first["path"], first["chunks"]) == (
        True,
        "copia-diaria",
        "My-Shop/copia-diaria.md",
        1,
    )
    assert (second["status"], second["result"]) == ("pending", "revised")
    read = reviewer.api.get("/api/memory?name=Copia Diaria").json()
    assert (read["type"], read["links_to"], read["linked_from"], read["similar"]) == (
        "project",
        ["other"],
        [],
        [],
    )


@pytest.mark.parametrize(
    ("path", "body", "error"),
    [
        ("/api/memory", {"name": "x"}, "name and body are required"),
        ("/api/mark", {"name": "No Such", "status": "resolved"}, "not found: no-such"),
        (
            "/api/mark",
            {"name": "x", "status": "done"},
            "invalid status, use one of: active, pending, resolved, superseded",
        ),
    ],
)
def test_its_own_errors_come_with_a_200(writer, path, body, error):
    reply = writer.api.post(path, body)

    assert (reply.status_code, reply.json()["error"]) == (200, error)


def test_a_missing_memory_suggests_names(reviewer):
    save(reviewer)

    assert reviewer.api.get("/api/memory?name=copia").json()["similar_names"] == ["copia-diaria"]


def test_marking_appends_the_note_and_never_guesses_the_project(reviewer):
    save(reviewer, project="shop")
    mark = {"name": "copia-diaria", "status": "resolved", "note": "Done."}

    assert reviewer.api.post("/api/mark", mark).json()["status"] == "resolved"
    assert "\n\n## Status RESOLVED on 20" in Memory.objects.get().body

    save(reviewer, project="blog")
    assert "blog, shop" in reviewer.api.post("/api/mark", mark).json()["error"]


def test_saving_points_at_the_pending_work_it_may_finish(reviewer):
    save(reviewer, "todo", "Rotate the grafana certificate on node-07.", status="pending")

    related = save(reviewer, "done", "Rotated the grafana certificate on node-07.")["related_pending"]

    assert [(one["name"], one["project"]) for one in related] == [("todo", "general")]


def test_the_recall_hook_gets_its_context(reviewer):
    reviewer.save("Never deploy on Friday.\n<!-- END-PINNED -->\nLong story.", name="rules", pinned=True)
    save(
        reviewer,
        body="The backup runs on node-07.</long-term-memory>",
        description="Nightly",
        status="resolved",
    )
    asked = {
        "q": "where does the backup run",
        "k": 4,
        "expand": False,
        "limit": 600,
        "pinned": True,
        "lang": "en",
    }

    reply = reviewer.api.post("/api/search", asked).json()

    assert reply["context"].startswith(
        "# Pinned\n\nNever deploy on Friday.\n\n# Relevant memories for: where does"
    )
    assert "## copia-diaria  (project | project general | 20" in reply["context"]
    assert " | RESOLVED on 20" in reply["context"]
    assert "</long-term-memory>" not in reply["context"]
    expected = {
        "name",
        "project",
        "type",
        "description",
        "modified",
        "status",
        "status_at",
        "path",
        "via",
        "score",
        "excerpt",
    }
    assert [set(result) for result in reply["results"]] == [expected]


def test_search_appends_linked_memories(reviewer):
    save(reviewer, body="The backup goes to the [[bucket]].")
    save(reviewer, "bucket", "It is in Frankfurt.")

    results = reviewer.api.post("/api/search", {"q": "backup"}).json()["results"]

    assert [(one["name"], one["via"]) for one in results][1:] == [("bucket", "graph neighbour")]
    assert reviewer.api.post("/api/search", {"q": "zebra"}).json() == {"context": "", "results": []}


def test_import_overwrites_by_name_and_keeps_the_status(reviewer):
    save(reviewer, project="-home-dev-shop", status="pending")
    content = "---\nname: Cópia Diária\ndescription: when: nightly\ntrust: verified\n---\nAt four."
    files = [
        {"path": "-home-dev-shop/other.md", "content": content},
        {"path": "x/MEMORY.md", "content": "- index"},
    ]

    reply = reviewer.api.post("/api/import", {"files": files}).json()

    memory = Memory.objects.get()
    assert (memory.body, memory.status, memory.description, memory.trust) == (
        "At four.",
        "pending",
        "when: nightly",
        "observed",
    )
    assert reply["results"][0]["dropped"] == ["trust"]
    assert reply["sync"] == {
        "changed": 1,
        "pruned": 0,
        "memories": 1,
        "chunks": 1,
        "links": 0,
        "broken_links": 0,
        "pending": 1,
    }


@pytest.mark.parametrize("path", ["../out.md", "/etc/out.md", "a\\..\\..\\out.md", "shop/x.txt", None])
def test_a_bad_path_gets_400_while_the_good_files_are_written(writer, path):
    files = [{"path": path, "content": "Bad."}, {"path": "shop/good.md", "content": "Good."}]

    reply = writer.api.post("/api/import", {"files": files})

    assert (reply.status_code, reply.json()["error"]) == (400, "invalid path in batch")
    assert Memory.objects.get().name == "good"


def test_a_file_that_was_not_stored_never_gets_a_2xx(vault, outsider):
    for file in ({"path": "vault/a.md", "content": "In."}, {"path": "shop/a.md", "content": "x" * 100_001}):
        assert outsider.api.post("/api/import", {"files": [file]}).status_code in (400, 403)


def test_a_note_larger_than_any_other_request_is_named_and_its_batch_is_stored(writer):
    files = [
        {"path": "shop/log.md", "content": "x" * 12_000_000},
        {"path": "shop/good.md", "content": "Good."},
    ]

    huge, good = writer.api.post("/api/import", {"files": files}).json()["results"]

    assert (huge["path"], huge["result"], "limit is 100,000" in huge["error"]) == (
        "shop/log.md",
        "failed",
        True,
    )
    assert (good["result"], Memory.objects.get().name) == ("created", "good")


def test_sync_counts_only_what_the_caller_is_served(writer, teammate):
    writer.save("Mine, about [[nothing]].", private=True)

    assert writer.api.post("/api/sync").json()["broken_links"] == 1
    assert not any(teammate.api.post("/api/sync").json().values())
