"""Running a server for a team: backups, logs, metrics and retention."""
