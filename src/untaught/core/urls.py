"""Telling a URL from a path, and keeping its password out of whatever is shown."""

import re
from typing import Any, TypeGuard

_URL = re.compile(r"[A-Za-z][\w+:]+://")
_SECRET = r"\w*(?:password|passwd|pwd|secret|token)="
# In this order, as a parameter may hold an @. A URL that has been through `Path` has one slash.
_PASSWORDS = (
    (rf"(\w:/.*?[?&])(?:{_SECRET}[^&\n]*&?)", r"\1"),
    (r"(\w\w:/+[^:/\s]*):.*@", r"\1@"),
    (rf"\b((?:host|dbname|user)=.*?)\s+{_SECRET}(?:'[^']*'|[^\s'\"]*)", r"\1"),  # libpq's other form
)


def is_url(source: Any) -> TypeGuard[str]:
    """Whether a source is text such as postgresql://host/shop."""
    return isinstance(source, str) and bool(_URL.match(source))


def without_passwords(text: str) -> str:
    """A URL, or a message that quotes one.

    >>> without_passwords("postgresql://ana:p@ss/1@db:5432/shop?password=a@b&sslmode=require&sslpassword=c")
    'postgresql://ana@db:5432/shop?sslmode=require'
    """
    bare = text
    for pattern, kept in _PASSWORDS:
        n_found = 1
        while n_found:
            bare, n_found = re.subn(pattern, kept, bare, flags=re.IGNORECASE)
    return text if bare == text else bare.rstrip("?&")
