"""What a commit says that the project has stopped using, and which notes still rely on it. No Django."""

import re
from dataclasses import dataclass

from memories.progress.tasks import things_in
from memories.text import prose, sentences
from memories.text.stemming import stem, stems
from memories.text.stopwords import vocabulary

_PREFIX = re.compile(r"^(?:\[[^\]]*\]\s*|(?P<kind>[\w/-]+)(?:\([^)]*\))?!?:\s+)")
_NOT_CODE = vocabulary("wip revert todo fixup docs doc test tests style")
_FORMS = [
    re.compile(pattern)
    for pattern in (
        r"(?:replace[sd]?|replacing|swap(?:s|ped)?(?: out)?|substitui\w*|troca\w*) (?P<old>.+?) "
        r"(?:with|by|for|por|pel[oa]) (?P<new>.+)",
        r"(?:migrat\w+|switch\w*|mov\w+|upgrad\w+|port\w*|convert\w*|chang\w+|migra\w*|muda\w*)(?P<scope>.*?) "
        r"(?:away )?(?:from|d[eoa]) (?P<old>.+?) (?:to|para) (?P<new>.+)",
        r"(?:migrat\w+|switch\w*|mov\w+)(?P<scope>.*?) to (?P<new>.+?) from (?P<old>.+)",
        r"(?:use[sd]?|usa\w*) (?P<new>.+?) (?:instead of|rather than|in place of|em vez d[eoa]) (?P<old>.+)",
        r"renam\w+ (?P<old>\S*[_./`]\S*) to (?P<new>\S+)",
        r"(?:migrat\w+|mov\w+|switch\w*)(?P<scope>.*?) (?:away from|off(?: of)?) (?P<old>.+)",
        r"(?:drop\w*|remov\w+|retire[sd]?|deprecate[sd]?|decommission\w*|stop(?:ped)? using|get rid of) "
        r"(?P<old>.+?)(?: in favou?r of (?P<new>.+))?",
    )
]
_ASIDE = re.compile(r"\s*(?:[(;]|,\s|\s[-–—]+\s|\s(?:because|since|now that|so that|as it)\s).*")
_SCOPE = re.compile(r" (?:in|for|from|on|as|em|n[oa]s?|d[oa]s?) ")
_FILLER = vocabulary("""
    the a an our all old legacy deprecated obsolete support use usage of dependency dependencies library package
    entirely completely altogether everywhere integration o os as suporte ao
""")
# Tidying, which changes nothing that a note could rely on.
_TIDYING = stems(
    "unused dead duplicate redundant stray trailing extra unnecessary typo whitespace comment todo"
)
# Words of every project. One of them counts as a name only where a note writes it as code.
_EVERYDAY = stems("""
    code file folder test log logging debug print import line space tab request response error warning check
    table column index field function method class module script config flag option setting user data value type
    name link image icon text button page header cache build step job call loop time date moment key token it
    them this that some old new temporary backup doc readme default feature workaround hack limit retry timeout
""")
_KNOWS_ALREADY = re.compile(
    r"\b(?:no longer|any ?more|used to|replaced|removed|dropped|deprecated|retired|instead of|(?:never|not|avoid) "
    r"(?:us\w+|install\w*)|nao (?:\w+ )?mais|removid[oa]|substituid[oa]|(?:nao|nunca) use)\b"
)


@dataclass(frozen=True)
class Replacement:
    old: tuple[str, ...]
    new: frozenset[str]
    # Where it was replaced, if not everywhere.
    scope: frozenset[str]

    def is_relied_on(self, text: str) -> bool:
        folded = prose.fold(text)
        mentioned = things_in(prose.words(folded))
        if (self.new and self.new <= mentioned) or (self.scope and self.scope.isdisjoint(mentioned)):
            return False
        lines = [line for line in sentences.split_lines(folded) if self._is_named(line)]
        return bool(lines) and not any(_KNOWS_ALREADY.search(line) for line in lines)

    def _is_named(self, line: str) -> bool:
        if len(self.old) == 1 and stem(self.old[0]) in _EVERYDAY:
            name = re.escape(self.old[0])
            return bool(re.search(rf"`{name}\b|\bimport {name}\b|\b{name}(?:\.\w| library| package)", line))
        wanted = [_spelling(word) for word in self.old]
        found = [_spelling(word) for word in prose.words(line)]
        return any(
            all(
                word == name or word.startswith(f"{name}.")
                for name, word in zip(wanted, found[at:], strict=False)
            )
            for at in range(len(found) - len(wanted) + 1)
        )


def _spelling(word: str) -> str:
    # Not its stem, by which Flask would be flasks and Travis travi.
    return {"postgresql": "postgres", "mongodb": "mongo", "node.js": "node"}.get(
        word, word.removesuffix(".js")
    )


def read_replacement(subject: str) -> Replacement | None:
    text = prose.fold(subject[:300]).strip().rstrip(".")
    if prefix := _PREFIX.match(text):
        if prefix["kind"] in _NOT_CODE:
            return None
        text = text[prefix.end() :]
    text = _ASIDE.sub("", text)
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not found:
        return None
    parts = {name: value or "" for name, value in found.groupdict().items()}
    old_text, *old_scope = _SCOPE.split(parts["old"].replace("support for ", ""))
    new_text, *new_scope = _SCOPE.split(parts.get("new", ""))
    old = [word for word in prose.words(old_text) if word not in _FILLER]
    scope = [
        word
        for word in prose.words(" ".join([parts.get("scope", ""), *old_scope, *new_scope]))
        if word not in _FILLER
    ]
    if old and old[0][0].isdigit():
        # "Upgrade Django from 4.2 to 5.2" drops Django 4.2.
        old, scope = scope[-1:] + old, []
    if not 0 < len(old) <= 4 or old[0][0].isdigit() or not _TIDYING.isdisjoint(map(stem, old)):
        return None
    new = things_in([word for word in prose.words(new_text) if word not in _FILLER]) - things_in(old)
    return Replacement(
        tuple(old), new, things_in(scope) - _EVERYDAY - stems("project repository codebase application")
    )
