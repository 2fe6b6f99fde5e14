"""Outgoing HTTP, for the server and the commands: a deadline, a cap on the reply, and one way to try again.

No redirect is followed, since it would take a key elsewhere. The hooks have a sender of their own in
`hippocampus/client/hooks/wire.py`: importing httpx takes longer than all the rest of a hook.
"""

import ipaddress
import math
import random
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from email.utils import parsedate_to_datetime
from functools import cache, partial
from typing import Any, TypeVar

import httpx
import socksio

REPLY_BYTES = 32 * 2**20
FIRST_PAUSE_SECONDS = 0.1
# A pause must leave this much time for the attempt after it.
_ATTEMPT_SECONDS = 0.5

Result = TypeVar("Result")


class NoReply(Exception):
    """The message names the cause in a few words, and holds no key and no text that was sent."""


class Late(NoReply):
    def __init__(self) -> None:
        super().__init__("timed out")


class TooLong(NoReply):
    pass


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def is_temporary(reply: httpx.Response) -> bool:
    # OpenAI, and servers like it, also answer 429 when the account is out of money.
    is_busy = reply.status_code == 429 and b"insufficient_quota" not in reply.content
    return is_busy or reply.status_code == 408 or reply.is_server_error


def retry_after(headers: httpx.Headers) -> float | None:
    """The seconds that `Retry-After` asks for, as a number or as a date."""
    value = headers.get("Retry-After", "")
    for read in (float, lambda date: parsedate_to_datetime(date).timestamp() - time.time()):
        with suppress(ValueError, OverflowError):
            if not math.isnan(seconds := read(value)):
                return max(seconds, 0)
    return None


_default_tls = cache(httpx.create_ssl_context)


def connect(url: httpx.URL, tls: Callable[[], ssl.SSLContext] = _default_tls) -> httpx.Client:
    """Connections to one server, to keep for several calls of `send`. A proxy cannot reach our loopback."""
    verify = url.scheme == "https" and tls()
    try:
        return httpx.Client(verify=verify, trust_env=not is_loopback(url.host))
    except (ValueError, httpx.InvalidURL):
        raise NoReply(
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY is malformed; a proxy's address starts with "
            "http://, https:// or socks5://"
        ) from None


def send(
    method: str,
    url: httpx.URL,
    *,
    seconds: float,
    most_bytes: int = REPLY_BYTES,
    attempts: int = 1,
    again: Callable[[httpx.Response], bool] = is_temporary,
    is_repeatable: bool = False,
    longest_pause: float = math.inf,
    over: httpx.Client | None = None,
    **options: Any,
) -> httpx.Response:
    """The last reply, whatever its status, or `NoReply`. `seconds` covers every attempt and pause.

    A reply is asked for anew if `again` says so. A request that got none may have arrived all the same, and
    is sent anew only if it `is_repeatable`. `options` are those of httpx, whose `timeout` limits each read.
    """
    deadline = time.monotonic() + seconds
    options.setdefault("timeout", max(seconds, 0.001))

    def pause(attempt: int, asked: float | None = None) -> bool:
        wait = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) * random.uniform(1, 2) if asked is None else asked
        if attempt >= attempts or wait > min(longest_pause, deadline - time.monotonic() - _ATTEMPT_SECONDS):
            return False
        time.sleep(wait)
        return True

    with nullcontext(over) if over else connect(url) as client:
        exchange = partial(_exchange, client, method, url, options, most_bytes)
        attempt = 0
        while True:
            attempt += 1
            try:
                reply = begin(deadline - time.monotonic(), exchange)()
            except NoReply as failure:
                if isinstance(failure, TooLong) or not (is_repeatable and pause(attempt)):
                    raise
            else:
                if not (again(reply) and pause(attempt, retry_after(reply.headers))):
                    return reply


def begin(seconds: float, work: Callable[[float], Result]) -> Callable[[], Result]:
    """Start `work(deadline)`, and return the function that waits for its result, or raises `Late`.

    It takes a thread, because a socket's timeout limits each read, and neither a look-up nor a trickle.
    """
    deadline = time.monotonic() + seconds
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(deadline))
        except Exception as error:
            outcome.set_exception(error)

    def result() -> Result:
        try:
            return outcome.result(max(deadline - time.monotonic(), 0))
        except TimeoutError:
            raise Late from None

    threading.Thread(target=run, daemon=True).start()
    return result


def _exchange(
    client: httpx.Client, method: str, url: httpx.URL, options: Any, most_bytes: int, deadline: float
) -> httpx.Response:
    content = bytearray()
    try:
        with client.stream(method, url, **options) as reply:
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > most_bytes:
                    raise TooLong(f"the reply is longer than {most_bytes:,} bytes")
                if time.monotonic() > deadline:
                    raise Late
    except httpx.TimeoutException:
        raise Late from None
    except (httpx.ProxyError, socksio.ProtocolError):
        raise NoReply("the proxy refused, or is of another kind than its address says") from None
    except (httpx.HTTPError, UnicodeError) as error:
        # Only a failure to connect is sure not to quote a header.
        cause = str(error) if isinstance(error, httpx.ConnectError) else ""
        raise NoReply(cause or type(error).__name__) from None
    reply.headers.pop("Content-Encoding", None)
    return httpx.Response(
        reply.status_code, headers=reply.headers, content=bytes(content), request=reply.request
    )
