"""Django's PostgreSQL backend, made to behave as the SQLite one does."""
