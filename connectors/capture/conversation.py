"""Follows a conversation turn by turn, and keeps what still holds at its end."""

from collections import deque
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import chain, pairwise
from typing import Any

from connectors.formats.transcripts import Turn
from memories.redaction import mask

from . import errors
from .agreements import agreement
from .cues import exchange, speech
from .findings import Finding
from .moves import is_question, moves, without_jokes
from .own_words import own_words, without_code, without_injections
from .revisions import Standing, offers_a_replacement, overruled
from .statements import Setting, kind_of, lasting_statements, trimmed
from .words import clip, fold, names, numbers, sentences, storable, subject

TURN_CHARS = 8_000
STATEMENT_CHARS = 1_200
_RECENT_TURNS = 80
_REVISABLE = 100  # How many findings back a change of mind can reach.


def prepared(turn: Turn) -> Turn:
    """Masked, without injected text, and with a tool's output cut down to its error."""
    turn = replace(
        turn, text=storable(turn.text), command=storable(turn.command), files=tuple(map(storable, turn.files))
    )
    if turn.role != "tool":
        # Masked before it is cut, so that no secret is cut in half.
        return replace(turn, text=mask(without_injections(turn.text[: TURN_CHARS * 4]))[:TURN_CHARS])
    error = ""
    # A pipe hides the exit code, but not the error.
    if errors.does_work(turn.command) and (turn.failed or "|" in turn.command):
        error = clip(errors.error_line(mask(turn.text), named_only=not turn.failed), errors.SIGNATURE_CHARS)
    command = mask(turn.command[:TURN_CHARS])[:1000]
    return replace(turn, text=error, command=command, failed=turn.failed or bool(error))


