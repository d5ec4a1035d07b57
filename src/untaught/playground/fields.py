"""Reading a request. Whatever is malformed or too large raises an `InputError` that names it."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from starlette.requests import Request

from untaught.core.errors import InputError, LimitError, require_count, require_number

MOST_JSON_BYTES = 1_000_000


@dataclass(frozen=True)
class Fields:
    """A request's JSON object."""

    given: dict[str, Any]

    def has(self, name: str) -> bool:
        """Whether the field is there, and not null."""
        return self.given.get(name) is not None

    def count(self, name: str, least: int, most: int) -> int:
        """A whole number in a range."""
        if (count := require_count(name, self.given.get(name), least)) > most:
            raise InputError(f"{name} must be at most {most:,}.")
        return count

    def number(self, name: str, least: float, most: float) -> float:
        """A number in a range."""
        return require_number(name, self.given.get(name), least, most)

    def text(self, name: str) -> str:
        """A string."""
        if not isinstance(text := self.given.get(name), str):
            raise InputError(f"{name} must be text.")
        return text

    def texts(self, name: str, most: int) -> list[str]:
        """A list of strings."""
        return [Fields({name: item}).text(name) for item in self.items(name, most)]

    def items(self, name: str, most: int) -> list[Any]:
        """A list of at most `most` items."""
        if not isinstance(items := self.given.get(name), list) or len(items) > most:
            raise InputError(f"{name} must be a list of at most {most:,} items.")
        return items

    def parts(self, name: str, most: int) -> list["Fields"]:
        """A list of objects."""
        return [_fields(item, f"Each of {name}") for item in self.items(name, most)]


async def read_fields(request: Request) -> Fields:
    """The request's body, as JSON."""
    body = b"".join([chunk async for chunk in chunks_of(request, MOST_JSON_BYTES, "The request is too large.")])
    try:
        given = json.loads(body, parse_int=lambda digits: int(digits) if len(digits) < 20 else float(digits))
        json.dumps(given, ensure_ascii=False).encode()  # refuses half a surrogate pair, which no file can hold
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON.") from None
    return _fields(given, "The request")


async def chunks_of(request: Request, most_bytes: int, refusal: str) -> AsyncIterator[bytes]:
    """The body as it arrives, up to a limit. A length that is not announced is counted."""
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise LimitError(refusal)
    async for chunk in request.stream():
        if (most_bytes := most_bytes - len(chunk)) < 0:
            raise LimitError(refusal)
        yield chunk


def _fields(given: Any, name: str) -> Fields:
    if not isinstance(given, dict):
        raise InputError(f"{name} must be a JSON object.")
    return Fields(given)
