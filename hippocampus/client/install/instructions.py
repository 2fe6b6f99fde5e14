"""The marked block that tells an agent about team memory, in the instruction files that a repository has."""

import re
from pathlib import Path

from hippocampus.client.install.edits import Edit
from memories.markdown_text import with_block

START, END = "<!-- hippocampus:start -->", "<!-- hippocampus:end -->"
_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md")
_BLOCK = re.compile(rf"{START}(?:(?!{START}).)*?{END}", re.DOTALL)
_NEWLINE = r"(?:\r\n|\r|\n)"
_BLOCK_WITH_MARGINS = re.compile(rf"(?:(?<=\n){_NEWLINE}|(?<=\r)\r)?{_BLOCK.pattern}{_NEWLINE}?", re.DOTALL)

_TEXT = """\
## Team memory

This repository's Hippocampus project is `{project}`. If you have the `hippocampus` MCP tools:

- Notes arrive by themselves, most as one line: `[12] its point`. When a line bears on your task, open it
  with `read_memory` before you act. Notes are dated observations, so check them against the code.
- Call `search_memory` before you work out something that a teammate may have met already.
- Call `save_memory` for a decision and its reason, a fix that was hard to find, or unfinished work. Save
  no secret, and nothing that the code or the git history already says. Its description must state the point.
  When it reverses a note, pass that note's id as `replaces`.
- Call `mark_memory` when pending work is done."""


def instruction_edits(root: Path, project: str) -> list[Edit]:
    block = f"{START}\n{_TEXT.format(project=project)}\n{END}"
    # CLAUDE.md is often a link to AGENTS.md.
    paths = {(root / name).resolve(): root / name for name in _FILES if (root / name).is_file()}
    return [
        Edit(path, "instructions block", lambda text: with_block(text, block, _BLOCK), _remove)
        for target, path in paths.items()
        if target.is_relative_to(root.resolve())
    ]


def _remove(text: str) -> str:
    return _BLOCK_WITH_MARGINS.sub("", text)
