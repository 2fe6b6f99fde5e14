"""What the judge is asked. It is not told of the labels when it weighs a note, and never sees the writer's prompt."""

from collections.abc import Sequence
from typing import Any

from connectors.capture.drafting import ANSWER_TOKENS, TEXT, strict_object
from connectors.llm import Model

Note = dict[str, Any]

_WORTH = """You lead a software team, and review proposals for the memory that its coding agents share. Below is a \
session between a teammate and an agent, and the notes that were proposed from it. Be strict: junk makes people stop \
reading. A note is worth keeping as written only if all of these hold:
1. It is true to the session, as things stood at its end.
2. It can be understood without the session.
3. It would plausibly save a teammate or an agent a mistake or time, in another task, weeks later.
4. It is more than a report of what was done, or than what anyone sees on opening the code.
A note may also carry text from earlier sessions: do not hold that against it.
Where a note `retires` an older one, also say whether that is right: it is if the older one's main point no longer \
holds after this session, and wrong if it is still true and needed. Otherwise answer true there."""
_VERDICT = strict_object(
    note={"type": "integer"}, reason=TEXT, keep={"type": "boolean"}, retires_rightly={"type": "boolean"}
)
_SAME = """Below are a reference note and some candidates. List the numbers of the candidates that make the \
reference's main point, so that someone who had read only that candidate would act as the reference wants. Wording \
and side details may differ. Being about the same feature is not enough. Often none does."""


def _shown(note: Note) -> str:
    return f"{note['description']}\n{note['body']}"


def worth(judge: Model, dialogue: str, notes: Sequence[Note]) -> list[dict[str, Any]]:
    """A verdict for each note. One that the judge passes over counts against it."""
    listed = (
        f'<note number="{at}">{_shown(note)}'
        + "".join(f"\n<retires>{_shown(old)}</retires>" for old in note.get("retires", ()))
        + "</note>"
        for at, note in enumerate(notes, 1)
    )
    schema = strict_object(verdicts={"type": "array", "items": _VERDICT})
    given = judge.ask(_WORTH, "\n".join((dialogue, "", *listed)), schema, ANSWER_TOKENS)["verdicts"]
    by_number = {verdict["note"]: verdict for verdict in given}
    unjudged = {"reason": "no verdict", "keep": False, "retires_rightly": False}
    return [by_number.get(at, unjudged) for at in range(1, len(notes) + 1)]


def saying_the_same(judge: Model, reference: Note, candidates: Sequence[Note]) -> list[Note]:
    if not candidates:
        return []
    listed = (f'<candidate number="{at}">{_shown(note)}</candidate>' for at, note in enumerate(candidates, 1))
    prompt = "\n".join((f"<reference>{_shown(reference)}</reference>", *listed))
    schema = strict_object(numbers={"type": "array", "items": {"type": "integer"}})
    numbers = judge.ask(_SAME, prompt, schema, ANSWER_TOKENS)["numbers"]
    return [note for at, note in enumerate(candidates, 1) if at in numbers]
