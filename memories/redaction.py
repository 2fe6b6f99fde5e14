"""Masks secrets in text. The hook path uses it, so it imports the standard library only.

Every pattern is bounded, or possessive and anchored at the start of a word, to keep the time linear.
"""

import re
from collections import namedtuple
from functools import cache, partial

MASK = "[REDACTED]"
_PASSES = 4


# Not `typing.NamedTuple`: importing `typing` would cost a hook several milliseconds.
Redacted = namedtuple("Redacted", ["text", "kinds"])
# A match holds one of the lower-case `hints`, so clean text compiles nothing. The secret is the last group of
# `pattern` that took part, and `applies` tells it from a placeholder.
_Rule = namedtuple("_Rule", ["kind", "hints", "pattern", "applies"])

_compiled = cache(partial(re.compile, flags=re.ASCII))

_PLACEHOLDER = (
    r"(?i)\$[a-z_]+$|\$[A-Z_][A-Z_]+\d?\b|\$\d$|\$?[{(<]|#\{|%[(s]|%\w+%|\[|\*+$|•+$|x+$|\.\.\.|…"
    r"|(?:your|example|dummy|placeholder|redacted)[-_ a-z]{0,60}$"
)
# Code that names a secret kept elsewhere: a call, an attribute, a variable, a path, a vault's address.
_REFERENCE = r"[A-Za-z_][\w.:]*[(\[<]|[A-Za-z_]+(?:\.[A-Za-z_]+)+!?$|[a-z]+://|(?:~|\.{0,2})/[a-z_.-]+(?:/|$)"
_VARIABLE = r"[A-Z]+(?:_[A-Z]+)+$|(?i:[a-z_-]*[_-](?:password|secret|token|key)|password|secret|token)$"
_NOT_A_VALUE = (
    r"(?i)(?:none|null|nil|undefined|true|false|yes|no|on|off|str|string|bytes|bool|boolean|int|text|any"
    r"|secretstr|required|optional|unset|empty|blank|hidden|masked|missing|unknown|unchanged|expired"
    r"|invalid|incorrect|rotated|reset|changed|same|disabled|enabled|inherit|write|read|tbd|todo|n/a)$"
)


def _secret(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]


def _is_placeholder(value: str) -> bool:
    return bool(_compiled(_PLACEHOLDER).match(value))


def _is_literal(match: re.Match[str]) -> bool:
    value = _secret(match)
    return not (_is_placeholder(value) or _compiled(_VARIABLE).match(value))


def _looks_random(value: str) -> bool:
    if len(value) < 8 or " " in value:
        return False
    return (any(map(str.isdigit, value)) and any(map(str.isalpha, value))) or (
        len(value) >= 20 and sum(map(str.isupper, value)) > 5
    )


def _is_random(match: re.Match[str]) -> bool:
    return _is_literal(match) and _looks_random(_secret(match))


def _is_key(match: re.Match[str]) -> bool:
    """False for a prefix followed by filler, as documentation writes it."""
    return not _compiled(r"(?i)[-_](?:x{12,}|your[-_a-z]{1,60})$").search(match[0][-80:])


def _is_key_block(match: re.Match[str]) -> bool:
    return bool(_compiled(r"[A-Za-z0-9+/]{16}|^\s*[A-Za-z0-9+/=]{4,}\s*$").search(match[0].split("-----")[2]))


def _is_url_password(match: re.Match[str]) -> bool:
    value = _secret(match)
    is_port = _compiled(r"\d+[?#,]").match(value)
    return not (is_port or _is_placeholder(value) or value.lower() in ("password", "pass"))


def _is_assigned_secret(match: re.Match[str]) -> bool:
    value, key = _secret(match), match["key"].lower()
    if len(value) < 3 or _is_placeholder(value) or _compiled(_NOT_A_VALUE).match(value):
        return False
    if _compiled(_VARIABLE).match(value) or _compiled(_REFERENCE).match(value):
        return False
    if key.endswith(("token", "key")) and not key.startswith("secret"):
        return _looks_random(value)  # These words also name counts, lexer symbols and cache keys.
    if match["bare"] is None or match["sign"] == "=" or _looks_random(value):
        return True
    # After a colon or a spaced sign, a word that more words follow is prose: "password: ask the admin".
    goes_on = _compiled(r"[,;]?[ \t]+[^\s#]|[,)]").match(match.string, match.end())
    return not goes_on or (any(map(str.isdigit, value)) and len(value) > 3)


def _key(kind: str, hints: str, pattern: str) -> _Rule:
    return _Rule(kind, tuple(hints.split()), rf"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:{pattern})", _is_key)


