"""An invented company: facts that change, traps that come back, and work that gets done."""

import random
from dataclasses import dataclass
from itertools import product

SERVICES = ("billing", "checkout", "catalogue", "shipping", "loyalty", "payroll", "warehouse", "newsletter")
_LIBRARIES = ("Celery", "Dramatiq", "Huey", "Resque", "Sidekiq", "Temporal", "Faktory", "Procrastinate")


@dataclass(frozen=True)
class Kind:
    name: str
    values: tuple[str, ...]
    # People word one fact in many ways, and the last ones here are past what the conflict rules can read.
    wordings: tuple[str, ...]
    questions: tuple[str, ...]
    is_in_code: bool = False


KINDS = (
    Kind(
        "port",
        tuple(map(str, range(8001, 8060))),
        (
            "The {service} service listens on port {value}.",
            "The port of the {service} service is {value}.",
            "Point your client at port {value} when you want to talk to the {service} service.",
        ),
        ("Which port does the {service} service listen on?", "what port is the {service} service on"),
        is_in_code=True,
    ),
    Kind(
        "timeout",
        tuple(map(str, range(5, 125, 5))),
        (
            "The {service} upstream timeout is {value} seconds.",
            "Set the upstream timeout of {service} to {value} seconds.",
            "After {value} seconds of waiting, {service} hits its upstream timeout and gives up.",
        ),
        ("What is the upstream timeout of {service}?", "how long is the {service} upstream timeout"),
        is_in_code=True,
    ),
    Kind(
        "host",
        tuple(f"db-{number:02}" for number in range(1, 40)),
        (
            "The {service} database runs on the host {value}.",
            "The {service} database host is {value}.",
            "{value} is the host where you will find the {service} database.",
        ),
        ("Which host has the {service} database?", "connect me to the {service} database host"),
    ),
    Kind(
        "retention",
        tuple(map(str, range(7, 120, 7))),
        (
            "The {service} backups are kept for {value} days.",
            "We keep {service} backups for {value} days.",
            "Nothing older than {value} days is kept among the {service} backups.",
        ),
        ("How long are {service} backups kept?", "for how many days do we keep the {service} backups"),
    ),
    Kind(
        "library",
        _LIBRARIES,
        (
            "The {service} background jobs run on {value}.",
            "Write {service} background jobs with {value}.",
            "{value} is the library behind the {service} background jobs.",
        ),
        ("What do the {service} background jobs run on?", "add one more background job to {service}"),
    ),
)
FACTS = tuple(product(SERVICES, KINDS))
Fact = tuple[str, Kind]

TRAPS = (
    ("ENOSPC: no space left on device", "prune the image layers on the runner"),
    ("psycopg.errors.DeadlockDetected", "update the rows in primary key order"),
    ("ERR_OSSL_EVP_UNSUPPORTED", "switch the bundler's hash function to sha256"),
    ("SSL: CERTIFICATE_VERIFY_FAILED", "install the company root certificate in the image"),
    ("ImagePullBackOff", "renew the registry pull secret"),
    ("EADDRINUSE: address already in use", "stop the watcher that the last run left behind"),
    ("InconsistentMigrationHistory", "recreate the local schema from the dump"),
    ("OOMKilled with exit code 137", "lower the parallelism of the asset compiler"),
    ("413 Request Entity Too Large", "raise client_max_body_size at the ingress"),
    ("UnicodeDecodeError: 'charmap' codec", "open the fixtures with an explicit encoding"),
    ("fatal: refusing to merge unrelated histories", "fetch without the shallow depth"),
    ("RequestTimeTooSkewed", "restart the time daemon on the virtual machine"),
)
TRAP_PROMPTS = ("The build fails with {error}, can you fix it?", "{error}", "why am I getting {error} here")

# What is asked for, and how people say that it was done.
CHORES = (
    (
        "We need to rotate the {service} signing key.",
        ("Rotated the {service} signing key.", "{service} signs with a fresh key these days."),
    ),
    (
        "TODO: add rate limiting to the {service} webhook.",
        ("Rate limiting was added to the {service} webhook.", "The {service} webhook now has rate limiting."),
    ),
    (
        "Remove the legacy cron entries of {service}.",
        (
            "We deleted the legacy cron entries of {service}.",
            "I think the {service} legacy cron entries were removed.",
        ),
    ),
)


def chance(*occasion: object) -> random.Random:
    """Each occasion has its own dice, so that a setting which changes one outcome changes no other draw."""
    return random.Random(repr(occasion))
