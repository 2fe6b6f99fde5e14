"""What went wrong in a command's output, and a trigger that will know it again."""

import re

from .cues import trouble
from .words import clip, storable

SIGNATURE_CHARS = 240
_LINES_SHOWN = 4
_NO_NEWS = re.compile(
    r"(?i)failed with an exception|exit code|exit status|exited with|complete log|command failed|"
    r"for more information|^\W*warn|make.*\*\*\*|^\s*(?:raise|throw|at|File|except|return) |"
    r"subprocess-exited|^npm (?:ERR!|error) code|\b0 (?:errors|failed)"
)
_WRAPPERS = {
    "sudo",
    "env",
    "time",
    "npx",
    "uv",
    "poetry",
    "bundle",
    "exec",
    "run",
    "python",
    "python3",
    "timeout",
}
_ONLY_LOOKS = {
    *("ls", "cat", "head", "tail", "grep", "rg", "find", "pwd", "cd", "which", "echo", "wc", "sed", "tree"),
    *(
        "test",
        "diff",
        "ps",
        "lsof",
        "stat",
        "file",
        "sleep",
        "printenv",
        "df",
        "du",
        "curl",
        "wget",
        "jq",
        "[",
    ),
    *("git status", "git diff", "git log", "git show", "git grep"),
    *("docker ps", "docker logs", "pip list", "pip show"),
}
# What differs from one run or machine to the next.
_VOLATILE = re.compile(
    r"(?:[A-Za-z]:\\|(?<![\w.])/)[^\s'\":]+|0x[0-9a-f]+|\b[0-9a-f]{8,}\b|\b\d+(?:[.:]\d+)+m?s?\b|\b\d{3,}\b"
)


def error_line(output: str, *, named_only: bool = False) -> str:
    """The line of an output that says what went wrong."""
    lines = [line.strip()[:1000] for line in output.splitlines() if not _NO_NEWS.search(line[:1000])]
    if "Traceback (most recent" in output:
        lines.reverse()
    for line in lines:
        if named := trouble.NAMED_ERROR.search(line):
            return line[named.start() :] if named_only else line
    return "" if named_only else next((line for line in lines if trouble.COMPLAINT.search(line)), "")


def first_error_lines(output: str, *, named_only: bool = False) -> str:
    """The line that says what went wrong, and the few that follow it."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    if not (first := error_line(output, named_only=named_only)):
        return "" if named_only else "\n".join(clip(line, SIGNATURE_CHARS) for line in lines[:_LINES_SHOWN])
    at = next(at for at, line in enumerate(lines) if first.strip() in line)
    return "\n".join(clip(line, SIGNATURE_CHARS) for line in (first, *lines[at + 1 : at + _LINES_SHOWN]))


def error_triggers(line: str) -> tuple[dict[str, str], ...]:
    """A trigger for a line of output, if it reads like an error."""
    named = trouble.NAMED_ERROR.search(line)
    triggers = stable_trigger(named[0] if named else line)
    return tuple(trigger for trigger in triggers if named or trouble.COMPLAINT.search(trigger["pattern"]))


def stable_trigger(error: str) -> tuple[dict[str, str], ...]:
    """A trigger on the longest part of an error that will read the same next time."""
    stable = max(_VOLATILE.split(clip(storable(error), 1000)), key=len).strip(" :,'\"()[]")[:120]
    return ({"kind": "error", "pattern": stable},) if len(stable) >= 16 else ()


def _programs(command: str) -> list[str]:
    """Each program of a command line with its subcommand: `npm build` for `CI=1 npm run build -- -v`."""
    programs = []
    for step in re.split(r"&&|\|\||;|\n", command):
        words = [word for word in step.split("|")[0].split() if not re.match(r"\w+=|-|\d", word)]
        if words := [word for word in words if word not in _WRAPPERS]:
            program = words[0].rsplit("/", 1)[-1]
            has_subcommand = (
                len(words) > 1 and re.fullmatch(r"[a-z][a-z:]*", words[1]) and program not in _ONLY_LOOKS
            )
            programs.append(f"{program} {words[1]}" if has_subcommand else program)
    return [program for program in programs if program not in _ONLY_LOOKS]


def does_work(command: str) -> bool:
    return bool(_programs(command))
