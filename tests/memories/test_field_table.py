"""These follow the table, so a field is tested as soon as it is declared."""

import json

import pytest
from django.core.management import call_command

from memories import actions, field_table, field_values
from memories.field_table import Kind, Use
from memories.models import Memory, Revision
from memories.sync.rebuild import rebuild_from_files
from tests.field_samples import unusual


def test_each_column_is_declared_or_listed_as_internal():
    columns = [column.name for column in (*Memory._meta.fields, *Memory._meta.many_to_many)]

    assert sorted(columns) == sorted([*field_table.FIELDS, *field_table.INTERNAL])


def test_a_text_has_a_limit_that_fits_its_column_and_starts_empty():
    for name in set(field_table.names(Use.NONE, Kind.LINE, Kind.TEXT)) - {"project"}:
        limit, column = field_table.FIELDS[name].limit, Memory.column(name)
        assert 0 < limit <= (column.max_length or limit), name
        # Files leave an empty text out, and would read it back as the default.
        assert column.get_default() == "", name


def test_each_field_is_set_and_shown_over_rest(reviewer):
    sent = unusual(Use.INPUT | Use.REPLY)

    created = reviewer.api.post("memories/", sent).json()

    shown = reviewer.api.get(f"memories/{created['id']}/").json()
    assert {name: shown[name] for name in sent} == sent
    assert "ignored" not in created
    assert shown.keys() & field_table.FIELDS.keys() == set(field_table.names(Use.REPLY))


def test_a_choice_is_read_in_any_case_and_a_wrong_one_is_told_the_others(reviewer):
    note = {"project": "shop", "body": "The design of the cart."}

    assert reviewer.api.post("memories/", note | {"delivery": "Lead"}).json()["delivery"] == "lead"
    assert (
        "auto, lead, search" in reviewer.api.post("memories/", note | {"delivery": "loud"}).json()["detail"]
    )


@pytest.mark.django_db(transaction=True)
def test_each_field_comes_back_from_the_mirror(reviewer):
    sent = unusual(Use.INPUT)
    actions.create_memory(reviewer.actor, sent)
    call_command("flush", interactive=False)

    rebuild_from_files()

    rebuilt = field_values.snapshot(Memory.objects.get())
    assert {name: rebuilt[name] for name in sent} == sent


@pytest.mark.parametrize("way", ["revert", "undo"])
def test_a_revision_from_before_a_field_existed_restores_its_default(reviewer, way):
    memory = reviewer.save()
    first, before = memory.revisions.get(), field_values.snapshot(memory)
    newer = {name: value for name, value in unusual(Use.RESTORE).items() if name not in ("name", "body")}
    older = {name: value for name, value in first.snapshot.items() if name not in newer}
    Revision.objects.filter(pk=first.pk).update(snapshot=older)
    changed = actions.update_memory(reviewer.actor, memory.pk, newer, version=1, merge=True)
    assert newer.items() <= field_values.snapshot(changed.memory).items()

    if way == "revert":
        actions.revert_memory(reviewer.actor, memory.pk, 1, whole=True)
    else:
        actions.undo(reviewer.actor, [changed.revisions[0].pk])

    after = field_values.snapshot(Memory.objects.get())
    assert {name: after[name] for name in newer} == {name: before[name] for name in newer}


def test_a_token_that_cannot_read_learns_only_the_allowed_fields(reviewer, writer):
    sent = unusual(Use.INPUT)
    memory = actions.create_memory(reviewer.actor, sent).memory
    api = writer.api_with("write")

    touched = api.patch(f"memories/{memory.pk}/", {}).json()
    appended = api.tool_text("save_memory", name=f"[{memory.pk}]", body="And more.", append=True)

    told = {name for name, value in touched.items() if value}
    assert told & {*field_table.FIELDS, "author", "source", "agent"} <= set(field_table.names(Use.BLIND))
    assert touched.keys() >= set(field_table.names(Use.REPLY))
    assert (touched["id"], touched["status"], touched["result"]) == (memory.pk, sent["status"], "unchanged")
    assert (json.loads(appended)["result"], "unusual" in appended) == ("proposed", False)
