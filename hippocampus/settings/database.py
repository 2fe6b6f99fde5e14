from hippocampus.settings.environment import DATA_DIR

DATABASES = {
    "default": {
        "ENGINE": "memories.sqlite",
        "NAME": DATA_DIR / "hippocampus.sqlite3",
        "CONN_MAX_AGE": None,
        # A write that was acknowledged survives a power cut.
        "OPTIONS": {"init_command": "PRAGMA synchronous = FULL"},
    }
}
