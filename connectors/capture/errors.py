"""Errors with their fix: a command that failed and later passed, or an error that the person says is gone."""

import re
from collections.abc import Sequence

from connectors.formats.transcripts import Turn

from .cues import speech, trouble
from .findings import Finding
from .moves import is_committal, is_question
from .own_words import own_words, without_code
from .words import clip, fold, is_specific, sentences, storable, subject

SIGNATURE_CHARS = 240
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
    *(
        "ls",
        "cat",
        "head",
        "tail",
        "grep",
        "rg",
        "find",
        "pwd",
        "cd",
        "which",
        "echo",
        "wc",
        "sed",
        "tree",
        "test",
    ),
    *("diff", "ps", "lsof", "stat", "file", "sleep", "printenv", "df", "du", "curl", "wget", "jq", "["),
    *(
        "git status",
        "git diff",
        "git log",
        "git show",
        "git grep",
        "docker ps",
        "docker logs",
        "pip list",
        "pip show",
    ),
}
_SETTINGS_FILE = re.compile(
    r"(?i)\.(?:toml|ya?ml|json|ini|cfg|conf|env|lock|gradle|properties|tf)$|"
    r"(?:^|/)(?:Dockerfile|Makefile|Gemfile|\.\w+rc|\.env[\w.]*|requirements[\w-]*\.txt|go\.mod|pom\.xml|"
    r"settings\.py|conftest\.py|[\w.]+\.config\.\w+)$"
)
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


def error_triggers(line: str) -> tuple[dict[str, str], ...]:
    """A trigger on the longest part of an error that will read the same next time."""
    named = trouble.NAMED_ERROR.search(line)
    stable = max(_VOLATILE.split(clip(storable(named[0] if named else line), 1000)), key=len).strip(
        " :,'\"()[]"
    )[:120]
    return (
        ({"kind": "error", "pattern": stable},)
        if len(stable) >= 16 and (named or trouble.COMPLAINT.search(stable))
        else ()
    )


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


def _same_job(one: str, other: str) -> bool:
    return any(
        a == b or a == b.split()[0] or b == a.split()[0]
        for a in _programs(one)[-1:]
        for b in _programs(other)
    )


def fixed_by_commands(success: Turn, earlier: Sequence[Turn], afterwards: str) -> Finding | None:
    """`success` passed: is there a lesson in how it came to? A failed turn's text is its error line."""
    runs = [index for index, turn in enumerate(earlier) if _same_job(turn.command, success.command)]
    failures: list[int] = []
    while runs and earlier[runs[-1]].failed:
        failures.insert(0, runs.pop())
    if not failures or not earlier[failures[-1]].text:
        return None
    # Attempts that met the same error belong to one story, but only the last of them worked.
    failure, steps = earlier[failures[-1]], earlier[failures[-1] + 1 :]
    told = [turn.text for turn in steps if turn.role == "assistant"] + [afterwards]
    if trouble.OWN_MISTAKE.search(fold(" ".join(told))):
        return None
    explanation = _explanation(told)
    commands = [turn.command for turn in steps if not turn.failed and does_work(turn.command)][-3:]
    files = list(dict.fromkeys(path for turn in steps for path in turn.files))[-4:]
    changed = _options(success.command) != _options(failure.command)
    if trouble.SLIP.search(failure.text):
        worth_keeping = bool(
            trouble.DIAGNOSIS.search(fold(explanation)) or (commands and explanation and not files)
        )
    else:
        worth_keeping = bool(
            commands
            or changed
            or any(map(_SETTINGS_FILE.search, files))
            or (files and trouble.CAUSE.search(fold(explanation)))
        )
    if not worth_keeping:
        return None
    fix = [f"ran `{clip(command, 200)}`" for command in commands]
    fix += [f"edited {', '.join('/'.join(path.split('/')[-2:]) for path in files)}"] if files else []
    fix += [f"ran it as `{clip(success.command, 200)}`"] if changed else []
    statement = f"`{clip(failure.command, 120)}` failed with “{failure.text}” {explanation}".strip()
    context = (f"It passed after the agent {', then '.join(fix)}.",) if fix else ()
    triggers = error_triggers(failure.text)
    if changed and re.fullmatch(r"[\w./-]+(?: [\w:./-]+){1,3}", failure.command):
        # It fails whenever it is run this way, so the next agent is told before it tries.
        triggers += ({"kind": "command", "pattern": failure.command},)
    return Finding("error", statement, failure.text, context, triggers=triggers)


