"""The real Claude Code, Codex and OpenCode, against a real server and a mock of their model APIs."""
