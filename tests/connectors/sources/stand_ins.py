"""Slack and GitHub on loopback, written from their documentation: what they send, and what their APIs answer."""

import hmac
import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.test import Client

TOKEN = "a-token-for-the-stand-in"
_ids = itertools.count(1)


class StandIn:
    PAGE = 2

    def __init__(self):
        self.calls = []
        # The end of a path -> the (status, headers, body) that its next call gets.
        self.once = {}
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = stand_in._answer(self.path, self.headers.get("Authorization"))
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, target, authorization):
        self.calls.append(target)
        for ending in list(self.once):
            if ending in target:
                return self.once.pop(ending)
        url = urlsplit(target)
        return self.answer(url.path, dict(parse_qsl(url.query)), authorization == f"Bearer {TOKEN}")

    def answer(self, path, query, is_authorised):
        return 404, {}, {}

    def deliver(self, body, headers, content_type="application/json"):
        client = Client(enforce_csrf_checks=True)
        return client.post(self.connection.webhook_path, body, content_type, headers=headers)


class Slack(StandIn):
    SECRET = "a-signing-secret"
    CHANNELS = [
        {"id": "C0000GENERAL", "name": "general", "is_private": False},
        {"id": "C0000RANDOM", "name": "random", "is_private": False},
        {"id": "C0000DEPLOYS", "name": "deploys", "is_private": False},
        {"id": "C0000SECURITY", "name": "security", "is_private": True},
    ]
    USERS = {"U0WRITER": "writer", "U0TEAMMATE": "teammate"}

    def __init__(self):
        super().__init__()
        self.history = []

    def answer(self, path, query, is_authorised):
        if not is_authorised:
            return 200, {}, {"ok": False, "error": "invalid_auth"}
        body = getattr(self, path.removeprefix("/api/").replace(".", "_"))(query)
        return 200, {}, {"ok": "error" not in body, **body}

    def _page(self, name, items, query):
        start = int(query.get("cursor", 0))
        following = str(start + self.PAGE) if start + self.PAGE < len(items) else ""
        return {name: items[start : start + self.PAGE], "response_metadata": {"next_cursor": following}}

    def auth_test(self, query):
        return {"url": "https://acme.slack.com/", "team_id": "T1"}

    def users_info(self, query):
        name = self.USERS.get(query["user"])
        return (
            {"user": {"name": name, "profile": {"display_name": ""}}} if name else {"error": "user_not_found"}
        )

    def users_conversations(self, query):
        return self._page("channels", self.CHANNELS, query)

    def conversations_info(self, query):
        found = [channel for channel in self.CHANNELS if channel["id"] == query["channel"]]
        return {"channel": found[0]} if found else {"error": "channel_not_found"}

    def conversations_history(self, query):
        oldest, latest = float(query.get("oldest", 0)), float(query.get("latest", "inf"))
        tops = [item for item in self.history if item.get("thread_ts", item["ts"]) == item["ts"]]
        found = [item for item in reversed(tops) if oldest < float(item["ts"]) < latest]
        return self._page("messages", found, query)

    def conversations_replies(self, query):
        found = [item for item in self.history if query["ts"] in (item["ts"], item.get("thread_ts"))]
        return self._page("messages", found, query) if found else {"error": "thread_not_found"}

    def post(self, payload, *, age=0, secret=SECRET):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        sent = str(int(time.time()) - age)
        digest = hmac.new(secret.encode(), f"v0:{sent}:".encode() + body, "sha256").hexdigest()
        return self.deliver(body, {"X-Slack-Request-Timestamp": sent, "X-Slack-Signature": f"v0={digest}"})

    def send(self, event, *, event_id=None, **options):
        envelope = {"type": "event_callback", "team_id": "T1", "event_id": event_id or f"Ev{next(_ids)}"}
        return self.post(envelope | {"event": event}, **options)

    def say(self, message, *, channel="C0000DEPLOYS", **options):
        kind = "group" if channel == "C0000SECURITY" else "channel"
        return self.send({"channel": channel, "channel_type": kind, **message}, **options)

    def edit(self, message):
        return self.say({"type": "message", "subtype": "message_changed", "ts": ts(999), "message": message})

    def delete(self, message):
        gone = {"subtype": "message_deleted", "deleted_ts": message["ts"], "previous_message": message}
        return self.say({"type": "message", "ts": ts(999), **gone})

    def react(self, message, reaction="brain"):
        item = {"type": "message", "channel": "C0000DEPLOYS", "ts": message["ts"]}
        return self.send({"type": "reaction_added", "user": "U0TEAMMATE", "reaction": reaction, "item": item})


