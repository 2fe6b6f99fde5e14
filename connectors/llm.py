"""Asks Anthropic or an OpenAI-compatible server for JSON, within a daily spending cap.

Nothing is on until `HIPPOCAMPUS_LLM` names a model: a key in the environment alone does nothing.
"""

import json
import math
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

import httpx

from memories import outgoing
from memories.redaction import mask

# Provider -> its own address, and the variable that usually holds its key.
_PROVIDERS = {
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
}
DAILY_USD = "1"
PRICES = "5,25"  # Dollars for a million tokens in and out: a large model's, so that the cap errs low.
_TIMEOUT_SECONDS = 300
_FRAMING_TOKENS = 500
# A model's thinking counts against the limit, so a cut answer is asked for again with this much more room.
_MORE_ROOM = 4


class LLMError(Exception):
    """No usable answer. The message names the cause."""


class CapReached(LLMError):
    pass


class _BadRequest(LLMError):
    pass


class _CutShort(LLMError):
    pass


class Model(Protocol):
    """Whatever answers a prompt with JSON: a hosted model, or a program on this machine."""

    def ask(
        self, system: str, prompt: str, schema: dict[str, Any], max_tokens: int = ...
    ) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Allowance:
    """What has been spent each day (UTC), in a file that several processes share.

    It counts dollars, or whatever else `unit` says.
    """

    path: Path
    daily_usd: float
    unit: str = "${:g}"

    @contextmanager
    def _ledger(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=20)) as ledger, ledger:
                ledger.execute("BEGIN IMMEDIATE")
                ledger.execute("CREATE TABLE IF NOT EXISTS spent_v1 (day TEXT NOT NULL, usd REAL NOT NULL)")
                yield ledger
        except (OSError, sqlite3.Error) as error:
            raise LLMError(f"Cannot keep count of spending in {self.path}: {error}") from error

    def spent(self) -> float:
        if not self.path.exists():
            return 0
        with self._ledger() as ledger:
            return _spent_today(ledger)

    def reserve(self, usd: float) -> int:
        """Books the most that a call can cost before it is made, so that no call can pass the cap."""
        with self._ledger() as ledger:
            if _spent_today(ledger) + usd > self.daily_usd:
                cap = self.unit.format(self.daily_usd)
                raise CapReached(f"Another call could pass today's LLM cap of {cap}.")
            return ledger.execute("INSERT INTO spent_v1 VALUES (?, ?)", [_today(), usd]).lastrowid or 0

    def settle(self, reservation: int, usd: float) -> None:
        with self._ledger() as ledger:
            ledger.execute("UPDATE spent_v1 SET usd = ? WHERE rowid = ?", [usd, reservation])


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _spent_today(ledger: sqlite3.Connection) -> float:
    ledger.execute("DELETE FROM spent_v1 WHERE day < ?", [_today()])
    return ledger.execute("SELECT total(usd) FROM spent_v1").fetchone()[0]


