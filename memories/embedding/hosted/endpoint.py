"""Calls to a provider's JSON API: its address and key, batches, retries and deadlines."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import httpx

from memories import outgoing as http
from memories.embedding import config
from memories.embedding.base import EmbeddingError, SetupError, encodable
from memories.embedding.breaker import RefusedInput
from memories.redaction import mask

ATTEMPTS = 4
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
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            self._connections = http.connect(self._url)
        except http.NoReply as error:
            raise SetupError(str(error)) from None

    def post(self, body: dict[str, Any], deadline: float) -> Any:
        try:
            reply = http.send(
                "POST",
                self._url,
                over=self._connections,
                headers=self._headers,
                json=body,
                seconds=deadline - time.monotonic(),
                attempts=ATTEMPTS,
                is_repeatable=True,
            )
        except http.NoReply as error:
            raise self._unanswered(error) from None
        if not reply.is_success:
            raise self._failure(reply)
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise EmbeddingError(f"{self.provider}'s reply is not JSON") from None

    def within(self, seconds: float, work: Callable[[float], Result]) -> Callable[[], Result]:
        """Start `work(deadline)`, and return the function that waits for its result."""
        wait = http.begin(seconds, work)

        def result() -> Result:
            try:
                return wait()
            except http.Late as error:
                raise self._unanswered(error) from None

        return result

    def _unanswered(self, error: http.NoReply) -> EmbeddingError:
        if isinstance(error, http.Late):
            return EmbeddingError(f"{self.provider} did not answer in time")
        if isinstance(error, http.TooLong):
            return EmbeddingError(f"{self.provider}'s reply is too long")
        # The cause is left out: a certificate's error names the host, and `/health` is public.
        return Transient(f"{self.provider} cannot be reached")

    def _failure(self, reply: httpx.Response) -> EmbeddingError:
        status = reply.status_code
        message = f"{self.provider} answered {status}"
        if http.is_temporary(reply):
            return Transient(message, http.retry_after(reply.headers) or 0)
        if status == 429:
            return EmbeddingError(f"{message}: the account's quota is used up")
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
