"""Tags and authors as people type them: in any letter case, and with or without a `#` or an `@` in front."""

from functools import lru_cache

from django.db.models import Q

from memories import names
from memories.models import Tag, User


@lru_cache(maxsize=4096)
def tag_key(tag: str) -> str:
    """Equal for `database`, `Database` and `#database`."""
    return _key(tag, "#")


def tagged(tag: str) -> Q:
    """The memories with this tag."""
    # Compared here, since SQLite knows the letter case of ASCII alone.
    wanted = tag_key(tag)
    spellings = [
        name for name in Tag.objects.values_list("name", flat=True).distinct() if tag_key(name) == wanted
    ]
    return Q(pk__in=Tag.objects.filter(name__in=spellings).values("memory"))


def written_by(author: str) -> Q:
    """The memories, or the proposals, of the user with this name."""
    wanted = _key(author, "@")
    users = User.objects.values_list("pk", "username")
    return Q(author__in=[pk for pk, name in users if _key(name, "@") == wanted])


def matching(*, tag: str = "", author: str = "", **columns: object) -> Q:
    """All of a list's filters. An empty value filters nothing."""
    found = Q(**{column: value for column, value in columns.items() if value != ""})
    return found & (tagged(tag) if tag else Q()) & (written_by(author) if author else Q())


def _key(label: str, sign: str) -> str:
    folded = names.fold(label.strip())
    return folded.removeprefix(sign) or folded
