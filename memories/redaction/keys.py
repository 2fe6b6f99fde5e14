"""Secrets that a key announces: in settings, markup, SQL, source code and prose.

The key says how likely a secret is, the words between say how surely a value follows, and the value decides.
"""

import re
from collections import namedtuple
from collections.abc import Iterator
from itertools import islice

from memories.redaction import values
from memories.redaction.extent import Value, bare_at, span, value_at
from memories.redaction.values import compiled, is_passwordlike, is_random

HINTS = (
    "pass",
    "pw",
    "senha",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    "sig",
    "salt",
    "identified ",
    "密码",
    "пароль",
)

# `sure` keys hold nothing but secrets, so even a word is masked. The others also name counts, lexer symbols,
# cache keys and the like: their value must be random, and `shortest` characters long.
_Key = namedtuple("_Key", ["name", "kind", "sure", "shortest", "before"])

_NAME_CHARS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
# A short word counts where it starts a word, as in `DB_PASS` and not `bypass`, or after one of these.
_SHORT_WORDS = ("pass", "pw", "auth", "sig", "salt")
_GLUED_TO_PASS = ("store", "-store", "key", "-key", "require", "db", "ssh", "master")

_KEY_WORD = (
    r"(?i)(?=[pstkcai密Пп][awueiordа码])"  # The first two letters of each word below: three times as fast.
    r"(?P<word>pass(?:word|wort|wd|phrase|code)?|pwd?|senha|密码|[Пп]ароль|secret|token|key|credentials?|auth|sig(?:nature)?|salt"
    r"|identified(?: with \w{1,30})? by)(?P<rest>[\w-]{0,40}+)"
)
# In `token_url` and `passwordHash` the last word says what the value is.
_ABOUT_A_SECRET = (
    r"(?i).*(?:id|name|file|path|dir|url|uri|ref|arn|hash|sha\d*|digest|fingerprint|type|prefix|pattern|regexp?|format"
    r"|version|stdin|env|var|field|header|algorithm|method|endpoint|pub|user|label|at)s?$"
)
_SECRET_KEYS = (
    r"(?i).*(?:api|access|account|private|signing|encryption|license|master|app|auth|shared|admin)[_ -]?$"
)
_PUBLIC_KEYS = (
    r"(?i).*(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|host|object|row|routing|dedup"
    r"|origin|project|gpg|recv|site|page|next|continuation)[_ -]?$"
)

_CLOSED = r"""(?:\\?["'`]|\*\*)?[\])]?"""
_TYPE = r"(?: ?: ?[&A-Za-z][\w.\[\]<>|?' ]{0,30}?| (?:string|text|varchar\(\d+\))|\[\d*\])"
_ASSIGNED = (
    # `name: DB_PASSWORD`, then `value: …`, in YAML, JSON or XML.
    rf"""(?i){_CLOSED}(?:,?\s{{0,40}}\\?["']?value\\?["']?[ \t]?[:=][ \t]{{0,8}}"""
    rf"|{_TYPE}[ \t]{{1,8}}=[ \t]{{1,8}}"
    r"|: [|>][-+]?\r?\n[ \t]{1,40}"
    r"|(?P<sign>[ \t]{0,24}(?::=|\?=|=>|:-(?=[^\s}]{1,200}\})|:(?!:)|：|=(?!=[ =]))(?:\*\*(?= ))?[ \t]{0,24}))"
)
_ELEMENT = (
    r"""(?i)(?:["']|(?: [\w:]{1,20}="[^"<>\n]{0,40}"){1,3})?>|</(?:name|key)>\s{0,40}<(?:value|string)>"""
)
_CONTENT = r"\s{0,40}(?:<!\[CDATA\[(\S{1,512}?)\]\]>|(\S[^\n]{0,511}?))\s{0,40}</[A-Za-z][\w:.-]{2,60}>"
_SAID = (
    r"(?i)(?:\*\*|[`\"'])?(?: (?:for|of|on|to|in|at)(?: [^\s:]{1,40}){1,4}?)??"
    r"(?::| (?:is|was|é|es|ist|est|to|as|of)(?: (?:now|still|just|set to|changed to|reset to))?:?| [-–—|→]|)"
    r"[ \t]{1,24}(?:\*\*(?=\S+\*\*))?"
)
_WORDS_TRIED = 6
# A literal further along in a call or a statement: `getenv("DB_PASSWORD", "…")`, `PASSWORD FOR app = '…'`.
_LITERAL_AHEAD = r"""(?:[(,=]|\|\||\?\?|\bor)[ \t]{0,4}(?=[bN]?\\?["'])"""


