"""The Django admin. It reads through the access rule and writes through the actions, like every other way in."""

from memories.admin import history, memories, projects, users  # noqa: F401  (they register their models)
