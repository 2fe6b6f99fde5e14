"""How names compare, and what they become on disk. Imports the standard library only."""

import hashlib
import re
import unicodedata

from memories.limits import NAME_CHARS

TEAM_PROJECT = "team"

_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|~\u200b-\u200f\u202a-\u202e\ufeff]')
# Windows devices, and the index files that readers of a notes folder skip.
_RESERVED_FILE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|memory|readme", re.IGNORECASE)
_FILE_NAME_BYTES = 180
# Normalising can make one character eighteen, and PostgreSQL indexes no more than 2,700 bytes.
_SLUG_CHARS = 600


def fold(name: str) -> str:
    """One key for every spelling that a file system which ignores case takes for the same name."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).upper().casefold())


def slug(name: str) -> str:
    """Hippocampus 0.4's slug (`Cópia_Diária` gives `copia-diaria`), keeping other scripts and emoji."""
    return _slug(name, keep_signs=False)


def spelling(name: str) -> str:
    """Equal for two ways to write one name. Unlike the slug it keeps signs, so C, C++ and C# are three."""
    return _slug(name, keep_signs=True)


def _is_sign(char: str) -> bool:
    return char in "#*%^" or unicodedata.category(char) in ("Sm", "Sc")


def _slug(name: str, *, keep_signs: bool) -> str:
    kept: list[str] = []
    for char in unicodedata.normalize("NFKD", name).lower():
        category = unicodedata.category(char)
        if category.startswith("M"):
            # On a Latin letter a mark is an accent; in other scripts it spells the word.
            if kept and not kept[-1].isascii():
                kept.append(char)
        else:
            counts = char.isalnum() or category == "So" or (keep_signs and _is_sign(char))
            kept.append(char if counts else "-")
    return unicodedata.normalize("NFC", re.sub("-+", "-", "".join(kept)).strip("-"))[:_SLUG_CHARS]


def tidy(name: str) -> str:
    """The name that a tool stores: the slug, as in 0.4, unless that would lose a sign."""
    return slug(name) if slug(name) and slug(name) == spelling(name) else name


def with_suffix(name: str, suffix: str) -> str:
    """Cut short where the two would pass the limit of a name."""
    return name[: NAME_CHARS - len(suffix)] + suffix


def split_tags(text: str) -> list[str]:
    """Tags as a person types them, with commas between."""
    return [tag.strip() for tag in text.split(",") if tag.strip()]


def file_name(name: str) -> str:
    """One path component that is safe everywhere. A name that had to change gets a hash, to stay distinct."""
    safe = _UNSAFE_IN_FILE_NAME.sub("-", name).encode()[:_FILE_NAME_BYTES].decode(errors="ignore").strip(". ")
    if _RESERVED_FILE_NAME.fullmatch(safe):
        safe = f"_{safe}"
    if safe and safe == name:
        return name
    return f"{safe or '_'}~{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def text_digest(text: str) -> str:
    """Equal for texts that differ only in white space. Case counts: `-r` is not `-R`."""
    return hashlib.sha256(" ".join(unicodedata.normalize("NFC", text).split()).encode()).hexdigest()[:32]


def secret_digest(secret: str) -> str:
    """What is stored of a token or a link's key. It is long and random, so a slow hash adds nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def name_from_text(text: str) -> str:
    """A name for a memory that came without one: its opening words."""
    words = slug(text[:300]).split("-")[:8]
    return "-".join(words)[:60].rstrip("-") or "note"
