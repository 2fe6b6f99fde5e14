"""ChatGPT's export: conversations, with the custom instructions and saved memories that they carry."""

import re
from collections.abc import Iterator
from typing import Any

from connectors.formats import lists
from connectors.formats.conversations import ChatItem, Conversation, each, moment
from connectors.formats.documents import (
    Document,
    Entry,
    Omission,
    dict_of,
    list_of,
    summary,
    text_of,
    word_of,
)
from connectors.formats.sources import Source
from connectors.formats.transcripts import Turn
from memories.redaction import mask

_CITATION = re.compile(
    "\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue2ff]|【\\d+(?::\\d+)?†[^【】]{0,200}】"
)
# The export wraps what the user wrote in a preamble for the model, and a fence.
_WRAPPED = re.compile(r"The user provided .{0,1000}?```(.*)```\s*", re.DOTALL)
_INSTRUCTIONS = {
    "About me": ("user_profile", "about_user_message"),
    "How to answer me": ("user_instructions", "about_model_message"),
}


def read(source: Source) -> Iterator[ChatItem]:
    seen: set[int] = set()

    def read_one(conversation: dict[str, Any], label: str) -> Iterator[ChatItem]:
        if conversation.get("is_do_not_remember"):
            yield Omission(label, "the conversation is marked 'do not remember'")
            return
        if not dict_of(conversation.get("mapping")):
            yield Omission(label, "the conversation has no 'mapping' of messages")
            return
        known_as = text_of(conversation.get("conversation_id") or conversation.get("id"))
        origin = f"https://chatgpt.com/c/{known_as}" if known_as else source.origin
        messages = _current_branch(conversation)
        for message in messages:
            for entry in _standing_context(message, origin):
                if (key := hash(entry.fields["body"])) not in seen:  # Every chat repeats them.
                    seen.add(key)
                    yield Document(label, f"chatgpt:{entry.fields['body']}", origin, [entry])
        turns = [turn for message in messages if (turn := _turn(message))]
        yield Conversation(label, origin, turns, moment(conversation.get("create_time")))

    return each(source, read_one)


def _current_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """Edits and regenerated answers make a tree. This is the path through it that the user last saw."""
    nodes = {key: dict_of(node) for key, node in conversation["mapping"].items()}
    key = text_of(conversation.get("current_node"))
    if key not in nodes:
        parents = {text_of(node.get("parent")) for node in nodes.values()}
        leaves = [key for key in nodes if key not in parents] or list(nodes)
        key = max(reversed(leaves), key=lambda leaf: _written_at(nodes[leaf]))
    messages = []
    while (node := nodes.pop(key, None)) is not None:  # Taking each node out ends a cycle.
        messages.append(dict_of(node.get("message")))
        key = text_of(node.get("parent"))
    return messages[::-1]


def _written_at(node: dict[str, Any]) -> float:
    at = moment(dict_of(node.get("message")).get("create_time"))
    return at.timestamp() if at else 0


def _text(message: dict[str, Any]) -> str:
    content = dict_of(message.get("content"))
    if word_of(content.get("content_type")) not in ("", "text", "multimodal_text"):
        return ""
    parts = [text_of(part) or text_of(dict_of(part).get("text")) for part in list_of(content.get("parts"))]
    return _CITATION.sub("", "\n".join(filter(None, parts))).strip()


def _turn(message: dict[str, Any]) -> Turn | None:
    role = word_of(dict_of(message.get("author")).get("role"))
    is_hidden = dict_of(message.get("metadata")).get("is_visually_hidden_from_conversation")
    if role not in ("user", "assistant") or is_hidden or word_of(message.get("recipient")) not in ("all", ""):
        return None
    text = _text(message)
    return (
        Turn("user" if role == "user" else "assistant", text, moment(message.get("create_time")))
        if text
        else None
    )


def _standing_context(message: dict[str, Any], origin: str) -> Iterator[Entry]:
    content = dict_of(message.get("content"))
    older = dict_of(dict_of(message.get("metadata")).get("user_context_message_data"))
    personal = {"private": True, "type": "user"}
    for title, (key, older_key) in _INSTRUCTIONS.items():
        text = text_of(older.get(older_key)) or text_of(content.get(key))
        wrapped = _WRAPPED.fullmatch(text)
        text = (wrapped[1] if wrapped else text).strip()
        if len(text.split()) > 1 or not text.isascii():
            description = f"{title}: {summary(mask(text))}"
            yield Entry({"description": description, "body": text, "origin": origin, **personal})
    is_saving = word_of(message.get("recipient")) == "bio"
    saved = _text(message) if is_saving else text_of(content.get("model_set_context"))
    if saved and not saved.lower().startswith("forget"):
        for entry in lists.entries(saved, origin, trust="inferred", **personal):
            entry.fields["origin"] = origin
            yield entry