def _read_key(text: str, match: re.Match[str]) -> _Key | None:
    word, rest = match["word"].lower(), match["rest"]
    before = text[max(match.start() - 40, 0) : match.start()]
    head = before[len(before.rstrip(_NAME_CHARS)) :]
    starts_word = not head[-1:].isalpha() or (head[-1].islower() and match[0][0].isupper())
    is_short = word in _SHORT_WORDS
    is_glued = is_short and not starts_word and head.lower() not in _GLUED_TO_PASS
    # `API_KEYS` and `secreto` may hold one, and `tokenizer` and `keyboard` do not.
    is_inflected = len(rest) == 1 and not is_short
    if is_glued or (rest[:1].islower() and not is_inflected):
        return None
    if rest and (
        compiled(_ABOUT_A_SECRET).match(rest)
        or (match[0][:2].isupper() and rest[0].isalpha() and not is_inflected)
    ):
        return None
    name, before = head + match[0], before[: len(before) - len(head)]
    return _classified(name, word, rest, head, before)


def _classified(name: str, word: str, rest: str, head: str, before: str) -> _Key | None:
    """`name` is `head`, the telling `word`, and `rest`: `DB_`, `password` and `_PROD`."""
    is_last = not rest or rest.isdigit()
    if word.startswith(("pass", "pw", "senha", "identified")) or not word.isascii():
        # Alone, `pass` is mostly a verb or a test's result, and `/etc/passwd` is a file.
        is_unsure = (word in _SHORT_WORDS and not head) or (before.endswith("/") and word == "passwd")
        return _Key(name, "password", is_last and not is_unsure, 10 if is_unsure else 8, before)
    if compiled(r":\d{12}:$").search(before):  # An ARN: `…:123456789012:secret:db-AbCdEf`.
        return None
    is_secret_key = word == "key" and compiled(r"(?i).*secret[_ -]?(?:access[_ -]?)?$").match(before + head)
    if word == "secret" or is_secret_key:
        return _Key(name, "secret", is_last or rest.lower() == "_base", 16 if rest == "s" else 8, before)
    if compiled(_PUBLIC_KEYS).match((before + head).rpartition("\n")[2]):
        return None
    if word == "token":
        return _Key(name, "token", False, 8 if is_last else 16, before)
    if word == "key":
        is_named = compiled(_SECRET_KEYS).match((before + head).rpartition("\n")[2])
        return _Key(name, "API key", False, 8 if is_named and is_last else 16, before)
    return _Key(name, "secret", False, 16, before) if is_last else None


def _is_generated(key: _Key, value: str) -> bool:
    is_address = compiled(r"[a-z]+://|(?:~|\.{0,2})/[a-z_.-]{3,}/|[a-z]{3,}/[a-z_.-]{3,}[/.]").match(value)
    # A bare `key` is as often a row's or a cache's, and those are hashes and UUIDs.
    is_lookup = (
        key.name in ("key", "Key", "keys", "Keys")
        and key.shortest >= 16
        and compiled(r"[\da-f-]+$").match(value)
    )
    return is_random(value, key.shortest) and not (is_address or is_lookup)


def _names_a_stored_secret(key: _Key, word: str) -> bool:
    """As Kubernetes and Helm do: `existingSecret: postgres-auth`."""
    is_reference = compiled(r"(?:existing\w*|\w*(?:[Pp]ull|tls))Secret$").match(key.name)
    is_dashed = compiled(r"[a-z]+(?:-[a-z]+\d?)+$").match(word)
    return bool(
        is_reference or (is_dashed and compiled(r"secret$|(?!client)[a-z]\w*Secret$").match(key.name))
    )