def _options(command: str) -> set[str]:
    """What changes how a command runs, and not merely how much it prints or on which files."""
    words = re.split(r" 2>&1| \| ", command)[0].split()
    return {word for word in words if re.match(r"[A-Z_]+=|--?\w|sudo$|\d+$", word)} - {
        "-v",
        "-vv",
        "-q",
        "-x",
        "-s",
        "-k",
        "--verbose",
    }


def _explanation(messages: list[str]) -> str:
    """The agent's plainest account of the cause, with what it did about it."""
    told = [[part for part in sentences(without_code(text)) if not is_question(part)] for text in messages]
    for cue in (trouble.DIAGNOSIS, trouble.CAUSE):
        for parts in told:
            for index, part in enumerate(parts):
                if cue.search(fold(part)) and len(subject(part)) > 2:
                    return clip(" ".join(parts[index : index + 3]), 600)
    return clip(
        next((" ".join(parts[:3]) for parts in told[:-1] if len(subject(" ".join(parts))) > 3), ""), 600
    )


def fixed_by_word(reply: str, turn: Turn, earlier: Sequence[Turn]) -> Finding | None:
    """The person says that an error is gone. `reply` is their own words in `turn`."""
    cues = (trouble.IT_WORKED, trouble.FIX_TOLD)
    word = next((part for part in sentences(reply) if any(cue.search(fold(part)) for cue in cues)), "")
    if not word or not is_committal(word) or trouble.DID_NOT_WORK.search(fold(word.split(",")[0][:40])):
        return None
    explains = len(subject(reply)) >= 5 and (trouble.CAUSE.search(fold(reply)) or len(subject(word)) > 2)
    own_account = explains or (trouble.FIX_TOLD.search(fold(word)) and len(subject(word)) > 2)
    error, advice = _last_trouble(earlier)
    error = clip(error_line(turn.text, named_only=True), SIGNATURE_CHARS) or error
    fix = clip(reply if own_account else advice.replace("```", "`"), 700)
    if not fix or trouble.OWN_MISTAKE.search(fold(f"{advice} {reply}")):
        return None
    if error and error not in fix:
        return Finding("error", f"“{error}” Fix: {fix}", word[:400], triggers=error_triggers(error))
    if own_account and is_specific(reply) and trouble.REMEDY.search(fold(reply)):
        return Finding("error", fix, word[:400], triggers=error_triggers(error.partition(". ")[0]))
    return None


def _last_trouble(earlier: Sequence[Turn]) -> tuple[str, str]:
    """The error that is still open, and the agent's last advice since it came up."""
    advice, exchanges = "", 0
    for turn in reversed(earlier):
        exchanges += turn.role == "user"
        if exchanges > 4 or (turn.role == "user" and trouble.IT_WORKED.search(fold(own_words(turn.text)))):
            break
        if turn.role == "assistant" and not advice and trouble.REMEDY.search(fold(turn.text)):
            advice = turn.text
        if error := _reported_error(turn):
            return error, advice
    return "", ""


def _reported_error(turn: Turn) -> str:
    if turn.role == "tool":
        return turn.text if turn.failed else ""
    line = error_line(turn.text, named_only=True)
    if not line and turn.role == "user" and re.search(r"[`\"“:\n]|\b[45]\d\d\b", turn.text):
        line = error_line(turn.text)
    if not line and turn.role == "user" and is_specific(said := own_words(turn.text)):
        line = said if speech.SYMPTOM.search(fold(said)) or speech.BUG_REPORT.search(fold(said)) else ""
    return clip(line, SIGNATURE_CHARS)
