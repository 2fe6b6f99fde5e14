"""Has this machine's model read the conversations of a chat export."""

from collections.abc import Iterator

from connectors.capture import Finding, dialogue
from connectors.capture.conversation import prepared
from connectors.capture.drafting import draft
from connectors.formats.conversations import Conversation
from connectors.formats.documents import Item, Omission, failure
from connectors.formats.transcripts import Turn
from connectors.importing.chats import as_documents, plainly_said
from connectors.llm import LLMError
from hippocampus.client.backlog import FAILURES_IN_A_ROW
from hippocampus.client.config import Config
from hippocampus.client.writer import writer_for, writes_for

# With `llm agent`, a conversation is shown only to the vendor that has seen it already.
_AGENT_OF = {"claude": "claude-code", "chatgpt": "codex"}


class ModelReader:
    """What the model has answered is kept, so a second import goes on where the first one stopped."""

    def __init__(self, dry_run: bool) -> None:
        self._config, self._dry_run = Config.load(), dry_run
        self._problems: list[LLMError] = []

    def __call__(self, conversation: Conversation, format: str) -> Iterator[Item]:
        agent = _AGENT_OF.get(format, "")
        if not writes_for(self._config, agent):
            yield from plainly_said(conversation)
            return
        turns = dialogue.dialogue_of(map(prepared, conversation.turns))
        if dialogue.is_trivial(turns):
            yield from as_documents(conversation, [])
        elif self._dry_run:
            yield Omission(conversation.source, "the model would read it")
        else:
            try:
                findings = self._drafted(agent, turns)
            except LLMError as error:
                yield failure(
                    conversation.source, f"the model has not read it, so import again later: {error}"
                )
            else:
                yield from as_documents(conversation, findings)

    def _drafted(self, agent: str, turns: list[Turn]) -> list[Finding]:
        if len(self._problems) >= FAILURES_IN_A_ROW:
            raise self._problems[-1]
        try:
            model = writer_for(self._config, agent)
            findings = [one for part in dialogue.parts(turns) if model for one in draft(model, part)[0]]
        except LLMError as error:
            self._problems.append(error)
            raise
        self._problems.clear()
        return [finding for finding in findings if not finding.only_corrects]
