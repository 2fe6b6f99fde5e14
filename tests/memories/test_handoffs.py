import pytest

from memories import continuity
from memories.actions.continuity import resume_handoff, save_handoff


def leave(person, summary, **fields):
    return save_handoff(person.actor, "shop", {"summary": summary, **fields})


def opening(person):
    return continuity.handoff_context(person.actor, "shop", "main")


@pytest.mark.parametrize("branch", ["main", "refunds"])
def test_a_resumed_handoff_opens_the_session_until_a_newer_one_is_left(writer, teammate, branch):
    shared = leave(writer, "Refunds are half done.", shared=True, branch=branch)
    leave(teammate, "Taxes are next.", branch="main")

    resume_handoff(teammate.actor, shared.pk)
    assert "Refunds" in opening(teammate)

    leave(teammate, "Rounding is next.", branch="main")
    assert "Rounding" in opening(teammate)


def test_its_author_or_a_third_person_reading_it_takes_it_from_nobody(writer, teammate, outsider):
    shared = leave(writer, "Refunds are half done.", shared=True)
    resume_handoff(teammate.actor, shared.pk)

    writer.api.tool("handoff", action="resume", project="shop")
    assert "resumed by teammate" in opening(teammate)

    resume_handoff(outsider.actor, shared.pk)
    assert "Refunds" in opening(teammate) and "Refunds" in opening(outsider)


def test_activity_tells_its_author_who_resumed_it_once(writer, teammate):
    shared = leave(writer, "Refunds are half done.", shared=True)
    for person in (teammate, teammate, writer):
        resume_handoff(person.actor, shared.pk)

    assert writer.web.get("/activity/").text.count(f"resumed handoff {shared.pk} of writer") == 1
