"""Capture without a model: only what a person plainly laid down, in their own typed words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

from connectors.formats.transcripts import Turn
from memories.redaction import mask

from . import errors
from .cues import laying_down
from .findings import Finding, Kind
from .own_words import own_words, without_injections
from .words import BULLET, clip, fold, is_question, sentences, storable, subject

TURN_CHARS = 16_000
_SENTENCE_CHARS = 400
# "Never explain" names nothing that a teammate could act on.
_SUBJECT_WORDS = 2
# "Add to the docs that we should always …"
_REPORTED = re.compile(r"\bthat (we .+)")
_CLAUSE_END = re.compile(r"[,;:] | [-–—] | because | porque ")
_CUES: dict[Kind, re.Pattern[str]] = {
    "rule": laying_down.RULE,
    "decision": laying_down.DECISION,
    "fact": laying_down.FACT,
}


def prepared(turn: Turn) -> Turn:
    """Masked, without injected text, and with a tool's output cut down to its first error lines."""
    turn = replace(
        turn, text=storable(turn.text), command=storable(turn.command), files=tuple(map(storable, turn.files))
    )
    if turn.role != "tool":
        # Masked before it is cut, so that no secret is cut in half.
        return replace(turn, text=mask(without_injections(turn.text[: TURN_CHARS * 4]))[:TURN_CHARS])
    error = ""
    # A pipe hides the exit code, but not the error.
    if errors.does_work(turn.command) and (turn.failed or "|" in turn.command):
        error = errors.first_error_lines(mask(turn.text), named_only=not turn.failed)
    command = mask(turn.command[:TURN_CHARS])[:1000]
    return replace(turn, text=error, command=command, failed=turn.failed or bool(error))


class Conversation:
    """`read` may be called again with later turns, also on a conversation restored from its `state`."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.retracted: list[str] = []  # Always empty: only a model can tell that something was taken back.
        self._failure: Turn | None = None  # Since the person last spoke.

    def read(self, turns: Iterable[Turn]) -> None:
        """Takes turns that are `prepared`."""
        for turn in turns:
            if turn.role == "tool" and turn.failed and turn.text:
                self._failure = self._failure or turn
            elif turn.role == "user" and turn.text:
                known = {finding.statement for finding in self.findings}
                found = {finding.statement: finding for finding in self._laid_down(turn)}
                self.findings += [finding for statement, finding in found.items() if statement not in known]
                self._failure = None

    def _laid_down(self, turn: Turn) -> Iterator[Finding]:
        for line in own_words(turn.text).splitlines():
            # A list is as likely pasted as typed.
            for sentence in [] if BULLET.match(line) else filter(_stands_alone, _statements(line)):
                said = Finding("rule", sentence, sentence, at=turn.at, branch=turn.branch)
                if kind := next((kind for kind, cue in _CUES.items() if cue.match(fold(sentence))), None):
                    yield replace(said, kind=kind)
                elif self._failure and _forbids_with_a_reason(sentence):
                    yield _after(self._failure, said)

    def adopt(self, finding: Finding, overrules: Finding | None) -> None:
        """Takes a finding from another extractor, unless its words are kept already."""
        if all(finding.quote not in old.quote for old in self.findings):
            self.findings = [*(old for old in self.findings if old != overrules), finding]

    def state(self) -> dict[str, Any]:
        """What a later reading needs, as JSON."""
        return {"failure": self._failure and asdict(replace(self._failure, at=None))}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Conversation":
        conversation = cls()
        conversation._failure = Turn(**state["failure"]) if state.get("failure") else None
        return conversation


def _statements(line: str) -> Iterator[str]:
    for sentence in sentences(line):
        reported = _REPORTED.search(sentence)
        yield reported[1] if reported and laying_down.RULE.match(fold(reported[1])) else sentence


def _stands_alone(sentence: str) -> bool:
    return (
        len(sentence) <= _SENTENCE_CHARS
        and not is_question(sentence)
        and not sentence.endswith((":", "...", "…"))
        and len(subject(sentence)) >= _SUBJECT_WORDS
        and not laying_down.POINTS_ELSEWHERE.search(fold(sentence))
    )


def _forbids_with_a_reason(sentence: str) -> bool:
    if not (forbidding := laying_down.PROHIBITION.match(fold(sentence))):
        return False
    _, *reason = _CLAUSE_END.split(fold(sentence)[forbidding.end() :])
    return len(subject(" ".join(reason))) >= _SUBJECT_WORDS


def _after(failure: Turn, said: Finding) -> Finding:
    error = failure.text.partition("\n")[0]
    context = f"Said when `{clip(failure.command, 120)}` failed with “{error}”"
    return replace(said, context=(context,), triggers=errors.error_triggers(error))


def extract(turns: Iterable[Turn]) -> list[Finding]:
    """The rules, decisions and facts that a person plainly laid down in a conversation."""
    conversation = Conversation()
    conversation.read(map(prepared, turns))
    return conversation.findings
