"""Slack: the Events API for what happens now, and the Web API for names and history."""
