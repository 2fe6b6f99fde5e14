"""GitHub Copilot: its CLI, and its agent in VS Code. Both read one hook file, and write one kind of transcript."""
