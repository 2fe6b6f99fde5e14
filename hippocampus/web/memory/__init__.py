"""A memory's page and its editor."""
