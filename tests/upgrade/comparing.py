"""What was lost between the release and another version of the code, one line for each loss."""

from fnmatch import fnmatchcase

from tests.upgrade.exceptions import REMOVED, REWRITTEN


def _was_removed(sentence):
    name = sentence.removeprefix("name ").partition(":")[0]
    return any(name == removed or name.startswith(f"{removed}.") for removed in REMOVED)


def broken_promises(old, new):
    """Both come from programs/surface.py."""
    offered = set(old["offers"])
    gone = offered - set(new["offers"])
    # A function that is gone is one loss, however many parameters it had.
    lines = [f"gone: {one}" for one in gone if one.rpartition(": ")[0] not in gone and not _was_removed(one)]
    lines += [
        f"now required: {one}"
        for one, owner in new["demands"].items()
        if owner in offered and one not in old["demands"] and not _was_removed(one)
    ]
    return sorted(lines)


def holds(new, old):
    """An object may gain keys, as a revision's snapshot does when a memory gains a field."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new == old


def lost_values(old, new):
    """Both come from programs/rows.py."""
    lines = []
    for table, rows in old.items():
        for key, row in rows.items():
            now = new.get(table, {}).get(key, {})
            lines += [
                f"{table}.{field} of row {key}: {value!r} became {now.get(field, 'nothing')!r}"
                for field, value in row.items()
                if not holds(now, {field: value})
                and not any(fnmatchcase(f"{table}.{field}", pattern) for pattern in REWRITTEN)
            ]
    return lines


def assert_none(losses):
    """pytest would show only the first."""
    assert not losses, "\n".join([f"{len(losses)} lost since the release:", *losses[:100]])
