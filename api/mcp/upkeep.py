from typing import Annotated

from api.mcp.registry import tool
from memories import lookup
from memories.actions import outcomes
from memories.actor import Actor


@tool(read_only=False)
def report_outcome(
    actor: Actor,
    good: bool,
    name: Annotated[str, "Its name or id. Empty: the last recall"] = "",
    note: str = "",
) -> str:
    """Say that a memory helped (good) or proved wrong. Use it once you have acted on one."""
    if name.isascii() and name.isdecimal() and len(name) < 19:
        results = [outcomes.report_outcome(actor, int(name), good, note=note)]
    elif name:
        results = [
            outcomes.report_outcome(actor, lookup.by_name(actor, name, exact=True).pk, good, note=note)
        ]
    else:
        results = outcomes.report_last_recall(actor, good, note=note)
    ids = ", ".join(str(written.memory.pk) for written in results)
    advice = "" if good else " If you know what is true, save that."
    return f"Recorded as {'helpful' if good else 'wrong'}: memory {ids}.{advice}"
