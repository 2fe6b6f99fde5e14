"""A burst of signed webhook deliveries against a real server: how fast each is acknowledged, and whether all arrive.

python -m benchmarks.webhooks [--deliveries 1000] [--senders 16] [--seconds 0]
"""

import argparse
import hmac
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import Server, wait_for

TARGET_P99_MS = 300
SECRET = "the-benchmark's-signing-secret"
PROJECT = "burst"
# Sources are set up in the web app, through these same actions. Without a token, no service is called.
SET_UP = f"""
import django, json
django.setup()
from connectors.sources import setup
from memories.actor import Actor

actor, paths = Actor.job("benchmark"), {{}}
for service, place in (("slack", "C0000BURST"), ("github", "acme/shop")):
    connection = setup.configure(actor, setup.add_connection(actor, service).pk, secret={SECRET!r})
    setup.add_mapping(actor, connection.pk, place, {PROJECT!r})
    paths[service] = connection.webhook_path
print(json.dumps(paths))
"""


class Request(NamedTuple):
    service: str
    body: bytes
    headers: dict[str, str]


def text(number: int) -> str:
    return (
        f"Delivery {number}: the export job on node-{number % 40:02} needs a retry after the cache is cleared. "
        * 3
    )


def sign(message: bytes) -> str:
    return hmac.new(SECRET.encode(), message, "sha256").hexdigest()


def slack_request(number: int) -> Request:
    event = {
        "type": "message",
        "channel": "C0000BURST",
        "user": "U1",
        "ts": f"{1_700_000_000 + number}.000100",
    }
    payload = {"type": "event_callback", "event_id": f"Ev{number}", "event": event | {"text": text(number)}}
    body, now = json.dumps(payload).encode(), str(int(time.time()))
    signature = "v0=" + sign(f"v0:{now}:".encode() + body)
    return Request("slack", body, {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": signature})


def github_request(number: int) -> Request:
    times = dict.fromkeys(("created_at", "updated_at"), "2025-03-01T10:00:00Z")
    # A real payload is 10 to 25 kB, mostly of links.
    links = {f"link_{n}_url": f"https://api.github.com/repos/acme/shop/resource/{n}" for n in range(200)}
    payload = {
        "action": "created",
        "repository": {"id": 1, "full_name": "acme/shop", "private": False, **links},
        "issue": {"number": 1},
        "comment": {"id": number, "user": {"login": "writer"}, "body": text(number), **times},
    }
    body = json.dumps(payload).encode()
    headers = {"X-GitHub-Event": "issue_comment", "X-GitHub-Delivery": f"delivery-{number}"}
    return Request("github", body, headers | {"X-Hub-Signature-256": f"sha256={sign(body)}"})


def burst(server: Server, paths: dict[str, str], options: argparse.Namespace) -> list[tuple[float, Any]]:
    """Each delivery's milliseconds and answer, on a new connection as the services make it."""
    requests = [(slack_request, github_request)[number % 2](number) for number in range(options.deliveries)]
    start = time.perf_counter()

    def send(number: int) -> tuple[float, Any]:
        request = requests[number]
        time.sleep(max(start + options.seconds * number / len(requests) - time.perf_counter(), 0))
        sent = time.perf_counter()
        connection = HTTPConnection(server.bind, timeout=60)
        headers = request.headers | {"Content-Type": "application/json", "Connection": "close"}
        connection.request("POST", paths[request.service], request.body, headers)
        response = connection.getresponse()
        answer = json.load(response).get("result") if response.status == 200 else response.status
        connection.close()
        return (time.perf_counter() - sent) * 1000, answer

    with ThreadPoolExecutor(options.senders) as pool:
        return list(pool.map(send, range(len(requests))))


def cpu_seconds(server: Server) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in server.processes())


def stored_bodies(server: Server) -> list[str]:
    bodies, page = [], f"memories/?project={PROJECT}"
    with server.client() as client:
        while page:
            listed = client.get(page).raise_for_status().json()
            bodies += [memory["body"] for memory in listed["results"]]
            page = listed["next"]
    return bodies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=1000)
    parser.add_argument("--senders", type=int, default=16, help="how many are in flight at once")
    parser.add_argument("--seconds", type=float, default=0, help="spread them over this long")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        server.token()
        env = server.env | {"DJANGO_SETTINGS_MODULE": "hippocampus.settings"}
        paths = json.loads(subprocess.check_output([sys.executable, "-c", SET_UP], env=env))
        start, cpu = time.perf_counter(), cpu_seconds(server)
        results = burst(server, paths, options)
        answered, cpu = time.perf_counter() - start, cpu_seconds(server) - cpu
        wait_for(
            lambda: len(list(server.data.rglob("*.md"))) >= len(results) or time.sleep(1), 600, "the worker"
        )
        processed = time.perf_counter() - start
        bodies = [body.partition("\n")[0].strip() for body in stored_bodies(server)]

    times = [milliseconds for milliseconds, _ in results]
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    accepted = sum(answer == "accepted" for _, answer in results)
    lost = len({text(number).strip() for number in range(len(results))} - set(bodies))
    print(
        f"{len(results):,} deliveries, half Slack and half GitHub, {options.senders} at a time, in {answered:.1f} s"
    )
    print(
        f"acknowledged: {accepted:,}; p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms, max {max(times):.0f} ms"
    )
    print(f"the server's CPU meanwhile: {cpu * 1000 / len(results):.1f} ms a delivery")
    print(f"stored after {processed:.1f} s: {len(bodies):,}; lost: {lost}")
    is_met = cuts[98] < TARGET_P99_MS and not lost and accepted == len(bodies) == len(results)
    print(f"target (p99 under {TARGET_P99_MS} ms, none lost): {'met' if is_met else 'MISSED'}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
