"""Loopback stand-ins for an identity provider, a Slack webhook and a mail server."""

import base64
import email
import email.policy
import hashlib
import json
import socketserver
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT = {"client_id": "hippocampus", "secret": "client-secret"}


@contextmanager
def running(handler, server_class=ThreadingHTTPServer):
    with server_class(("127.0.0.1", 0), handler) as server:
        server.host = f"127.0.0.1:{server.server_address[1]}"
        server.url, server.received, server.status = f"http://{server.host}", [], 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"])).decode()

    def reply(self, status, data=None, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())


class Webhook(_Handler):
    def do_POST(self):
        self.server.received.append(json.loads(self.body()))
        self.reply(self.server.status, "ok", Location=f"{self.server.url}/elsewhere")


class Provider(_Handler):
    """OpenID Connect and GitHub Enterprise at once. It signs in whoever `server.person` describes."""

    def do_GET(self):
        path, query = urlsplit(self.path).path, dict(parse_qsl(urlsplit(self.path).query))
        url, person = self.server.url, self.server.person
        if path == "/.well-known/openid-configuration":
            endpoints = {
                f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            return self.reply(self.server.status, {"issuer": url, "jwks_uri": f"{url}/keys", **endpoints})
        if path in ("/authorization", "/login/oauth/authorize"):
            self.server.challenge = query.get("code_challenge")
            back = urlencode({"code": "the-code", "state": query["state"]})
            return self.reply(302, Location=f"{query['redirect_uri']}?{back}")
        if not self.headers.get("Authorization", "").endswith(" the-token"):
            return self.reply(401)
        answers = {
            "/userinfo": person,
            "/api/v3/user": {"id": person["sub"], "login": person["preferred_username"], "email": None},
            "/api/v3/user/emails": [
                {"email": person["email"], "verified": person["email_verified"], "primary": True}
            ],
        }
        return self.reply(200, answers[path])

    def do_POST(self):
        form = dict(parse_qsl(self.body()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        proven = self.path != "/token" or proof.decode().rstrip("=") == self.server.challenge
        if not proven or (form["code"], form.get("client_secret")) != ("the-code", CLIENT["secret"]):
            return self.reply(400, {"error": "invalid_grant"})
        claims = {"iss": self.server.url, "aud": CLIENT["client_id"], "exp": time.time() + 60}
        id_token = jwt.encode(claims | self.server.person, "a key that is long enough for HS256")
        return self.reply(200, {"access_token": "the-token", "token_type": "bearer", "id_token": id_token})


class Mailbox(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        while line := self.rfile.readline():
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")
