from memories import field_table, fields
from memories.field_table import Kind
from memories.models import Memory

_BY_KIND = {
    Kind.DAY: "2031-02-03",
    Kind.TIME: "2021-02-03T04:05:06Z",
    Kind.TAGS: ["unusual", "a, b"],
    Kind.TRIGGERS: [{"kind": "command", "pattern": "unusual"}],
    Kind.CITATIONS: [{"path": "unusual.py", "line": 1, "end_line": 2, "text": "a = 1", "commit": "abc"}],
}
# What the team's live memory must have.
_FIXED = {"project": "shop", "private": False, "review": "approved"}


def unusual(uses):
    """A value other than its default for each field that has these uses."""
    return {name: _FIXED[name] if name in _FIXED else _value(name) for name in field_table.names(uses)}


def _value(name):
    kind, default = field_table.FIELDS[name].kind, Memory.column(name).get_default()
    if kind == Kind.CHOICE:
        return next(choice for choice in fields.choices(name) if choice != default)
    return not default if kind == Kind.FLAG else _BY_KIND.get(kind, f"unusual {name}: #1")
