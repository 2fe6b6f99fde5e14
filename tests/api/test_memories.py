import datetime as dt

import pytest
import time_machine
from django.core.management import call_command
from django.db import OperationalError, connection
from django.utils import timezone

from api.tokens import find_token, revoke_token
from memories import limits
from memories.models import Memory
from tests.cast import Api

NOTE = {"project": "shop", "name": "deploy", "body": "Deploy with make."}


def test_a_memory_goes_from_proposal_to_the_team(writer, teammate, reviewer):
    created = writer.api.post("memories/", NOTE | {"tags": ["ops"], "modified": "2026-05-04"})
    url = f"memories/{created.json()['id']}/"
    assert (created.status_code, teammate.api.get(url).status_code) == (201, 404)

    assert writer.api.post(f"{url}approve/").status_code == 403
    assert reviewer.api_with("read", "write").post(f"{url}approve/").status_code == 403
    assert reviewer.api.post(f"{url}approve/").json()["review"] == "approved"

    seen = teammate.api.get(url).json()
    assert (seen["author"], seen["tags"], seen["modified"]) == ("writer", ["ops"], "2026-05-04T00:00:00Z")
    history = teammate.api.get(f"{url}revisions/").json()["results"]
    assert [(one["action"], one["actor"]) for one in history] == [
        ("approved", "reviewer"),
        ("created", "writer"),
    ]


def test_a_repeat_gets_200_and_a_taken_name_409(reviewer):
    statuses = [
        reviewer.api.post("memories/", note).status_code for note in (NOTE, NOTE, NOTE | {"body": "Other."})
    ]

    assert statuses == [201, 200, 409]


def test_a_patch_with_a_stale_version_gets_409(reviewer):
    url = f"memories/{reviewer.save().pk}/"

    assert reviewer.api.patch(url, {"body": "Two.", "version": 1}).json()["version"] == 2
    assert reviewer.api.patch(url, {"body": "Three.", "version": 1}).status_code == 409


def test_sending_back_what_was_read_changes_nothing(reviewer, writer):
    url = f"memories/{reviewer.save(trust='verified', status='pending').pk}/"

    assert writer.api.patch(url, writer.api.get(url).json()).json()["result"] == "unchanged"


def test_a_writers_patch_is_listed_for_reviewers_and_can_be_withdrawn(reviewer, writer, teammate):
    url = f"memories/{reviewer.save().pk}/"
    proposal = writer.api.patch(url, {"body": "Changed.", "version": 1}).json()["proposal"]

    assert reviewer.api.get(url).json()["proposals"][0]["changes"] == {"body": "Changed."}
    assert teammate.api.get("proposals/").json()["results"] == []
    assert writer.api.delete(f"proposals/{proposal}/").status_code == 204
    assert reviewer.api.get("proposals/").json()["results"] == []


def test_delete_archives_and_restore_brings_back(reviewer):
    url = f"memories/{reviewer.save().pk}/"

    assert reviewer.api.delete(url).json()["archived"]
    assert reviewer.api.get("memories/").json()["results"] == []
    assert len(reviewer.api.get("memories/?archived=true").json()["results"]) == 1
    assert not reviewer.api.post(f"{url}restore/").json()["archived"]


def test_a_list_is_filtered_and_paged_by_full_urls(reviewer):
    notes = [{"project": "shop", "body": f"Note {n}.", "tags": ["odd"] * (n % 2)} for n in range(7)]
    assert reviewer.api.post("memories/bulk/", {"memories": notes}).status_code == 201

    first = reviewer.api.get("memories/?project=Shop&tag=odd&limit=2").json()
    second = reviewer.api.get(first["next"]).json()

    assert first["next"].startswith("http://testserver/api/v1/memories/?")
    assert [one["body"] for one in first["results"] + second["results"]] == ["Note 5.", "Note 3.", "Note 1."]
    assert second["next"] is None


