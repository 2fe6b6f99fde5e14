"""The Markdown mirror: one file for each memory, from which every memory can be rebuilt."""
