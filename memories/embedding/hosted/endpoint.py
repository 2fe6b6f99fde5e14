"""Calls to a provider's JSON API: its address and key, batches, retries and deadlines."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

import httpx
import stamina

from memories.embedding import config
from memories.embedding.base import EmbeddingError, SetupError, encodable
from memories.embedding.breaker import RefusedInput
from memories.redaction import mask

ATTEMPTS = 4
LONGEST_REPLY = 32 * 2**20
HINTS = {401: "check the API key", 403: "check the API key", 404: "check the model's name and the URL"}

Result = TypeVar("Result")


class Transient(EmbeddingError):
    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Endpoint:
    """Errors give the status and never the provider's own words, which can quote the key or the text."""

    def __init__(self, provider: str, url: str, url_variable: str, key_variables: Sequence[str]) -> None:
        self.provider = provider
        self._url = _url(httpx.URL(url), url_variable)
        key = next(filter(None, map(config.setting, key_variables)), "")
        if not key and not config.setting(url_variable):
            raise SetupError(f"{provider} needs its API key in {key_variables[0]}")
        if not (key.isascii() and key.isprintable()):
            raise SetupError(f"{key_variables[0]} holds characters that no API key has")
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {})

    def post(self, body: dict[str, Any], deadline: float) -> Any:
        def backoff(error: BaseException) -> bool | float:
            if not isinstance(error, Transient) or time.monotonic() + error.retry_after + 0.5 > deadline:
                return False
            return error.retry_after or True

        retrying = stamina.retry(
            on=backoff, attempts=ATTEMPTS, timeout=None, wait_initial=0.1, wait_jitter=0.1
        )
        return retrying(self._post_once)(body, deadline)

    def within(self, seconds: float, work: Callable[[float], Result]) -> Callable[[], Result]:
        """Start `work(deadline)` in a thread: httpx times each read, not a look-up or a trickle."""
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
                raise self._late() from None

        threading.Thread(target=run, daemon=True).start()
        return result

    def _post_once(self, body: dict[str, Any], deadline: float) -> Any:
        content = bytearray()
        try:
            timeout = max(deadline - time.monotonic(), 0.001)
            with self._client.stream("POST", self._url, json=body, timeout=timeout) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise self._late()
                    if len(content) > LONGEST_REPLY:
                        raise EmbeddingError(f"{self.provider}'s reply is too long")
        except httpx.TimeoutException:
            raise self._late() from None
        except httpx.HTTPError as error:
            raise Transient(f"{self.provider} cannot be reached ({type(error).__name__})") from None
        if not response.is_success:
            raise self._failure(response, content)
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise EmbeddingError(f"{self.provider}'s reply is not JSON") from None

    def _late(self) -> EmbeddingError:
        return EmbeddingError(f"{self.provider} did not answer in time")

    def _failure(self, response: httpx.Response, content: bytearray) -> EmbeddingError:
        status = response.status_code
        message = f"{self.provider} answered {status}"
        if status == 429 and b"insufficient_quota" in content:
            return EmbeddingError(f"{message}: the account's quota is used up")
        if status in (408, 429) or status >= 500:
            retry_after = 0.0
            with contextlib.suppress(ValueError):
                retry_after = max(0, float(response.headers.get("Retry-After", "")))
            return Transient(message, retry_after)
        if status in (400, 413, 422):
            return RefusedInput(f"{message}: it refused the model's name or the text")
        return EmbeddingError(f"{message}: {HINTS.get(status, 'check the URL')}")


def outgoing(text: str) -> str:
    """Memories are masked when stored, but a query is someone's prompt as they typed it."""
    return mask(encodable(text))


def batches(texts: Sequence[str], most_texts: int, most_bytes: int) -> Iterator[list[str]]:
    """Limits in tokens are kept as limits in bytes: no token is shorter than a byte."""
    batch: list[str] = []
    size = 0
    for text in texts:
        length = len(text.encode())
        if batch and (len(batch) == most_texts or size + length > most_bytes):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += length
    if batch:
        yield batch


def _url(default: httpx.URL, variable: str) -> httpx.URL:
    """The setting may be a server, its base such as `/v1`, or the whole endpoint."""
    problem = SetupError(f"{variable} must be an http:// or https:// address")
    try:
        url = httpx.URL(config.setting(variable) or default)
    except httpx.InvalidURL:
        raise problem from None
    if url.scheme not in ("http", "https") or not url.host:
        raise problem
    action = "/" + default.path.rpartition("/")[2]
    path = url.path.rstrip("/")
    return url.copy_with(path=path.removesuffix(action) + action if path else default.path)