def ts(second):
    return f"{1_700_000_000 + second}.000100"


def message(text, second=0, **more):
    return {"type": "message", "user": "U0WRITER", "text": text, "ts": ts(second), **more}


REPOSITORY = {"id": 77, "full_name": "acme/shop", "private": True, "default_branch": "main"}


class GitHub(StandIn):
    """It answers under /api/v3, as GitHub Enterprise Server does."""

    MOST_PAGES = 300

    def __init__(self):
        super().__init__()
        self.lists = {}
        self.permissions = {}

    def answer(self, path, query, is_authorised):
        if not is_authorised:
            return 401, {}, {"message": "Bad credentials"}
        path = path.removeprefix("/api/v3/").replace("repositories/77", "repos/acme/shop")
        if path in ("", "repos/acme/shop"):
            return 200, {}, REPOSITORY if path else {}
        if not path.startswith("repos/acme/shop/"):
            return 404, {}, {"message": "Not Found"}
        name = path.removeprefix("repos/acme/shop/")
        if name.startswith("collaborators/"):
            return 200, {}, {"permission": self.permissions.get(name.split("/")[1], "read")}
        items = [
            item
            for item in self.lists.get(name, [])
            if item.get("updated_at", "") >= query.get("since", "")
            and (item.get("state") != "closed" or query.get("state") == "all")
        ]
        if query.get("sort") == "updated":
            items.sort(key=lambda item: item["updated_at"])
        items = items[: self.MOST_PAGES * self.PAGE]
        page = int(query.get("page", 1))
        link = f"{self.url}/api/v3/repositories/77/{name}?{urlencode(query | {'page': page + 1})}"
        headers = {"Link": f'<{link}>; rel="next"'} if page * self.PAGE < len(items) else {}
        return 200, headers, items[(page - 1) * self.PAGE : page * self.PAGE]

    def post(self, event, body, *, delivery=None, secret=None, content_type="application/json"):
        digest = hmac.new((secret or self.connection.secret).encode(), body, "sha256").hexdigest()
        headers = {
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": delivery or f"delivery-{next(_ids)}",
            "X-Hub-Signature-256": f"sha256={digest}",
        }
        return self.deliver(body, headers, content_type)

    def send(self, event, action, *, delivery=None, secret=None, **objects):
        body = json.dumps({"action": action, "repository": REPOSITORY, **objects}).encode()
        return self.post(event, body, delivery=delivery, secret=secret)


def at(day):
    return f"2025-03-{day:02}T10:00:00Z"


def _written(body, url):
    return {
        "body": body,
        "html_url": f"https://github.com/acme/shop/{url}",
        "user": {"login": "writer", "type": "User"},
        "author_association": "MEMBER",
    }


def issue(body="Checkout times out.", number=1, **more):
    times = {"created_at": at(1), "updated_at": at(1)}
    own = {"id": 9000 + number, "number": number, "title": "Slow checkout", "state": "open"}
    return _written(body, f"issues/{number}") | times | own | more


def pull(number=2, *, head="fast-checkout", head_repository=77, base="main", **more):
    branches = {"head": {"ref": head, "repo": {"id": head_repository}}, "base": {"ref": base}}
    return issue("Adds an index.", number, **branches) | more


def comment(body, comment_id=501, number=1, **more):
    own = {
        "id": comment_id,
        "created_at": at(2),
        "updated_at": at(2),
        "issue_url": f"https://api.github.com/repos/acme/shop/issues/{number}",
        "pull_request_url": f"https://api.github.com/repos/acme/shop/pulls/{number}",
    }
    return _written(body, f"issues/{number}#issuecomment-{comment_id}") | own | more


def review(body, review_id=801, **more):
    own = {"id": review_id, "submitted_at": at(3), "state": "approved"}
    return _written(body, f"pull/2#pullrequestreview-{review_id}") | own | more
