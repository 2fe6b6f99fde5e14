"""The ways in for agents: tokens, REST, MCP and the Hippocampus 0.4 routes."""

from memories.moved import keep_old_paths

keep_old_paths()
