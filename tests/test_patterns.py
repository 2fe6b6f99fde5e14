import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)[*+?]\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as on Debian 12, Python matches `(?:ab)*+` wrongly. `(?>(?:ab)*)` means the same."""
    packages = ("api", "connectors", "hippocampus", "memories")
    sources = [path for package in packages for path in (ROOT / package).rglob("*.py")]

    assert sources
    assert [path for path in sources if POSSESSIVE_GROUP.search(path.read_text())] == []
