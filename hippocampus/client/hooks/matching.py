"""Whether a trigger's pattern fits a file, a command or an error.

This runs on every tool call, so a plain substring test turns most patterns away before anything is imported.
"""

from __future__ import annotations

_SEPARATORS = ";&|()\n"
# These show or search for a command's words without running it.
_ONLY_MENTION = frozenset({"echo", "printf", "grep", "egrep", "rg", "ag", "man", "which", "type", "cat"})
_SHELLS = frozenset({"sh", "bash", "zsh"})
_COMMAND_CHARS = 20_000
_MAX_ALTERNATIVES = 64


def matches_file(pattern: str, path: str) -> bool:
    """As in `.gitignore`, plus `{a,b}`. `path` is relative to the repository, with forward slashes."""
    parts = path.split("/")
    for glob in _alternatives(pattern.strip().replace("\\", "/")):
        if not _may_match(glob.replace("/", " "), path):
            continue
        anchored = "/" in glob.rstrip("/")
        pieces = [piece for piece in glob.split("/") if piece not in ("", ".")]
        if pieces and _fits_start(pieces if anchored else ["**", *pieces], parts):
            return True
    return False


def matches_command(pattern: str, command: str) -> bool:
    """The pattern's words are in one simple command: its program first, then the others in any order."""
    if not _may_match(pattern, command):
        return False
    run = _simple_commands(command[:_COMMAND_CHARS])
    wanted = _simple_commands(pattern)
    return bool(wanted) and all(any(_has_words(words, found) for found in run) for words in wanted)


def normalise_error(text: str) -> str:
    return " ".join(text.casefold().split())


def matches_error(pattern: str, normalised_error: str) -> bool:
    """The pattern is in the error, ignoring case and spacing; `*` stands for any text."""
    position = 0
    for piece in normalise_error(pattern).split("*"):
        position = normalised_error.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return bool(pattern.strip("* "))


def _may_match(glob: str, text: str) -> bool:
    literal = glob.partition("[")[0]
    for character in "*?\"'\\;&|()":
        literal = literal.replace(character, " ")
    return all(piece in text or piece == "." for piece in literal.split())


def _fits(glob: str, word: str) -> bool:
    if glob == word or not any(character in glob for character in "*?["):
        return glob == word
    from fnmatch import fnmatchcase

    return fnmatchcase(word, glob)


def _fits_start(globs: list[str], parts: list[str]) -> bool:
    """Whether the globs fit the path or one of its folders."""
    reached = {0}
    for glob in globs:
        if glob == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(parts) and _fits(glob, parts[index])}
        if not reached:
            return False
    return True


def _alternatives(glob: str) -> list[str]:
    before, _, rest = glob.partition("{")
    choices, closed, after = rest.partition("}")
    if not closed:
        return [glob]
    endings = _alternatives(after)
    return [before + choice + end for choice in choices.split(",") for end in endings][:_MAX_ALTERNATIVES]


def _simple_commands(line: str) -> list[list[str]]:
    import shlex

    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:  # An open quote, as in a here-document's prose.
        words = line.split()
    commands: list[list[str]] = [[]]
    for word in words:
        current = commands[-1]
        if not word.strip(_SEPARATORS):
            commands.append([])
        elif current[-1:] in (["-c"], ["-lc"]) and _SHELLS.intersection(map(_program, current)):
            commands += _simple_commands(word)
        else:
            current.append(word)
    return [command for command in commands if command]


def _program(word: str) -> str:
    return word.rpartition("/")[2]


def _has_words(wanted: list[str], words: list[str]) -> bool:
    for index, word in enumerate(words):
        if _fits(wanted[0], word) or _fits(wanted[0], _program(word)):
            # `--force` also fits `--force=yes`.
            rest = [form for later in words[index + 1 :] for form in (later, later.partition("=")[0])]
            return all(any(_fits(glob, form) for form in rest) for glob in wanted[1:])
        if _program(word) in _ONLY_MENTION:
            return False
    return False
