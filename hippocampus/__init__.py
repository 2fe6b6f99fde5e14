"""Hippocampus: a memory that a team and its coding agents share."""

__version__ = "1.0.0"