@dataclass(frozen=True)
class LLM:
    provider: str
    model: str
    url: str
    key: str = field(repr=False)
    prices: tuple[float, float]
    allowance: Allowance

    @classmethod
    def configured(cls, ledger: Path, settings: Mapping[str, str] = os.environ) -> "LLM | None":
        """The model that `HIPPOCAMPUS_LLM` names, if any. `ledger` is the file that counts its spending."""
        choice = settings.get("HIPPOCAMPUS_LLM", "").strip()
        if choice.lower() in ("", "none", "off"):
            return None
        provider, _, model = choice.partition(":")
        if provider not in _PROVIDERS or not model:
            raise LLMError(f"HIPPOCAMPUS_LLM is {choice!r}; write anthropic:MODEL or openai:MODEL.")
        own_url, key_name = _PROVIDERS[provider]
        url = settings.get("HIPPOCAMPUS_LLM_URL", "").rstrip("/") or own_url
        # A provider's key goes only to that provider.
        key = settings.get("HIPPOCAMPUS_LLM_KEY") or (settings.get(key_name, "") if url == own_url else "")
        if not key and url == own_url:
            raise LLMError(f"{choice} needs a key: set HIPPOCAMPUS_LLM_KEY or {key_name}.")
        (daily,) = _amounts(settings, "HIPPOCAMPUS_LLM_DAILY_USD", DAILY_USD)
        price_in, price_out = _amounts(settings, "HIPPOCAMPUS_LLM_PRICES", PRICES)
        return cls(provider, model, url, key.strip(), (price_in, price_out), Allowance(ledger, daily))

    def ask(self, system: str, prompt: str, schema: dict[str, Any], max_tokens: int = 2000) -> dict[str, Any]:
        """A JSON object that should, but need not, fit `schema`: check it. The prompt is masked first."""
        system, prompt = with_schema(system, schema), mask(prompt)
        try:
            return self._answer(system, prompt, schema, max_tokens)
        except _CutShort:
            return self._answer(system, prompt, schema, max_tokens * _MORE_ROOM)

    def _answer(self, system: str, prompt: str, schema: dict[str, Any], max_tokens: int) -> dict[str, Any]:
        *preferred, plainest = self._requests(system, prompt, schema, max_tokens)
        for request in preferred:
            try:
                return object_in(self._send(request, max_tokens))
            except _BadRequest:
                continue  # Servers differ in how they can be asked for JSON.
        return object_in(self._send(plainest, max_tokens))

    def _requests(self, system: str, prompt: str, schema: dict[str, Any], limit: int) -> list[dict[str, Any]]:
        question = {"role": "user", "content": prompt}
        if self.provider == "anthropic":
            plain = {"model": self.model, "max_tokens": limit, "system": system, "messages": [question]}
            return [plain | {"output_config": {"format": {"type": "json_schema", "schema": schema}}}, plain]
        limit_name = "max_completion_tokens" if self.url == _PROVIDERS["openai"][0] else "max_tokens"
        plain = {
            "model": self.model,
            limit_name: limit,
            "messages": [{"role": "system", "content": system}, question],
        }
        strict = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        return [
            plain | {"response_format": strict},
            plain | {"response_format": {"type": "json_object"}},
            plain,
        ]

    def _send(self, request: dict[str, Any], max_tokens: int) -> str:
        body = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        # No token is shorter than a byte. A call that times out may still be billed, so its booking stays.
        reservation = self.allowance.reserve(self._cost(len(body) + _FRAMING_TOKENS, max_tokens))
        response = self._post(body)
        if not response.is_success:
            self.allowance.settle(reservation, 0)
            raise _refusal(response)
        try:
            answer = response.json()
            usage = answer.get("usage") or {}
            if self.provider == "anthropic":
                text = "".join(block["text"] for block in answer["content"] if block["type"] == "text")
                tokens = usage.get("input_tokens"), usage.get("output_tokens")
                is_cut = answer.get("stop_reason") == "max_tokens"
            else:
                text = str(answer["choices"][0]["message"]["content"] or "")
                tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
                is_cut = answer["choices"][0].get("finish_reason") == "length"
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LLMError(f"{self.url} did not answer as an {self.provider} server does.") from error
        if all(isinstance(count, int) and count > 0 for count in tokens):
            self.allowance.settle(reservation, self._cost(*tokens))
        if is_cut:
            raise _CutShort(f"The model's answer was cut off at {max_tokens:,} tokens.")
        return text

    def _post(self, body: bytes) -> httpx.Response:
        headers = {"Content-Type": "application/json"}
        if self.provider == "anthropic":
            path = "/v1/messages"
            headers |= {"x-api-key": self.key, "anthropic-version": "2023-06-01"}
        else:
            path = "/chat/completions"
            headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            url = httpx.URL(self.url + path)
            return outgoing.send(
                "POST", url, content=body, headers=headers, seconds=_TIMEOUT_SECONDS, attempts=3
            )
        except (outgoing.NoReply, httpx.InvalidURL, UnicodeError) as error:
            raise LLMError(f"Cannot reach {self.url}: {error}") from error

    def _cost(self, tokens_in: Any, tokens_out: Any) -> float:
        return (tokens_in * self.prices[0] + tokens_out * self.prices[1]) / 1_000_000


def _amounts(settings: Mapping[str, str], name: str, default: str) -> list[float]:
    given = settings.get(name) or default
    try:
        amounts = [float(part) for part in given.split(",")]
    except ValueError:
        amounts = []
    if len(amounts) != default.count(",") + 1 or not all(0 <= amount < math.inf for amount in amounts):
        raise LLMError(f"{name} is {given!r}; write dollars, as in {default}.")
    return amounts


def _refusal(response: httpx.Response) -> LLMError:
    status = response.status_code
    message = f"The LLM server answered {status}: {mask(response.text[:2000])[:300]}"
    return _BadRequest(message) if status in (400, 422) else LLMError(message)


def with_schema(system: str, schema: dict[str, Any]) -> str:
    return f"{system}\n\nAnswer with one JSON object of this schema:\n{json.dumps(schema)}"


def object_in(text: str) -> dict[str, Any]:
    """Small models wrap their JSON in thoughts and code fences."""
    text = re.sub(r"<think>.*?</think>", "", text, flags=re.DOTALL)
    try:
        return json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError) as error:
        raise LLMError("The model's answer holds no complete JSON object.") from error
