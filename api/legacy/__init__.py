"""What Hippocampus 0.4 offered, in its shapes: the routes under /api/, and what its MCP tools return."""