def _is_chosen_password(text: str, key: _Key, sign: str, value: Value) -> bool:
    """Whether a value that is not random, after a sure key, is what someone chose rather than prose or code."""
    word, following = value.text, text[value.end : value.end + 20] if value.end else ""
    if word.isdigit():
        return len(word) >= 6 or (len(word) >= 4 and not key.name.lower().endswith("pass"))
    if sign != "=" and _names_a_stored_secret(key, word):
        return False
    if value.quote:
        # In `"Password: " + name`, what looks like an opening quote closes a string.
        is_code = word != word.strip() or word[0] in ",;)+"
        is_message = " " in word and compiled(r"(?i)passw|secret|%[(s]|\{\w*\}|[.:?]$").search(word)
        return not (is_code or is_message)
    if sign == "=":
        is_argument = key.name.islower() and word.isidentifier() and compiled(r"\)|, \w+=").match(following)
        return not is_argument or is_passwordlike(word)
    # `NOPASSWD:ALL` and `secret:read` are no settings, and a word that more words follow is prose or code.
    goes_on = compiled(r"[,;.]?[ \t]+[^\s#]|[,;)]").match(following)
    return is_passwordlike(word) or not (
        goes_on or sign == ":" or not word[0].isalnum() or not word.isascii()
    )


def _is_set_to_secret(text: str, key: _Key, sign: str, value: Value) -> bool:
    word = value.text
    if not key.sure and _is_term(word) and len(word) < 12:  # `PASSWORD_HASHER=argon2id`
        return False
    if is_random(word):
        is_pattern = not key.sure and value.quote and text[value.start - 2] == "r"
        return _is_generated(key, word) and not is_pattern
    if not values.is_literal(word):
        return False
    if key.sure:
        return _is_chosen_password(text, key, sign, value)
    return key.shortest == 8 and len(word) >= 8 and is_passwordlike(word) and not word[0].isupper()


def _in_element(text: str, key: _Key, at: int) -> Value | None:
    if not (tag := compiled(_ELEMENT).match(text, at)) or compiled(r"(?:</|\?P<)[\w:.]*$").search(key.before):
        return None
    if content := compiled(_CONTENT).match(text, tag.end()):
        start, end = content.span(content.lastindex or 0)
        word = text[start:end]
        is_plain = key.sure and not set(word) & set("<>") and values.is_literal(word)
        is_nested = compiled(r"<[a-z][\w:-]+[ >]").match(word)
        return (
            Value(start, end, word, "") if is_plain or (_is_generated(key, word) and not is_nested) else None
        )
    unclosed = bare_at(text, tag.end())
    is_placeholder = compiled(r"[@:/&<]").match(unclosed.text)
    return (
        unclosed
        if key.before.endswith("<") and not is_placeholder and _is_generated(key, unclosed.text)
        else None
    )


def _is_said_secret(key: _Key, link: str, value: Value) -> bool:
    word = value.text
    is_adjacent = not link.strip()
    if key.kind == "password" and key.sure:
        # SQL's `PASSWORD 'swordfish'`
        if is_adjacent and value.quote in ("'", '"') and compiled(r"[^\s,;)+]\S*$").match(word):
            return values.is_literal(word)
        if not is_adjacent or key.name.startswith("--") or key.name.isupper():
            return is_passwordlike(word) and not _is_term(word)
    is_long_enough = len(word) >= 12 or (key.kind == "password" and key.sure) or key.name.startswith("--")
    return is_long_enough and _is_generated(key, word) and not _is_term(word)


def _is_term(word: str) -> bool:
    """What prose says of a secret, as in "is argon2id", "is SHA256-hashed", or names a setting: `DB_URL=…`."""
    algorithm = r"(?i:(?:sha|md|aes|rsa|[hre]s|base|argon|pbkdf|utf|oauth|ed|x)-?\d{1,5}(?:id|url)?(?:[-_/][a-z\d]+)*$)"
    return bool(
        compiled(
            rf"{algorithm}|[A-Z]{{2,}}_[A-Z_]+=|--[a-z]{{2}}[a-z-]*(?:=|$)|\[?[a-z]{{2,}}\]\(http"
        ).match(word)
    )


