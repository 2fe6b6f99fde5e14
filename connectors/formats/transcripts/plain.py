"""Plain text: a conversation with its speakers named, or notes, which count as a person's words."""

import re
from collections import Counter
from collections.abc import Iterator

from connectors.agents.turns import Role, Turn

_LABELS: dict[Role, str] = {
    "user": "user human me you person developer dev u usuário usuario utilizador eu você voce humano pessoa",
    "assistant": "assistant ai agent claude codex cursor copilot chatgpt gpt gemini opencode model bot a "
    "assistente agente ia",
    "tool": "tool system output result ferramenta sistema saída",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split()}
_NOT_A_NAME = re.compile(
    r"(?i)decis|decid|rule|regra|not[ae]|todo|action|error|erro|fix|warn|info|debug|reason|motivo|agreed|"
    r"prefer|option|op[cç]|cause|causa|solu|problem|status|step|passo"
)
_SPEAKER = re.compile(
    r"(?:\[?[\d:/T -]{4,20}\]? ?)?(?:\*\*)?(?P<name>[^\W\d_]{1,20})(?: (?:said|disse|code|result|output))?"
    r"(?: \([^)]{1,30}\))?(?:\*\*)?:(?:\*\*)?(?:\s+|$)"
    r"|(?:#{1,4} |\*\*|\[)(?P<heading>[^\W\d_]{2,20})(?:(?:\*\*)?:?\s*$|\]:?\s*)",
    re.IGNORECASE,
)
_NOTE_BREAK = re.compile(r"\n\s*\n|\n(?=\s{0,1}(?:[-*•]|\d{1,2}[.)]) )|(?<=[.!?])[ \t]*\n(?=[^\W\d_])")
_FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.DOTALL | re.MULTILINE)


def plain_turns(text: str) -> Iterator[Turn]:
    lines = _FENCED.sub("", "\n".join(text.splitlines())).split("\n")
    labels = [_SPEAKER.match(line.lstrip()) for line in lines]
    names = Counter(label["name"].lower() for label in labels if label and label["name"])
    people = {name for name, count in names.items() if count > 1 and not _NOT_A_NAME.match(name)}
    if names.keys() & _LABELS["user"].split():
        people.clear()  # The person has a label already, so other labels belong to what was said.
    role: Role | None = None
    said: list[str] = []
    for line, label in zip(lines, labels, strict=True):
        name = (label["name"] or label["heading"]).lower() if label else ""
        if label and (name in _ROLES or name in people):
            yield from _turns(role, "\n".join(said))
            role, said = _ROLES.get(name, "user"), [line.lstrip()[label.end() :]]
        else:
            said.append(line)
    yield from _turns(role, "\n".join(said))


def _turns(role: Role | None, text: str) -> Iterator[Turn]:
    for part in [text] if role else _NOTE_BREAK.split(text):
        if part.strip():
            yield Turn(role or "user", part.strip())
