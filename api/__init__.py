"""The ways in for agents: tokens, REST, MCP and the Hippocampus 0.4 routes."""