class Conversation:
    """`read` may be called again with later turns, also on a conversation restored from its `state`."""

    def __init__(self) -> None:
        self.retracted: list[str] = []  # The keys of what was taken back with nothing in its place.
        self._standing: list[Standing] = []
        self._given_up: list[str] = []  # The quotes of findings that no longer hold.
        self._recent: deque[Turn] = deque(maxlen=_RECENT_TURNS)
        self._turn = 0

    @property
    def findings(self) -> list[Finding]:
        return [standing.finding for standing in self._standing]

    def read(self, turns: Iterable[Turn]) -> None:
        """Takes turns that are `prepared`."""
        spoken = (turn for turn in turns if turn.text or turn.role == "tool")
        for turn, following in pairwise(chain(spoken, [Turn("tool", "")])):
            reply = following.text if following.role == "assistant" else ""
            if turn.role == "user":
                # A question leaves the subject as it is.
                self._turn += not all(map(is_question, sentences(turn.text)))
                self._hear(turn, following)
            elif turn.command and not turn.failed and any(earlier.failed for earlier in self._recent):
                self._keep(errors.fixed_by_commands(turn, list(self._recent), reply), turn)
            self._recent.append(turn)

    def _hear(self, turn: Turn, following: Turn) -> None:
        said, earlier = own_words(turn.text), list(self._recent)
        if speech.DISOWNS_THE_LAST.match(fold(said)):
            for joke in [old for old in self._standing[-3:] if old.turn == self._turn - 1]:
                self._retract(joke)
        if not (text := without_jokes(said)):
            return
        if fixed := errors.fixed_by_word(text, turn, earlier):
            if not any(
                old.finding.triggers == fixed.triggers for old in self._standing if old.finding.triggers
            ):
                self._keep(fixed, turn)
            if text in fixed.statement:
                return
        setting = Setting(self._agent_before(), following.text if following.role == "assistant" else "")
        found = [self._stated(statement, setting) for statement in lasting_statements(text, setting)]
        if agreed := agreement(text, earlier, following if following.role != "user" else Turn("tool", "")):
            found = [agreed, *(finding for finding in found if finding.quote not in agreed.quote)]
            if self._was_settled(agreed):
                del found[0]
            else:
                found[0] = self._with_its_discussion(agreed)
        self._settle(text, found, turn)

    def _settle(self, text: str, found: list[Finding], turn: Turn) -> None:
        wording = f"{text} {found[0].statement}" if found and found[0].quote != found[0].statement else text
        if old := overruled(
            wording,
            self._standing[-_REVISABLE:],
            self._turn,
            is_finding=bool(found),
            agent_before=self._agent_before(),
        ):
            if not offers_a_replacement(wording, old):
                found = found[1:] if exchange.RETRACTION.search(fold(text)) else found
            elif not found and (statement := trimmed(sentences(text)[:4])[:STATEMENT_CHARS]):
                found = [Finding(old.finding.kind, statement, statement)]
            if found:
                self._give_up(old)
                found[0] = _replacing(found[0], old.finding)
            else:
                self._retract(old)
        for finding in found:
            self._keep(finding, turn)

    def _with_its_discussion(self, agreed: Finding) -> Finding:
        """The worry or wish that led to an agreement is quoted in it, and is no memory of its own."""
        last = self._standing[-1] if self._standing else None
        if (
            not last
            or last.turn != self._turn - 1
            or last.finding.quote != last.finding.statement
            or not any(last.finding.quote in part for part in agreed.context)
        ):
            return agreed
        if (
            any(weight > 2 for part in sentences(last.finding.quote) for weight in moves(part))
            or last.finding.replaces
        ):
            return agreed
        self._give_up(last)
        return replace(agreed, replaces=(last.finding.key,))

    def _was_settled(self, agreed: Finding) -> bool:
        """A second "yes" to the same proposal, or to a rule that the agent repeats, adds nothing."""
        about = subject(agreed.statement.removeprefix("Agreed"))
        return any(
            len(about & subject(old.text)) >= 0.6 * len(about)
            and numbers(agreed.statement) <= numbers(old.text)
            and names(agreed.statement) <= subject(old.text)
            for old in self._standing[-3:]
        )

    def _agent_before(self) -> str:
        """What the agent said or ran since the person last spoke."""
        for turn in reversed(self._recent):
            if turn.role == "user":
                break
            if turn.role == "assistant":
                return without_code(turn.text)
        return self._recent[-1].command if self._recent else ""

    def _stated(self, statement: str, setting: Setting) -> Finding:
        statement, about = clip(statement, STATEMENT_CHARS), subject(statement)
        context = []
        leans_on_context = len(about) < 5 or exchange.POINTS_BACK.search(
            " ".join(fold(statement).split()[:8])
        )
        if leans_on_context or setting.proposal:
            requests = [own_words(turn.text) for turn in self._recent if turn.role == "user"]
            if before := _closest_sentences(setting.proposal or setting.agent_before, about):
                context.append(f"In reply to the agent's “{before}”")
            if requests and len(subject(requests[-1])) > 1:
                context.append(f"It came up over: “{clip(requests[-1], 240)}”")
        return Finding(kind_of(statement), statement, statement, tuple(context))

    def _keep(self, finding: Finding | None, turn: Turn) -> None:
        if finding and all(
            finding.statement != old.finding.statement for old in self._standing[-_REVISABLE:]
        ):
            self._standing.append(Standing(replace(finding, at=turn.at, branch=turn.branch), self._turn))

    def adopt(self, finding: Finding, overrules: Finding | None) -> None:
        """Takes a finding from another extractor, unless its words were kept or given up already."""
        known = (*self._given_up, *(old.finding.quote for old in self._standing))
        if any(finding.quote in quote or (len(quote) >= 12 and quote in finding.quote) for quote in known):
            return
        for old in self._standing:
            if old.finding == overrules and subject(old.text) & subject(finding.statement):
                self._give_up(old)
                finding = _replacing(finding, old.finding)
                break
        self._standing.append(Standing(finding, self._turn))

    def _give_up(self, old: Standing) -> None:
        self._standing.remove(old)
        self._given_up.append(old.finding.quote)

    def _retract(self, old: Standing) -> None:
        self._give_up(old)
        self.retracted += [old.finding.key, *old.finding.replaces]

    def state(self) -> dict[str, Any]:
        """What a later reading needs, as JSON."""
        return {
            "turn": self._turn,
            "recent": [{**asdict(turn), "at": None} for turn in self._recent],
            "standing": [
                [{**asdict(old.finding), "at": None}, old.turn] for old in self._standing[-_REVISABLE:]
            ],
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Conversation":
        conversation = cls()
        conversation._turn = state.get("turn", 0)
        conversation._recent.extend(Turn(**_with_tuples(turn)) for turn in state.get("recent", []))
        conversation._standing = [
            Standing(Finding(**_with_tuples(finding)), turn) for finding, turn in state.get("standing", [])
        ]
        return conversation


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _closest_sentences(text: str, about: frozenset[str]) -> str:
    parts = [part for part in sentences(text) if subject(part)]
    if len(" ".join(parts)) <= 240:
        return " ".join(parts)
    return clip(max(reversed(parts), key=lambda part: len(subject(part) & about)), 240)


def _replacing(new: Finding, old: Finding) -> Finding:
    """A change of mind rarely repeats its subject, so the earlier words stay, marked as given up."""
    given_up = f"This changes what was said earlier: “{clip(old.statement.removeprefix('Agreed: '), 400)}”"
    context = [part for part in (*new.context, *old.context) if not part.startswith("In reply to")]
    context = [part for part in dict.fromkeys(context) if clip(old.quote, 60).rstrip("…") not in part]
    return replace(
        new,
        kind=old.kind,
        context=(given_up, *context[-2:]),
        replaces=(old.key, *old.replaces, *new.replaces),
    )


def extract(turns: Iterable[Turn]) -> list[Finding]:
    """The decisions, rules, preferences and fixed errors that hold at the end of a conversation."""
    conversation = Conversation()
    conversation.read(map(prepared, turns))
    return conversation.findings
