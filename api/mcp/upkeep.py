from typing import Annotated

from api.mcp.registry import tool
from memories import actions, lookup
from memories.actions import outcomes
from memories.actor import Actor
from memories.errors import Invalid

_OUTCOMES = ("helpful", "wrong", "irrelevant")


def _outcome(good: bool | None, outcome: str) -> str:
    outcome = outcome.strip().lower()
    if not outcome and good is not None:
        return "helpful" if good else "wrong"
    if outcome not in _OUTCOMES:
        raise Invalid(f"'outcome' must be one of: {', '.join(_OUTCOMES)}.")
    if good is not None and good != (outcome == "helpful"):
        raise Invalid("'good' and 'outcome' disagree. Give only 'outcome'.")
    return outcome


@tool(read_only=False)
def report_outcome(
    actor: Actor,
    good: Annotated[bool | None, "in place of outcome"] = None,
    name: Annotated[str, "Its name, or ids. Empty: the last recall"] = "",
    note: str = "",
    outcome: Annotated[str, {"enum": list(_OUTCOMES)}] = "",
) -> str:
    """Say that a memory helped, proved wrong, or was irrelevant: not untrue, but of no use for this task."""
    outcome = _outcome(good, outcome)
    helped, irrelevant = outcome == "helpful", outcome == "irrelevant"
    if name.strip():
        ids = dict.fromkeys(lookup.ids_in(name) or [lookup.named(actor, name, exact=True).pk])
        with actions.writing():
            results = [
                outcomes.report_outcome(actor, one, helped, note=note, irrelevant=irrelevant) for one in ids
            ]
    else:
        results = outcomes.report_last_recall(actor, helped, note=note, irrelevant=irrelevant)
    reported = ", ".join(str(written.memory.pk) for written in results)
    advice = " If you know what is true, save that with 'replaces'." if outcome == "wrong" else ""
    return f"Recorded as {outcome}: memory {reported}.{advice}"