def test_the_reply_says_that_secrets_were_masked(writer):
    reply = writer.api.post("memories/", NOTE | {"body": "postgres://app:hunter2@db/x"})

    assert reply.json()["masked"]
    assert "masked" in reply.json()["notice"]
    assert b"hunter2" not in reply.content


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("memories/", b"{", 400, "not valid JSON"),
        ("memories/", b"\xff\xfe\xfd", 400, "not valid JSON"),
        ("memories/", b"[]", 400, "must be a JSON object"),
        ("memories/", b'{"body": NaN}', 400, "NaN"),
        ("memories/", b"[" * 100_000, 400, "nested deeper than the limit of 32"),
        ("memories/", b'{"a":' * 40 + b"1" + b"}" * 40, 400, "nested deeper than the limit of 32"),
        ("memories/", b" " * (limits.REQUEST_BYTES + 1), 413, "10,485,760"),
        ("memories/", {}, 400, "'body' is required; 'project' is required"),
        ("memories/bulk/", {"memories": [NOTE] * 501}, 400, "the limit is 500"),
        ("memories/bulk/", {"memories": "x"}, 400, "must be a list"),
        ("memories/1/supersede/", {"by": "next"}, 400, "'by'"),
        ("memories/99999999999999999999999/mark/", {"status": "active"}, 404, "no such memory"),
        ("memories", NOTE, 404, "end with a slash"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests_name_their_cause(writer, path, body, status, cause):
    reply = writer.api.post(path, body)

    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_a_write_that_the_database_refuses_is_an_error(writer):
    def full_disk(execute, sql, params, many, context):
        if "memories_revision" in sql:
            raise OperationalError("database or disk is full")
        return execute(sql, params, many, context)

    api = writer.api
    with connection.execute_wrapper(full_disk):
        assert api.post("memories/", NOTE).status_code == 503
    assert not Memory.objects.exists()


def test_a_token_ends_when_revoked_expired_or_its_user_is_disabled(writer):
    revoked, other = writer.api_with("read"), writer.api_with("read")
    expiring = writer.api_with("read", expires_at=timezone.now() + dt.timedelta(days=1))
    revoke_token(writer.actor, find_token(revoked.secret).pk)

    with time_machine.travel(timezone.now() + dt.timedelta(days=2)):
        statuses = [api.get("memories/").status_code for api in (revoked, expiring, Api("wrong"), other)]
    writer.user.is_active = False
    writer.user.save()

    assert [*statuses, other.get("memories/").status_code] == [401, 401, 401, 200, 401]


def test_a_token_keeps_to_its_scopes_and_projects(reviewer):
    memory = reviewer.save("The launch date.", project="blog")
    write_only, shop_only = reviewer.api_with("write"), reviewer.api_with("read", "write", projects=["shop"])

    assert reviewer.api_with("read").post("memories/", NOTE).status_code == 403
    assert write_only.get("memories/").status_code == 403
    assert b"launch" not in write_only.patch(f"memories/{memory.pk}/", {}).content
    assert shop_only.get(f"memories/{memory.pk}/").status_code == 404
    assert shop_only.post("memories/", NOTE | {"project": "new"}).status_code == 403
    assert shop_only.post("memories/", NOTE).status_code == 201


def test_only_an_admin_with_the_review_scope_restricts_a_project(admin, reviewer, writer, outsider):
    reviewer.save()
    wanted = {"restricted": True, "members": {"writer": "reader"}}

    assert reviewer.api.patch("projects/shop/", wanted).status_code == 403
    assert admin.api_with("read", "write").patch("projects/shop/", wanted).status_code == 403
    assert admin.api.patch("projects/shop/", wanted).json()["restricted"]
    assert [len(one.api.get("memories/").json()["results"]) for one in (writer, outsider)] == [1, 0]
    assert outsider.api.get("projects/").json()["results"] == []


def test_the_schema_is_valid_and_has_a_docs_page(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")

    assert "/api/v1/memories/{id}/approve/" in client.get("/api/v1/schema/").text
    assert "swagger-ui" in client.get("/api/v1/docs/").text
