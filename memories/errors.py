"""Why an action or a lookup refused. Each way in turns these into its own kind of reply."""

from typing import Any, TypeVar

from memories.redaction import mask

Row = TypeVar("Row")


class Refusal(Exception):
    status = 400
    code = "refused"

    def __init__(self, message: str, *, code: str = "", **details: Any) -> None:
        # A message may quote what the caller sent, and may end up in a log.
        self.message = mask(message).encode(errors="replace").decode()
        self.code = code or self.code
        self.details = details
        super().__init__(self.message)

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.details["retry_after"])} if "retry_after" in self.details else {}


class Invalid(Refusal):
    """The input is malformed or past a limit."""

    code = "invalid"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    """Missing or hidden: the caller cannot tell which."""

    status = 404
    code = "not_found"


class Clash(Refusal):
    """The input is fine, but the store's present state stands against it."""

    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class TooMany(Refusal):
    status = 429
    code = "too_many_requests"


def or_not_found(row: Row | None, what: str) -> Row:
    """The row that a lookup gave, or the one refusal for both a missing and a hidden one."""
    if row is None:
        raise NotFound(f"There is no such {what}.")
    return row
