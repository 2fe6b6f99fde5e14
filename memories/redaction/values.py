"""Judging a value by itself: is it random, a word, or something that stands for a secret kept elsewhere?"""

import re
from functools import cache, partial

MASK = "[REDACTED]"
# Only this much of a value is judged, so that each key in a text costs a bounded time.
JUDGED_CHARS = 80

compiled = cache(partial(re.compile, flags=re.ASCII))

# Each letter, then those that often follow it. These 287 pairs of the 676 make up 96% of the words in
# Python's standard library, so a word or an identifier has few others, and random letters have many.
_FOLLOWERS = (
    "a:bcdgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstu d:adeilorstu e:abcdefgiklmnopqrstvwxy f:aefilorstu "
    "g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:e k:eils l:adefilnopstuy m:abdeimopsu n:acdefgiklnopstuv "
    "o:abcdfgiklmnoprstuvw p:adeiloprstuy q:u r:acdefgiklmnoprstuvy s:aceghiklmnoprstuy t:acdefhilmnoprstuwy "
    "u:abcdefgilmnprst v:aei w:aehinors x:ceipt y:einpst z:ei"
)
_RANDOM_FROM = 0.33

_PLACEHOLDER = (
    r"(?i)[\"'\\]*(?:\$[a-z_]+$|\$(?-i:[A-Z_]{2,})\d?\b|\$\d$|\$env:|\$?[{(<]|#\{|%[(s]|%\w+%|\[|\*+$|•+$|x+$|\.\.\.|…)"
    r"|(?:your|example|dummy|placeholder|redacted)[-_ a-z]{0,60}$|.{0,12}(?:\.\.\.|…|\*{3}|x{4})$"
)
# What is a placeholder however odd its name: ${DB_PW_2}, $K8S_JWT, {{ pw }}, <s3-key>, or our own mark.
_TEMPLATE = (
    r"\$\{[\w.]+(?::?[-?][^}]*)?\}?$|\$[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|\$?\{\{[\w.]*\}*$|<[\w-]+>$|\[(?:REDACTED|purged)"
    r"""|f["'][\w-]*\{[a-z_]{2}"""
)
_VARIABLE = (
    r"[A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+$|(?i:[a-z_-]*[_-](?:password|secret|token|key)|password|secret|token)$"
)
# A call, an attribute, a YAML tag or anchor, a path, or a vault's address.
_CODE = (
    r"[&*!]{0,2}[A-Za-z_](?:[\w.]|::|->|\?\.)*(?:[(\[<{]|!\()|[&*$]?[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]+)+!?$"
    r"|[&*!]{1,2}[A-Za-z_][A-Za-z_-]*$|[a-z]+://|arn:|(?:~|\.{0,2})/[A-Za-z_.-]+(?:/|$)|[A-Z]:\\"
)
_NOT_A_VALUE = (
    r"(?i)(?:none|null|nil|undefined|true|false|yes|no|on|off|all|str|string|bytes|bool|boolean|int|text|any"
    r"|secretstr|required|optional|unset|empty|blank|hidden|masked|missing|unknown|unchanged|expired"
    r"|invalid|incorrect|rotated|reset|changed|same|disabled|enabled|inherit|write|read|tbd|todo|n/a)$"
)


@cache
def _common_pairs() -> frozenset[str]:
    return frozenset(entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:])


def _oddness(value: str) -> float:
    """From 0 to 1: how many of its neighbouring characters would be odd in words, numbers or code."""
    odd = 0.0
    common = _common_pairs()
    for at in range(1, len(value)):
        left, right = value[at - 1], value[at]
        if left.isalpha() and right.isalpha():
            if left.islower() and right.isupper():
                starts_word = value[at + 1 : at + 3].islower() and value[max(at - 2, 0)].isalpha()
                odd += 0.3 if starts_word else 1
            elif (left + right).lower() not in common:
                odd += 1
            elif left.isupper() and right.islower() and at > 1 and value[at - 2].isupper():
                odd += 0.5
        elif left.isalnum() and right.isalnum():
            odd += left.isdigit() != right.isdigit()
        elif right not in "_-./" and left not in "_-./":
            odd += (
                0.3 if {left, right} & set("()[]{}\"':,") and not {left, right} & set("!#%^&~|+=@;\\") else 1
            )
    return odd / (len(value) - 1)


def is_random(value: str, shortest: int = 8) -> bool:
    """It reads as generated, whole or after a prefix such as `prod-`."""
    value = value[:JUDGED_CHARS]
    if len(value) < shortest or not value.isascii() or " " in value or compiled(_TEMPLATE).match(value):
        return False
    if compiled(r"(?=.*\d)(?=.*[a-fA-F])[\da-fA-F]{12,}$|[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-").match(value):
        return True
    if _is_words_in_code(value) or _is_mostly_words(value) or sum(map(str.isalnum, value)) < 3:
        return False
    longest = max(compiled(r"[-_.]").split(value), key=len)
    if len(longest) >= 10 and longest.isalnum() and _oddness(longest) >= 0.45:
        return True
    return _oddness(value) >= _RANDOM_FROM


def _is_mostly_words(value: str) -> bool:
    """Such as `safe=False` or `TestFoo2Bar`, which only their joints make odd."""
    words = [word for word in compiled(r"[A-Z][a-z]{2,}|[a-z]{4,}").findall(value) if not _oddness(word)]
    return sum(map(len, words)) >= 0.7 * len(value)


def _is_words_in_code(value: str) -> bool:
    """Such as `cfg.db.pwd` or `kv.Get(k)`: code's short names have odd pairs of letters, but tidy case."""
    name = r"(?:[A-Z]?[a-z]++(?>(?:[A-Z][a-z]++|_[a-z]++)*)(?:[A-Z]{2,4})?|[A-Z][A-Z_]++)\d{0,2}"
    path = rf"[&*$]?{name}(?:(?:\.|->|::){name})"
    argument = rf"""["']?{name}(?>(?:[.=]{name})*)["']?|\d"""
    call = rf"{path}*+[(\[](?:{argument})?(?:[)\],][.)\]]|[)\],]?$)"
    return bool(compiled(rf"{path}++$|{call}|[a-z]{{2,}}\.[a-z_]{{3,}}\(").match(value))


def is_passwordlike(value: str) -> bool:
    """No word, number or name: random, or letters mixed with digits or signs, as in `hunter2` and `Summer24!`."""
    value = value[:JUDGED_CHARS]
    if is_random(value):
        return True
    if len(value) < 6 or " " in value or not value.isascii() or is_placeholder(value) or is_code(value):
        return False
    return bool(
        compiled(r"[^-_/.]*(?:[A-Za-z]{4}[^-_/.]*\d|\w[!#%^&*~+@$?|;]+\w|\d[A-Za-z]+\d)").match(value)
    )


def is_placeholder(value: str) -> bool:
    value = value[:JUDGED_CHARS]
    fits = (compiled(pattern).match(value) for pattern in (_TEMPLATE, _PLACEHOLDER, _VARIABLE, _NOT_A_VALUE))
    return any(fits)


def is_code(value: str) -> bool:
    return bool(compiled(_CODE).match(value[:JUDGED_CHARS]))


def is_literal(value: str) -> bool:
    """For a place where only a password can stand: anything but what stands for one."""
    return is_random(value) or not (len(value) < 3 or is_placeholder(value) or is_code(value))
