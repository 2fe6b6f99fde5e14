"""What the MCP tools do and answer. The routes of Hippocampus 0.4 answer with the same."""
