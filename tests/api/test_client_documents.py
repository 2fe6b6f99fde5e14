"""OAuth clients whose id is the URL of a document. Every request here goes to a server of the test's, on loopback."""

import datetime as dt
import ipaddress
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.core.cache import cache
from oauth2_provider import cimd

from tests.api.test_oauth import CALLBACK, ask, connect, exchange, refresh, works


def write_certificate(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=publisher"), dt.datetime.now(dt.UTC)
    day = dt.timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    path.write_bytes(
        draft.add_extension(host, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        self.send_response(server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/moved.json")
        self.end_headers()
        while server.trickles and not server.done.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(json.dumps(server.document).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def guarded(db, tmp_path, monkeypatch, settings):
    settings.OAUTH2_PROVIDER = {**settings.OAUTH2_PROVIDER, "CIMD_ENABLED": True}
    cache.clear()
    write_certificate(certificate := tmp_path / "publisher.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"https://127.0.0.1:{server.server_port}/client.json"
        server.paths, server.status, server.trickles, server.done = [], 200, False, threading.Event()
        server.document = {"client_id": server.url, "client_name": "Editor", "redirect_uris": [CALLBACK]}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.done.set()
        server.shutdown()


@pytest.fixture
def publisher(guarded, monkeypatch):
    """The same server, passed off as a public one."""
    monkeypatch.setattr(cimd, "_ip_is_public", lambda address: address == "127.0.0.1")
    return guarded


def is_refused(reply):
    return reply.status_code == 400 and "could not fetch the app" in reply.text


@pytest.mark.parametrize(
    "more",
    [
        {
            "grant_types": [
                "authorization_code",
                "refresh_token",
                "urn:ietf:params:oauth:grant-type:device_code",
            ]
        },
        {
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        },
    ],
)
def test_a_client_connects_by_its_document_which_is_fetched_once(writer, client, publisher, more):
    publisher.document |= more

    assert client.get("/.well-known/oauth-authorization-server").json()[
        "client_id_metadata_document_supported"
    ]
    assert "Its name comes from <strong>127.0.0.1</strong>" in ask(writer, publisher.url).text
    assert works(refresh(publisher.url, connect(writer, publisher.url)))
    assert ask(writer, publisher.url, redirect_uri="https://other.example/").status_code == 400
    assert publisher.paths == ["/client.json"]


def test_a_loopback_redirect_may_take_any_port(writer, publisher):
    publisher.document["redirect_uris"] = ["http://localhost/callback"]

    assert (
        "a program on this computer"
        in ask(writer, publisher.url, redirect_uri="http://localhost:3118/callback").text
    )


@pytest.mark.parametrize(
    "change",
    [
        {"client_id": "https://other.example/client.json"},
        {"client_name": ""},
        {"redirect_uris": [CALLBACK, "http://other.example/back"]},
        {"grant_types": ["implicit"]},
        {"client_secret": "shared"},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"padding": "x" * 17_000},
    ],
)
def test_a_bad_document_is_refused(writer, publisher, change):
    publisher.document |= change

    assert is_refused(ask(writer, publisher.url))


def test_no_redirect_is_followed(writer, publisher):
    publisher.status = 302

    assert is_refused(ask(writer, publisher.url))
    assert publisher.paths == ["/client.json"]


def test_a_document_that_never_ends_is_given_up(writer, publisher, settings):
    settings.OAUTH2_PROVIDER = {**settings.OAUTH2_PROVIDER, "CIMD_FETCH_TIMEOUT_SECONDS": 0.5}
    publisher.trickles = True

    assert is_refused(ask(writer, publisher.url))


def test_nothing_is_fetched_for_someone_who_is_not_signed_in(client, publisher):
    client.get("/oauth/authorize/", {"client_id": publisher.url, "response_type": "code", "prompt": "none"})

    assert exchange(publisher.url, grant_type="refresh_token", refresh_token="x")["error"] == "invalid_client"
    assert publisher.paths == []


def test_nothing_is_fetched_from_this_machine(writer, guarded):
    assert is_refused(ask(writer, guarded.url))
    assert guarded.paths == []


def test_the_guard_knows_the_addresses_that_are_not_public():
    inside = "10.0.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 ::1 fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1"

    assert [address for address in inside.split() if cimd._ip_is_public(address)] == []
    assert cimd._ip_is_public("8.8.8.8")
