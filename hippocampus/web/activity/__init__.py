"""/activity/: the audit log, and plots of the last 30 days."""
