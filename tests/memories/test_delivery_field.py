from memories import actions
from memories.models import Revision


def test_delivery_is_set_over_rest_and_checked(reviewer):
    note = {"project": "shop", "body": "The design of the cart."}

    assert reviewer.api.post("memories/", note | {"delivery": "Lead"}).json()["delivery"] == "lead"
    assert (
        "auto, lead, search" in reviewer.api.post("memories/", note | {"delivery": "loud"}).json()["detail"]
    )


def test_a_change_can_be_undone_to_a_revision_from_before_the_field_existed(reviewer):
    memory = reviewer.save()
    first = memory.revisions.get()
    del first.snapshot["delivery"]
    Revision.objects.filter(pk=first.pk).update(snapshot=first.snapshot)
    changed = actions.update_memory(reviewer.actor, memory.pk, {"delivery": "search"}, version=1, merge=True)

    (undone,) = actions.undo(reviewer.actor, [changed.revisions[0].pk])

    assert (changed.memory.delivery, undone.memory.delivery) == ("search", "auto")
