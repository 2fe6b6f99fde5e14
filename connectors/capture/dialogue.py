"""A conversation as a model is shown it: what was said, and the commands that failed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from connectors.formats.transcripts import Turn

from . import errors
from .conversation import Conversation
from .words import clip, is_question

PART_CHARS = 100_000
# The most that is shown of each of the agent's turns. The first limit that lets a part fit is taken.
_AGENT_CHARS = (4_000, 2_000, 1_000, 500)
_PERSON_CHARS = 8_000
_COMMAND_CHARS = 240
_COMMANDS_AFTER_A_FAILURE = 2  # The cure is likely among them.
_FILES_SHOWN = 12
_FEW_WORDS = 8
_SMALL_JOB_WORDS = 20
_BRIEF_CHARS = 1_500


def dialogue_of(turns: Iterable[Turn], root: str = "") -> list[Turn]:
    """Of `prepared` turns, those worth showing. Edits that follow one another become one turn."""
    shown: list[Turn] = []
    commands_due = 0
    for turn in turns:
        if turn.files:
            earlier = shown.pop().files if shown and shown[-1].files else ()
            files = [*earlier, *(_relative(path, root, turn.folder) for path in turn.files)]
            shown.append(replace(turn, files=tuple(dict.fromkeys(files))[:_FILES_SHOWN]))
        elif turn.role != "tool":
            shown += [turn] if turn.text else []
        elif errors.does_work(turn.command) and (turn.failed or commands_due):
            commands_due = _COMMANDS_AFTER_A_FAILURE if turn.failed else commands_due - 1
            shown.append(replace(turn, command=clip(turn.command, _COMMAND_CHARS)))
    return shown


def _relative(path: str, *roots: str) -> str:
    path = path.replace("\\", "/")
    for root in (root.replace("\\", "/").rstrip("/") + "/" for root in roots if root):
        if path.startswith(root):
            return path.removeprefix(root)
    return path


def lead_in(dialogue: Sequence[Turn]) -> list[Turn]:
    """The last thing that each side said, which a later reading needs in order to follow."""
    last = {turn.role: at for at, turn in enumerate(dialogue) if turn.role != "tool"}
    return [replace(dialogue[at], text=clip(dialogue[at].text, _BRIEF_CHARS)) for at in sorted(last.values())]


def is_trivial(dialogue: Sequence[Turn], *, goes_on: bool = False) -> bool:
    """Not worth a call: nothing failed, and the person said a few words, or had one small question or job."""
    prompts = [turn.text for turn in dialogue if turn.role == "user"]
    if not (prompts or goes_on):
        return True  # No person took part.
    plain = Conversation()
    plain.read(dialogue)
    if plain.findings or any(turn.failed for turn in dialogue):
        return False
    # By bytes too, for the scripts that are written without spaces.
    words = sum(max(len(prompt.split()), len(prompt.encode()) // 8) for prompt in prompts)
    is_job = words < _SMALL_JOB_WORDS and any(turn.files for turn in dialogue)
    is_brief = len(prompts) == 1 and sum(len(turn.text) for turn in dialogue) < _BRIEF_CHARS
    return words < _FEW_WORDS or (is_brief and (is_job or is_question(prompts[0])))


def parts(dialogue: Sequence[Turn]) -> Iterator[list[Turn]]:
    """What fits one call each, to the very end. Nearly every session is one part."""
    part: list[Turn] = []
    size = 0
    for turn in dialogue:
        least = len(_shown(_shortened(turn, _AGENT_CHARS[-1]))) + 1
        # Between two exchanges if one ends near the limit.
        if part and size + least > PART_CHARS * (0.9 if turn.role == "user" else 1):
            yield _fitted(part)
            part, size = [], 0
        part.append(turn)
        size += least
    if part:
        yield _fitted(part)


def _fitted(part: list[Turn]) -> list[Turn]:
    for limit in _AGENT_CHARS:
        fitted = [_shortened(turn, limit) for turn in part]
        if len(rendered(fitted)) <= PART_CHARS:
            break
    return fitted


def _shortened(turn: Turn, agent_chars: int) -> Turn:
    """A long turn keeps both ends, since a conclusion stands last."""
    limit = _PERSON_CHARS if turn.role == "user" else agent_chars
    if turn.role == "tool" or len(turn.text) <= limit:
        return turn
    return replace(turn, text=f"{turn.text[: limit * 2 // 3]}\n[…]\n{turn.text[-(limit // 3) :]}")


def _shown(turn: Turn) -> str:
    if turn.files:
        tag, text = "edited", ", ".join(turn.files)
    elif turn.role == "tool":
        tag, text = "failed" if turn.failed else "ran", f"$ {turn.command}\n{turn.text}".strip()
    else:
        tag, text = "person" if turn.role == "user" else "agent", turn.text
    return f"<{tag}>{text}</{tag}>"


def rendered(dialogue: Sequence[Turn]) -> str:
    return "\n".join(map(_shown, dialogue))
