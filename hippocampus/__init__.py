"""Hippocampus: a memory that a team and its coding agents share."""

from memories.moved import keep_old_paths

__version__ = "1.1.0"

keep_old_paths()
