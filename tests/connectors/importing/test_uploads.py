import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from connectors.importing import uploads
from memories import actions
from memories.models import Memory, Project
from tests.connectors.importing.samples import GUIDE, RULE, note, zipped


def upload(api, name, content, **options):
    body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile(name, content), **options})
    return api.generic("POST", "imports/", body, MULTIPART_CONTENT)


def test_a_small_upload_answers_with_its_report_and_leaves_no_file(writer, data_dir):
    response = upload(writer.api, "notes.zip", zipped({"shop/a.md": note("a"), "b.md": b"\0\1\xff"}))

    report = response.json()
    assert (response.status_code, report["state"], report["waiting"]) == (201, "done", 1)
    assert {item["source"]: item["result"] for item in report["items"]} == {
        "shop/a.md": "new",
        "b.md": "failed",
    }
    assert Memory.objects.get(batch=report["batch"]).origin == "notes.zip/shop/a.md"
    assert not list((data_dir / "uploads").iterdir())


def test_a_long_upload_runs_as_a_job_within_the_tokens_scopes(reviewer, run_jobs, monkeypatch):
    monkeypatch.setattr(uploads, "_AT_ONCE_BYTES", 10)
    agent = reviewer.api_with("read", "write")

    response = upload(agent, "AGENTS.md", GUIDE.encode(), project="shop")

    assert (response.status_code, response.json()["state"], Memory.objects.count()) == (202, "queued", 0)
    run_jobs()
    report = agent.get(response["Location"]).json()
    assert (report["state"], report["progress"], report["counts"]["new"]) == ("done", 1, 3)
    assert {memory.review for memory in Memory.objects.all()} == {"proposed"}


def test_a_dry_run_of_pasted_text_stores_nothing(writer):
    report = writer.api.post(
        "imports/", {"text": "One fact\nAnother", "project": "shop", "dry_run": True}
    ).json()

    assert (report["counts"]["new"], Memory.objects.count(), Project.objects.count()) == (2, 0, 0)


def test_an_upload_never_opens_a_path_on_the_server(writer, tmp_path):
    (tmp_path / "local.md").write_text("The server's own file.")

    upload(writer.api, "CLAUDE.md", f"{RULE}\n\n@{tmp_path}/local.md".encode())

    assert [memory.body for memory in Memory.objects.all()] == [RULE]


def test_secrets_reach_neither_the_memory_nor_the_report(writer):
    response = writer.api.post(
        "imports/", {"name": "AGENTS.md", "text": "Use postgres://app:hunter2@db/x here."}
    )

    assert "hunter2" not in response.content.decode() + str(Memory.objects.values().get())


def test_a_report_and_a_batch_are_hidden_from_others(writer, teammate, admin):
    report = writer.api.post("imports/", {"text": RULE}).json()
    more = {"batch": report["batch"], "documents": []}

    assert admin.api.get(f"imports/{report['id']}/").status_code == 404
    assert (
        teammate.api.get("imports/").json()["results"] == teammate.api.get("batches/").json()["results"] == []
    )
    assert teammate.api.post(f"batches/{report['batch']}/undo/").status_code == 404
    assert teammate.api.post("imports/documents/", more).status_code == 404
    assert writer.api.post(f"batches/{report['batch']}/approve/").status_code == 403
    assert admin.api.get("batches/").json()["results"][0]["waiting"] == 1


def test_an_outsider_and_a_reading_token_are_refused(outsider, vault):
    assert outsider.api.post("imports/", {"text": RULE, "project": "vault"}).status_code == 403
    assert outsider.api_with("read").post("imports/", {"text": RULE}).status_code == 403


@pytest.mark.parametrize(
    ("content", "options", "status", "cause"),
    [
        (b"PK\x03\x04cut", {}, 400, "damaged"),
        (b"", {}, 400, "empty"),
        (b"text", {"format": "word"}, 400, "must be one of"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}), {}, 413, "limit of 3 levels"),
        (b"x" * 5000, {}, 413, "limit"),
    ],
    ids=["damaged", "empty", "format", "nested", "large"],
)
def test_a_bad_upload_is_refused_with_its_cause(
    writer, monkeypatch, data_dir, content, options, status, cause
):
    monkeypatch.setattr(uploads, "UPLOAD_BYTES", 4000)

    response = upload(writer.api, "x.zip", content, **options)

    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert not list(data_dir.glob("uploads/*"))


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"body": 1},
        {"body": "x", "name": []},
        {"body": "\ud800"},
        {"body": "x", "origin_key": None, "tags": 1},
    ],
)
def test_odd_documents_give_no_server_error(writer, fields):
    document = {
        "source": "\0",
        "key": "\ud800",
        "origin": "",
        "project": "shop",
        "entries": [{"fields": fields}],
    }
    sound = {**document, "entries": [{"fields": {"body": "Sound"}}]}
    assert (
        writer.api.post("imports/documents/", {"documents": [sound]}).json()["results"][0]["result"] == "new"
    )

    assert writer.api.post("imports/documents/", {"documents": [document]}).status_code in (200, 400)


def test_a_report_names_nothing_that_its_author_can_no_longer_see(admin, writer, vault):
    reports = [
        writer.api.post("imports/", {"text": RULE, "project": "vault", "dry_run": dry_run}).json()["id"]
        for dry_run in (True, False)
    ]

    actions.set_member(admin.actor, vault, writer.user, None)

    assert ["never-run" in writer.api.get(f"imports/{report}/").text for report in reports] == [False, False]
