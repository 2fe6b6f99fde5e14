"""Secrets that only their place gives away: in an address or a cookie, or after a well-known program's flag."""

from collections.abc import Iterator

from memories.redaction.extent import span, value_at
from memories.redaction.values import compiled, is_literal, is_placeholder, is_random

_USER = r"""["']?[\w.@\\-]{1,64}"""
# Programs, and what comes just before the password among their arguments.
_FLAGS = {
    "mysql|mariadb|7z": r"-p(?=\S)",
    "sshpass": r"(?<=sshpass )-p ?",
    "mongo|login": r"-p (?!\d+:\d)",
    "redis-cli|valkey-cli": "-a ",
    "sqlcmd|bcp|zip|mosquitto_|ipmitool": "-P ",
    "ldap": "-w ",
    "curl": rf"(?:-u ?|--user[ =]){_USER}:",
    "smbclient": rf"-U {_USER}%",
    "openssl": r"""(?:-k |["']?pass:)""",
    "gh secret set": r"(?<=secret set )(?![a-z]+ )(?:[^\s|&;]{1,80} (?:\\\n {0,16})?){0,8}?(?:-b |--body[ =])",
    "htpasswd": r"-\w{0,4}b\w{0,4} (?:[^\s-]\S{0,80} ){1,2}(?=\S)",
}
HINTS = ("://", "@tcp(", "--password-stdin", "cookie", *"|".join(_FLAGS).split("|"))

# A host, perhaps its port, and then a path or the end of the address.
_HOST = (
    r"@(?:[a-z\d][a-z\d_.-]++|\[[\da-f:]++\]|\$\{?\w++\}?|<[\w-]++>|(?=/[a-z]{4}))(?::(?:\d++|\$[\w{}]++))?"
    r"""(?:[/?]|[,;.)"'`\\]*(?:\s|$)|["'],)"""
)


def _is_password(value: str) -> bool:
    return is_literal(value) and value.lower() not in ("pass", "pwd", "passwd")


def _in_addresses(text: str) -> Iterator[tuple[int, int]]:
    for match in compiled(r"https?://([\w-]{20,256}+)@").finditer(text) if "@" in text else ():
        if is_random(match[1]):
            yield match.span(1)
    for match in compiled(r"""://(?P<user>[^\s:/"'\[]{0,128}+):(?=(\S{1,256}))""").finditer(text):
        rest = compiled(r"[a-z]{2}://").split(match[2])[0]
        # The password may hold an `@` itself, and so may the path.
        host = compiled(_HOST).search(rest)
        end = host.start() if host else rest.rfind("@")
        password = rest[: max(end, 0)]
        is_port = compiled(r"\d{2,5}[/?#,\"')]|[$<{]*\w*(?i:port)[>}]*/").match(password)
        is_image_digest = rest.startswith(("@sha256:", "@sha512:"), end)
        # In `ssh://git@host:team/repo@v1`, the colon follows a host.
        odd_signs = "\"'`/" if "." in match["user"] else "\"'`"
        is_plain = set(password).isdisjoint(odd_signs) and not is_placeholder(password) and password != "pass"
        if password and not (is_port or is_image_digest) and (is_plain or is_random(password)):
            yield match.start(2), match.start(2) + end
    if "@tcp(" in text:  # Go's MySQL driver takes an address without a scheme.
        for match in compiled(r"""(?<![^\s"'`=])\w{1,64}+:(?!//)(\S{1,128}?)@tcp\(""").finditer(text):
            if _is_password(match[1]):
                yield match.span(1)


def _after_flags(text: str) -> Iterator[tuple[int, int]]:
    for programs, flag in _FLAGS.items():
        if not any(program in text for program in programs.split("|")):
            continue
        # Up to the end of the command, which a backslash continues on the next line.
        arguments = r"(?:(?! [|&;])[^\n]|(?<=\\)\n){0,200}?"
        for match in compiled(
            rf"(?<![\w-])(?:un)?(?:{programs})[a-z]{{0,8}}+(?= ){arguments}(?<= ){flag}"
        ).finditer(text):
            value = value_at(text, match.end())
            if _is_password(value.text) and not compiled(r"-[a-z-]+(?:=|$)|\d{2,5}(?::\d+)?$").match(
                value.text
            ):
                yield span(text, value)
    if "--password-stdin" in text:
        for match in compiled(r"\becho (?:-n )?(?=\S{1,256} ?\| ?\w[^\n]{0,200}--password-stdin)").finditer(
            text
        ):
            if _is_password((value := value_at(text, match.end())).text):
                yield span(text, value)


def _in_cookies(text: str) -> Iterator[tuple[int, int]]:
    """A header also holds settings such as `theme=dark`, so only a long random value is masked."""
    name, value = r"[\w.-]{1,64}+", r"""[^\s;,"'`\\]*+"""
    for header in compiled(
        rf"""(?i:cookie)(?:\\?["'])?[: ] ?\\?["']?((?>(?:{name}={value}(?:; ?)?)+))"""
    ).finditer(text):
        for pair in compiled(rf"({name})=({value})").finditer(text, *header.span(1)):
            if pair[1].lower() not in ("domain", "path", "expires") and is_random(pair[2], 16):
                yield pair.span(2)


def find(text: str) -> Iterator[tuple[int, int, str]]:
    found = [(*place, "password") for place in (*_in_addresses(text), *_after_flags(text))]
    if "cookie" in text.lower():
        found += [(*place, "cookie") for place in _in_cookies(text)]
    yield from sorted(found)
