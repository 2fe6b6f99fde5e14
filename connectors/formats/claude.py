"""The export of claude.ai: conversations, projects' instructions and documents, and Claude's own memory."""

from collections.abc import Iterator
from typing import Any, Literal

from connectors.formats import notes, splitting
from connectors.formats.conversations import ChatItem, Conversation, each, moment
from connectors.formats.documents import Document, Omission, body_digest, dict_of, list_of, text_of, word_of
from connectors.formats.sources import Source
from connectors.formats.transcripts import Turn
from memories import frontmatter, limits

_ROLES: dict[str, Literal["user", "assistant"]] = {"human": "user", "user": "user", "assistant": "assistant"}
_MEMORY_KEYS = {"conversations_memory", "project_memories", "memory_files"}


def read(source: Source) -> Iterator[ChatItem]:
    def read_one(item: dict[str, Any], label: str) -> Iterator[ChatItem]:
        uuid = text_of(item.get("uuid"))
        if "chat_messages" in item:
            turns = [turn for message in _current_branch(item) if (turn := _turn(message))]
            origin = f"https://claude.ai/chat/{uuid}" if uuid else source.origin
            yield Conversation(label, origin, turns, moment(item.get("created_at")))
        elif _MEMORY_KEYS & item.keys():
            yield from _memories(item, label, source.origin)
        elif item.get("is_starter_project"):
            yield Omission(label, "Claude's own example project")
        elif "prompt_template" in item or "docs" in item:
            yield from _project(item, label, f"https://claude.ai/project/{uuid}" if uuid else source.origin)
        else:
            yield Omission(label, "it has no 'chat_messages'")

    return each(source, read_one)


def _current_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """Where messages name their parents, an edit has made branches, and the last message ends the live one."""
    messages = [dict_of(message) for message in list_of(conversation["chat_messages"])]
    if not messages or not all(message.get("parent_message_uuid") for message in messages[1:]):
        return messages
    by_uuid = {text_of(message.get("uuid")): message for message in messages}
    key = text_of(conversation.get("current_leaf_message_uuid"))
    key = key if key and key in by_uuid else text_of(messages[-1].get("uuid"))
    branch = []
    while (message := by_uuid.pop(key, None)) is not None:
        branch.append(message)
        key = text_of(message.get("parent_message_uuid"))
    return branch[::-1]


def _turn(message: dict[str, Any]) -> Turn | None:
    blocks = [dict_of(block) for block in list_of(message.get("content"))]
    text = "\n\n".join(text_of(block.get("text")) for block in blocks if word_of(block.get("type")) == "text")
    text = (text or text_of(message.get("text"))).strip()
    role = _ROLES.get(word_of(message.get("sender")))
    return Turn(role, text, moment(message.get("created_at"))) if role and text else None


def _split(label: str, key: str, origin: str, title: str, text: Any, **fields: Any) -> Iterator[Document]:
    header, body = frontmatter.split(text_of(text))
    found = splitting.sections(f"{notes.words(header.get('description'))}\n\n{body}" if header else body)
    for section in found:
        section.headings = (title, *section.headings) if title else section.headings
    pieces = splitting.by_section(found) if fields.get("type") == "reference" else splitting.by_rule(found)
    entries = [piece.entry(origin, private=True, **fields) for piece in pieces]
    if entries:
        notes.name_unread(entries[0], header)
        yield Document(label, f"claude:{key}", origin, entries)


def _project(project: dict[str, Any], label: str, origin: str) -> Iterator[Document]:
    name = " ".join(text_of(project.get("name")).split())[:100]
    yield from _split(label, origin, origin, name, project.get("prompt_template"), type="feedback")
    yield from _split(label, f"{origin}#description", origin, name, project.get("description"))
    for doc in map(dict_of, list_of(project.get("docs"))):
        title = " ".join(text_of(doc.get("filename")).split())[:100]
        yield from _split(
            f"{label}: {title}", f"{origin}/{title}", origin, title, doc.get("content"), type="reference"
        )


def _memories(item: dict[str, Any], label: str, origin: str) -> Iterator[Document]:
    yield from _split(
        label, "memory", origin, "", item.get("conversations_memory"), type="user", trust="inferred"
    )
    for uuid, text in dict_of(item.get("project_memories")).items():
        yield from _split(
            label, f"memory/{uuid}", f"https://claude.ai/project/{uuid}", "", text, trust="inferred"
        )
    for file in map(dict_of, list_of(item.get("memory_files"))):
        path = text_of(file.get("path") or file.get("name"))
        yield from _memory_file(label, f"file/{path}", origin, text_of(file.get("content")))


def _memory_file(label: str, key: str, origin: str, text: str) -> Iterator[Document]:
    """One with front matter is a note, as Claude Code's are: its lines do not say whom or what they are about."""
    header, body = frontmatter.split(text)
    if not (header.get("name") and body.strip()) or len(body) > limits.BODY_CHARS:
        yield from _split(label, key, origin, "", text, trust="inferred")
        return
    entry = notes.entry_of(header, body.strip())
    entry.fields |= {"private": True, "trust": "inferred"}
    entry.other_names = notes.aliases(header)
    entry.parts = [body_digest(piece.body) for piece in splitting.by_rule(splitting.sections(text))]
    notes.name_unread(entry, header, also_read=["aliases"])
    yield Document(label, f"claude:{key}", origin, [entry])