def _assignment(kind: str, hints: str, keys: str) -> _Rule:
    pattern = (
        rf"(?i)(?P<key>{keys})(?:\\?[\"']|\*\*|`)?"
        r"(?P<sign>[ \t]{0,8}(?::=|=>|:(?!:)|=(?!=))(?:\*\*(?= ))?[ \t]{0,8})"
        r"""(?:\\"([^"\\\n]{1,512}+)\\"|"((?:[^"\\\n]|\\.){1,512}+)"|'([^'\n]{1,512}+)'|`([^`\s]{1,512}+)`"""
        # A bare value ends before the next parameter of a query, and before a sentence's punctuation.
        r"""|(?P<bare>(?:(?![&;,]\w{1,30}=|\\[nr"]|[.,;:)}\]]{1,4}(?:\s|$))[^\s"'`])++))"""
    )
    return _Rule(kind, tuple(hints.split()), pattern, _is_assigned_secret)


_BEGIN = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_SHAPES = (
    _Rule(
        "private key",
        ("private key",),
        _BEGIN + r"(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----",
        _is_key_block,
    ),
    _Rule(  # A block that was cut off before its last line.
        "private key",
        ("private key",),
        _BEGIN + r"(?:(?:[\s>]|\\[nr])*+(?:(?:Proc-Type|DEK-Info): \S++|[A-Za-z0-9+/=]{16,}+))++",
        _is_key_block,
    ),
    _key("AWS key", "akia asia abia acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _key("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}+"),
    _key("GitHub token", "github_pat_", r"github_pat_\w{30,}+"),
    _key("GitLab token", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}+"),
    _key("Slack token", "xox xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{9,}+"),
    _key("Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+"),
    _key("Google key", "aiza gocspx- ya29.", r"AIza[\w-]{35,}+|(?:GOCSPX-|ya29\.)[\w-]{24,}+"),
    _key("API key", "sk-", r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}+|[A-Za-z0-9]{20}[\w-]*+)"),
    _key("API key", "hf_ npm_ gsk_ xai-", r"(?:hf_|npm_|gsk_|xai-)[A-Za-z0-9]{30,}+"),
    _key("API key", "_v1_ shpat_ lin_api_", r"(?:do[opr]_v1_|shpat_|lin_api_)[A-Za-z0-9]{30,}+"),
    _key("API key", "pypi-age dckr_pat_ hvs.", r"(?:pypi-AgE|dckr_pat_|hvs\.)[\w-]{24,}+"),
    _key("API key", "sg.", r"SG\.[\w-]{20,24}\.[\w-]{40,}+"),
    _key("private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+"),
    _key("Hippocampus token", "hippo_", r"hippo_[\w-]{40,}+"),
    _key("JWT", "eyj", r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{3,}+\.[\w-]*+"),
    _Rule(
        "webhook",
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}+)",
        _is_literal,
    ),
    _Rule(
        "password",
        ("://",),
        r"""://[^\s:/"'\[]{0,128}+:([^\s/"'`]{1,256})@(?=[\w\[$<{/])""",
        _is_url_password,
    ),
    _Rule(
        "password",
        ("curl ",),
        r"""\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"'`]++)""",
        _is_url_password,
    ),
    _Rule("password", ("--password ",), r"""--password ["']?([^\s"'`]++)""", _is_random),
    _Rule("bearer token", ("bearer ",), r"(?i)\bbearer {1,4}([\w~+/=-]++(?:\.[\w~+/=-]++)*+)", _is_random),
    _Rule(
        "authorization header",
        ("authorization",),
        r"""(?i)authorization["']?[:=] {0,4}["']?(?:basic|token|bearer) ([\w.~+/=-]{12,}+)""",
        _is_literal,
    ),
)
_RULES = (
    *_SHAPES,
    _assignment("password", "passw passphrase pwd _pass senha", r"pass(?:word|wd|phrase)|pwd|_pass|senha"),
    _assignment("secret", "secret", r"secret(?:[_ -]?access)?(?:[_ -]?key(?:_base)?)?"),
    _assignment("token", "token", r"token"),
    _assignment("API key", "key", r"(?:api|access|account|private|signing|encryption|license)[_ -]?key"),
)
_HINTS = tuple(hint for rule in _RULES for hint in rule.hints)


def redact(text: str) -> Redacted:
    """The text with each secret replaced by `MASK`, and the kinds of secret that were found."""
    if not any(map(text.lower().__contains__, _HINTS)):
        return Redacted(text, ())
    kinds: dict[str, None] = {}

    def replace(rule: _Rule, match: re.Match[str]) -> str:
        if not rule.applies(match):
            return match[0]
        kinds[rule.kind] = None
        start, end = match.span(match.lastindex or 0)
        return text[match.start() : start] + MASK + text[end : match.end()]

    # A mask can uncover the start of a secret that was glued to the one before it.
    for _ in range(_PASSES):
        before, lowered = text, text.lower()
        for rule in _RULES if ":" in text or "=" in text else _SHAPES:
            if any(map(lowered.__contains__, rule.hints)):
                text = _compiled(rule.pattern).sub(partial(replace, rule), text)
        if text == before:
            break
    return Redacted(text, tuple(kinds))


def mask(text: str) -> str:
    return redact(text).text
