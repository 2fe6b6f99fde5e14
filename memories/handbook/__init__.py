"""A project's notes, arranged for a person to read. `docs/handbook.md` describes it."""
