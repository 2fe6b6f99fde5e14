"""How many random secrets pass the masking, shape by shape, and which lines of ordinary text it changes.

python -m benchmarks.masking [--seed N] [--each N] [--data FOLDER]... [--show]
"""

import json
import random
import string
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from memories.redaction import mask

# `§` is the secret. A password is any of `PASSWORDS`, and a `¤` any of `TOKENS`.
SHAPES = {
    "shell": [
        "DB_PASSWORD=§", "export PGPASSWORD='§'", 'SMTP_PASS="§" ./send', "RAILS_MASTER_KEY=¤", "export GH_TOKEN=¤",
        'docker run -e "MYSQL_ROOT_PASSWORD=§" mysql', "JWT_SECRET=§\nPORT=80", "ENV ADMIN_PASSWORD §",
        '$env:API_KEY = "¤"', "DB_PASSWORD_PROD=§",
    ],
    "YAML": [
        "password: §", 'db:\n  password: "§"\n  user: app', "client_secret: '§'", "  api_key: ¤  # staging",
        "- name: DB_PASSWORD\n  value: §", '- name: API_TOKEN\n  value: "¤"', "adminPassword: >-\n  §",
        "  - POSTGRES_PASSWORD=§",
    ],
    "JSON": [
        '{"password": "§"}', '{"user":"app","password":"§","port":5432}', '{"apiKey": "¤", "region": "eu"}',
        '{"name": "DB_PASSWORD", "value": "§"}', '{\n  "clientSecret": "§",\n  "id": 7\n}', '{"auth": "¤"}',
    ],
    "XML": [
        "<password>§</password>", "<server><username>ci</username><password>§</password></server>",
        '<add key="ApiKey" value="¤" />', '<property name="db.password" value="§"/>', "<secretKey>¤</secretKey>",
        '<user name="app" password="§" roles="admin"/>', "<password><![CDATA[§]]></password>",
        "<name>fs.password</name>\n<value>§</value>",
    ],
    "SQL": [
        "CREATE USER app WITH PASSWORD '§';", "alter role app with encrypted password '§' login;",
        "CREATE USER 'app'@'%' IDENTIFIED BY '§';", "CREATE LOGIN app WITH PASSWORD = N'§';",
        "ALTER USER app IDENTIFIED WITH mysql_native_password BY '§';", "SET PASSWORD FOR 'app'@'db' = '§';",
        "Server=db;User Id=sa;Password=§;Encrypt=true",
    ],
    "source code": [
        'password = "§"', 'password: str = "§"', "os.environ['API_KEY'] = '¤'", "const dbPassword = '§';",
        'apiToken := "¤"', "connect(user='app', password='§', port=5432)", "'password' => '§',",
        'source.setPassword("§");', "define('DB_PASSWORD', '§');", 'os.getenv("DB_PASSWORD", "§")',
        'let secret: &str = "§";', '#define WIFI_PASSWORD "§"',
    ],
    "command flags": [
        "mysql -u root -p§ shop", "mysqldump -h db -p'§' shop", "tool login --password § --verbose",
        "tool --password=§", "kubeadm join --token ¤", "sshpass -p '§' ssh app@host", "redis-cli -h cache -a § ping",
        "curl -u admin:§ https://host/x", "docker login -u ci -p § registry.example.com", "deploy --api-key '¤'",
    ],
    "URLs": [
        "postgres://app:§@db/x", "DATABASE_URL=mysql://root:§@10.0.0.5:3306/shop", "see redis://:§@cache:6379/0 now",
        '"amqp://app:§@mq.example.com"', "https://host/api?user=app&password=§&page=2", "https://host/x?token=¤",
        "https://ci:¤@git.example.com/shop.git",
    ],
    "prose": [
        "the password is §", "The staging password is § and it rotates monthly.",
        "The password for the admin user is `§`.",
        "Log in with password § first.", "I changed the password to §", "Our API key is ¤.", "**Password:** §",
        "The deploy token is ¤, keep it safe.", 'the secret is "§"',
    ],
}  # fmt: skip
_ALPHANUMERIC = string.ascii_letters + string.digits
# An alphabet, and the shortest and longest secret drawn from it.
TOKENS = [
    (_ALPHANUMERIC, 20, 48),
    ("0123456789abcdef", 32, 64),
    (_ALPHANUMERIC + "+/", 24, 64),
    (_ALPHANUMERIC + "-_", 24, 64),
]
PASSWORDS = [
    (_ALPHANUMERIC + string.punctuation, 20, 20),
    (_ALPHANUMERIC + string.punctuation, 12, 32),
    (_ALPHANUMERIC + "!@#$%^&*()", 12, 24),
    (_ALPHANUMERIC, 12, 24),
    (string.ascii_lowercase + string.digits, 16, 32),
    ("0123456789abcdef", 32, 32),
]
# A secret has passed if this many of its characters are left in a row.
PIECE = 6


def samples(shape: str, count: int, seed: int) -> Iterator[tuple[str, str]]:
    """Texts, each with the secret that it holds. Nothing is escaped: people paste what they have."""
    chance = random.Random(f"{seed} {shape}")
    for _ in range(count):
        template = chance.choice(SHAPES[shape])
        alphabet, shortest, longest = chance.choice(TOKENS if "¤" in template else PASSWORDS)
        secret = "".join(chance.choices(alphabet, k=chance.randint(shortest, longest)))
        yield template.replace("¤", "§").replace("§", secret), secret


def passes(text: str, secret: str) -> bool:
    masked = mask(text)
    return any(secret[start : start + PIECE] in masked for start in range(len(secret) - PIECE + 1))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def changed_lines(folder: Path) -> tuple[int, dict[str, str]]:
    """How many distinct lines the texts in a folder's JSONL files have, and what becomes of those that change."""
    texts = {
        text
        for path in folder.rglob("*.jsonl")
        for record in path.read_text("utf-8").split("\n")
        if record
        for text in _texts(json.loads(record))
    }
    changed: dict[str, str] = {}
    for text in sorted(texts):
        if (masked := mask(text)) != text:
            kept = set(masked.split("\n"))
            changed |= {line: mask(line) for line in text.split("\n") if line not in kept}
    return len({line for text in texts for line in text.split("\n") if line.strip()}), changed


@click.command()
@click.option("--seed", default=1)
@click.option("--each", default=10_000, help="Secrets for each shape.")
@click.option("--data", "folders", multiple=True, type=click.Path(exists=True, path_type=Path))
@click.option("--show", is_flag=True, help="Print what passed, and each changed line.")
def main(seed: int, each: int, folders: tuple[Path, ...], show: bool) -> None:
    for shape in SHAPES if each else ():
        passed = [text for text, secret in samples(shape, each, seed) if passes(text, secret)]
        whole = Counter(mask(text) == text for text in passed)[True]
        click.echo(f"{shape}: {len(passed) / each:.2%} pass ({whole} whole, {len(passed) - whole} in part)")
        for text in passed[:12] if show else ():
            click.echo(f"    {text!r} -> {mask(text)!r}")
    for folder in folders:
        began = time.process_time()
        lines, changed = changed_lines(folder)
        click.echo(
            f"{folder}: {len(changed)} of {lines:,} lines change ({time.process_time() - began:.1f} s)"
        )
        for line, masked in changed.items() if show else ():
            start = max(masked.find("[REDACTED]") - 60, 0)
            click.echo(f"    {line[start : start + 160]!r}\n      -> {masked[start : start + 160]!r}")


if __name__ == "__main__":
    main()
