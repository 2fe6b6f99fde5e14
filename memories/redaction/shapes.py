"""Secrets with a shape of their own: vendors' keys, private keys, webhooks and authorization headers."""

import re
from collections import namedtuple

from memories.redaction.values import compiled, is_literal, is_passwordlike

# A match holds one of the lower-case `hints`. The secret is the last group of `pattern` that took part, and
# `applies` tells it from a placeholder.
_Rule = namedtuple("_Rule", ["kind", "hints", "pattern", "applies"])


def _is_literal(match: re.Match[str]) -> bool:
    return is_literal(match[1])


def _is_random(match: re.Match[str]) -> bool:
    return len(match[1]) >= 8 and is_passwordlike(match[1])


def _is_key(match: re.Match[str]) -> bool:
    """False for a prefix followed by filler, as documentation writes it."""
    return not compiled(r"(?i)[-_](?:x{12,}|your[-_a-z]{1,60})$").search(match[0][-80:])


def _is_key_block(match: re.Match[str]) -> bool:
    return bool(compiled(r"[A-Za-z0-9+/]{16}|^\s*[A-Za-z0-9+/=]{4,}\s*$").search(match[0].split("-----")[2]))


def _key(kind: str, hints: str, pattern: str) -> _Rule:
    return _Rule(kind, tuple(hints.split()), rf"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:{pattern})", _is_key)


_BEGIN = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_RULES = (
    _Rule(
        "private key",
        ("private key",),
        _BEGIN + r"(?>(?:[^-]|-(?!----))*)-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----",
        _is_key_block,
    ),
    _Rule(  # A block that was cut off before its last line.
        "private key",
        ("private key",),
        _BEGIN + r"(?>(?:(?>(?:[\s>]|\\[nr])*)(?:(?:Proc-Type|DEK-Info): \S++|[A-Za-z0-9+/=]{16,}+))+)",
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
    _Rule("bearer token", ("bearer ",), r"(?i)\bbearer {1,4}([\w~+/=-]++(?>(?:\.[\w~+/=-]++)*))", _is_random),
    _Rule(
        "authorization header",
        ("authorization",),
        r"""(?i)authorization["']?[:=] {0,4}["']?(?:basic|token|bearer) ([\w.~+/=-]{12,}+)""",
        _is_literal,
    ),
)
HINTS = tuple(hint for rule in _RULES for hint in rule.hints)


def find(text: str) -> list[tuple[int, int, str]]:
    lowered = text.lower()
    found = [
        (*match.span(match.lastindex or 0), rule.kind)
        for rule in _RULES
        if any(map(lowered.__contains__, rule.hints))
        for match in compiled(rule.pattern).finditer(text)
        if rule.applies(match)
    ]
    # Of two that start together, the longer wins, and then the rule that is listed first.
    return sorted(found, key=lambda one: (one[0], -one[1]))
