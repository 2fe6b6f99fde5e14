"""A hook's reply, whichever agent it is for."""

from __future__ import annotations

from connectors.agents.events import Event
from hippocampus.client import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Agents save anything longer to a file and show only its start.
MAX_CONTEXT_BYTES = 9_500


class Reply:
    """`context` is for the model, `warning` for the person, `refusal` stops a tool call, and `arguments` alter it."""

    def __init__(
        self, context: str = "", warning: str = "", refusal: str = "", arguments: dict[str, Any] | None = None
    ) -> None:
        self.arguments = arguments
        self.context, self.warning, self.refusal = _within_cap(context), warning, _within_cap(refusal)

    def render(self, event: Event) -> str:
        output = event.plain_output() | (event.warning_output(self.warning) if self.warning else {})
        context = self.context
        if self.warning and not event.shows_warnings:
            context = f"Tell the user: {self.warning}\n{context}".strip()
        if self.refusal:
            output |= event.refusal_output(self.refusal)
        elif self.arguments:
            output |= event.arguments_output(self.arguments)
        elif context:
            output |= event.context_output(context)
        return quickjson.dumps(output) + "\n" if output else ""


def _within_cap(block: str) -> str:
    """Cut a long block short, keeping its last line: that is its closing tag."""
    encoded = block.encode(errors="replace")
    if len(encoded) <= MAX_CONTEXT_BYTES:
        return block
    closing = "…\n" + block.rstrip().rpartition("\n")[2][-100:]
    return encoded[: MAX_CONTEXT_BYTES - len(closing.encode())].decode(errors="ignore") + closing