def _said(text: str, key: _Key, at: int) -> Value | None:
    """In prose, or after a space: "the password for staging is …", `--token …`, `IDENTIFIED BY '…'`."""
    gaps = compiled(r"[ \t]+(?:\*\*(?=\S{1,80}\*\*))?").finditer(text, at, at + 120)
    for gap in islice(gaps, _WORDS_TRIED + 2):
        if compiled(_SAID).fullmatch(text, at, gap.end()):
            link, value = text[at : gap.end()], value_at(text, gap.end())
            if link.endswith("**"):
                word = value.text.rpartition("**")[0]
                value = Value(value.start, value.start + len(word), word, "")
            # "the key for commit 9fceb02d…": only a linking word makes a value of what is further on.
            is_near = not compiled(r"(?i)\W* (?:for|of|on|to|in|at) \S").match(link)
            is_linked = is_near or compiled(r"(?i)(?::| is| was| to| now| still| [-–—→])[ \t*]+$").search(
                link
            )
            if is_linked and _is_said_secret(key, link, value):
                return value
    return None


def _further_on(text: str, key: _Key, at: int) -> Value | None:
    if key.shortest > 8:
        return None
    line = text[at : at + 80].partition("\n")[0]
    for glue in list(compiled(_LITERAL_AHEAD).finditer(line))[:3]:
        # Not across another field, as in `"token": 5, "commit": "9fceb02d…"`.
        if compiled(r"""[:{;]|\w=|[a-z]{2} [a-z]{2,} [a-z]""").search(line, 0, glue.start() + 1):
            break
        value = value_at(text, at + glue.end())
        is_field = "passw" in value.text.lower()
        is_password = key.kind == "password" and key.sure and is_passwordlike(value.text) and not is_field
        if (
            value.quote
            and (is_password or _is_generated(key._replace(shortest=12), value.text))
            and not _is_term(value.text)
        ):
            return value
    return None


def _on_next_line(text: str, key: _Key, at: int) -> Value | None:
    # Alone there, and not itself a key.
    below = compiled(
        r"\r?\n[ \t]{0,40}(?:value: )?(?![\w-]{3,60}:\s|[A-Za-z_]{3,60}=)(?=\S{8,200}[ \t]*(?:[\r\n]|$))"
    )
    if found := below.match(text, at):
        value = value_at(text, found.end())
        return value if _is_generated(key, value.text) and not value.text.startswith("#") else None
    return None


def _secret_of(text: str, key: _Key, at: int) -> Value | None:
    if value := _in_element(text, key, at):
        return value
    if not (assigned := compiled(_ASSIGNED).match(text, at)):
        return _said(text, key, at) or _further_on(text, key, at)
    value = value_at(text, assigned.end())
    if _is_set_to_secret(text, key, assigned["sign"] or ": ", value):
        return value
    if key.name == "auth" and value.text.startswith("("):  # A user and a password.
        return _further_on(text, key._replace(shortest=8), assigned.end())
    if values.is_code(value.text):
        return _further_on(text, key, assigned.end())
    return _on_next_line(text, key, assigned.end())


def _before_key(text: str, key: _Key, at: int) -> Value | None:
    """`"…" == password`, or "use … as the password"."""
    if key.shortest > 8 or not key.before.endswith(" "):
        return None
    link = compiled(r" (?:[!=]==?|(?:is|as) (?:the|your|my|our)(?: \w{1,20})?) $").search(key.before)
    if not link:
        return None
    end = at - len(link[0])
    word = (text[max(end - 100, 0) : end].split() or [""])[-1]
    value = value_at(text, end - len(word) + word.startswith("("))
    is_secret = _is_generated(key._replace(shortest=8 if key.sure else 16), value.text) and not _is_term(
        value.text
    )
    return (
        value
        if is_secret and value.end and value.end <= end and (value.quote or "=" not in link[0])
        else None
    )


def find(text: str) -> Iterator[tuple[int, int, str]]:
    at = 0
    while match := compiled(_KEY_WORD).search(text, at):
        at = match.end("word")
        if not (key := _read_key(text, match)):
            continue
        if value := _before_key(text, key, match.end() - len(key.name)):
            yield value.start, value.end, key.kind
        if value := _secret_of(text, key, match.end()):
            start, at = span(text, value)
            yield start, at, key.kind
