"""The values that a sentence can give: amounts, versions, times, hosts and choices."""

import re
from typing import NamedTuple

from memories.text.prose import has_digit
from memories.text.stopwords import vocabulary

AMOUNTS = vocabulary("number duration size percent clock")
# Put before a command in backticks, which then passes as one word: `make check` is `literal_make_check`.
LITERAL = "literal_"


def _table(entries: dict[str, float]) -> dict[str, float]:
    return {word: value for words, value in entries.items() for word in words.split()}


_DAY = 86_400
_UNITS = {
    "duration": _table(
        {
            "ms millisecond milliseconds milissegundos": 0.001,
            "s sec secs second seconds segundo segundos": 1,
            "m min mins minute minutes minuto minutos": 60,
            "h hr hrs hour hours hora horas": 3_600,
            "d day days dia dias": _DAY,
            "week weeks semana semanas": 7 * _DAY,
            "month months mes meses": 30 * _DAY,
            "year years ano anos": 365 * _DAY,
        }
    ),
    "size": _table(
        {
            "bytes": 1,
            "kb kib ki kilobytes": 2**10,
            "mb mib mi megabytes": 2**20,
            "gb gib gi g gigabytes": 2**30,
            "tb tib ti terabytes": 2**40,
        }
    ),
    "percent": _table({"% percent": 1}),
    "number": _table({"k": 1_000, "x": 1}),
}
_COUNTS = _table(
    {
        "zero": 0, "one once": 1, "two twice dois duas": 2, "three tres": 3, "four quatro": 4,
        "five cinco": 5, "six seis": 6, "seven sete": 7, "eight oito": 8, "nine nove": 9, "ten dez": 10,
        "twelve doze": 12, "fifteen quinze": 15, "twenty vinte": 20, "thirty trinta": 30, "sixty": 60,
    }
)  # fmt: skip
_PERIODS = _table(
    {"hourly": 3_600, "daily nightly diariamente": _DAY, "weekly semanalmente": 7 * _DAY}
    | {"monthly mensalmente": 30 * _DAY, "quarterly": 90 * _DAY, "yearly annually": 365 * _DAY}
)
# Things of which a project picks one. `/` joins the spellings of one choice.
_ALTERNATIVES = {
    "weekday": "monday/mondays/segunda tuesday/tuesdays/terca wednesday/wednesdays/quarta "
    "thursday/thursdays/quinta friday/fridays/sexta saturday/saturdays/sabado sunday/sundays/domingo",
    "database": "postgres/postgresql mysql mariadb sqlite mongodb/mongo oracle dynamodb cassandra",
    "cache": "redis memcached valkey",
    "broker": "kafka rabbitmq sqs nats",
    "installer": "npm pnpm yarn bun",
    "python installer": "pip poetry uv pipenv conda",
    "builder": "maven gradle bazel",
    "bundler": "webpack vite esbuild rollup parcel",
    "tester": "jest vitest mocha",
    "python tester": "pytest unittest",
    "browser driver": "playwright cypress selenium",
    "formatter": "black ruff yapf",
    "ci": "jenkins circleci buildkite travis teamcity",
    "forge": "github gitlab bitbucket",
    "cloud": "aws gcp azure heroku hetzner digitalocean",
    "proxy": "nginx apache caddy traefik haproxy",
    "framework": "react vue angular svelte",
    "system": "ubuntu debian alpine centos fedora",
    "provisioner": "terraform pulumi cloudformation",
    "tracker": "jira linear trello asana",
    "trunk": "main master trunk develop",
    "indent": "tabs spaces",
    "case": "snake_case camelcase pascalcase kebab-case",
}
_CHOICES = {
    spelling: (kind, choice.partition("/")[0])
    for kind, choices in _ALTERNATIVES.items()
    for choice in choices.split()
    for spelling in choice.split("/")
}
_AMOUNT = re.compile(r"(\d{1,15}(?:\.\d{1,6})?)([a-z%]*)")
_CLOCK = re.compile(r"(\d\d?)(?:[:h](\d\d))?(?::00)?(am|pm)?")
_VERSION = re.compile(r"v?(\d+(?:\.\d+){0,2})(?:\.x)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d\S*|\d\d?/\d\d?/\d{2,4}")
_DOMAIN = re.compile(
    r"[\w-]+(?:\.[\w-]+){2,}|[\w.-]+\.(?:com|org|net|io|dev|internal|local|lan|corp)|localhost"
)


class Value(NamedTuple):
    kind: str
    # Equal for the spellings of one value.
    key: str | float
    written: str

    def agrees_with(self, other: "Value") -> bool:
        if isinstance(self.key, float) and isinstance(other.key, float):
            # A gigabyte is 1,000 or 1,024 megabytes, and a year is 12 months.
            slack = 0.03 if self.kind == "size" or min(self.key, other.key) > 300 * _DAY else 1e-9
            return abs(self.key - other.key) <= slack * max(self.key, other.key)
        # 3.12 covers 3.12.4, and node-07 is node-07.example.com.
        shorter, longer = sorted((str(self.key).rstrip("/"), str(other.key).rstrip("/")), key=len)
        return longer == shorter or longer.startswith((f"{shorter}.", f"{shorter}:"))


def read_value(word: str, following: str) -> tuple[Value | None, int]:
    """The value that starts at a lower-case word, and how many words it takes."""
    if word in _CHOICES:
        # In "Postgres 16" the value is the version.
        return (None if _VERSION.fullmatch(following) else Value(*_CHOICES[word], word)), 1
    if word in _PERIODS:
        return Value("period", float(_PERIODS[word]), word), 1
    if word in ("a", "an", "um", "uma") and following in _UNITS["duration"]:
        word = "1"
    digits = f"{_COUNTS[word]}" if word in _COUNTS else word.replace(",", "")
    if digits[0].isdigit() and (found := _clock(digits, following) or _amount(digits, following)):
        return found
    if version := _VERSION.fullmatch(digits):
        return Value("number", version[1], word), 1
    kind = _kind_of_name(word)
    return (Value(kind, re.sub("^https?://", "", word), word) if kind else None), 1


def _clock(word: str, following: str) -> tuple[Value, int] | None:
    clock = _CLOCK.fullmatch(word)
    apart = following in ("am", "pm")
    if not clock or not (clock[2] or clock[3] or apart):
        return None
    half = clock[3] or (following if apart else "")
    hour = int(clock[1]) % 12 + 12 * (half == "pm") if half else int(clock[1])
    written = f"{word} {following}" if apart else word
    return Value("clock", f"{hour}h{clock[2] or '00'}", written), 1 + apart


def _amount(word: str, following: str) -> tuple[Value, int] | None:
    amount = _AMOUNT.fullmatch(word.replace("-", ""))
    if not amount or word.count("-") > bool(amount[2]):
        return None
    unit = amount[2] or following
    for kind, units in _UNITS.items():
        if unit in units:
            size = float(amount[1]) * units[unit]
            written = word if amount[2] else f"{word} {unit}"
            return Value(kind, f"{size:.0f}" if kind == "number" else size, written), 1 if amount[2] else 2
    return None


def _kind_of_name(word: str) -> str:
    if word.isalpha() and word != "localhost":
        return ""
    if _DATE.fullmatch(word):
        return "date"
    if word.startswith(LITERAL):
        return "name"
    if word.startswith(("/", "~/", "./")) or ("/" in word and "://" not in word and "." in word):
        return "path"
    return "host" if "://" in word or _DOMAIN.fullmatch(word) or has_digit(word) else ""
