"""Files that save time on the next run. One that is missing, damaged or unwritable costs that time and no more."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

_CHECKSUM_BYTES = sha256().digest_size


def cache_root() -> Path:
    """UNTAUGHT_CACHE_DIR, else NUMBA_CACHE_DIR, else the user's cache folder."""
    return Path(os.getenv("UNTAUGHT_CACHE_DIR") or os.getenv("NUMBA_CACHE_DIR") or user_cache_path("untaught"))


def read_cached(path: Path) -> bytes | None:
    """What was written there, if it is whole."""
    with suppress(OSError):
        stored = path.read_bytes()
        payload = stored[_CHECKSUM_BYTES:]
        if sha256(payload).digest() == stored[:_CHECKSUM_BYTES]:
            return payload
    return None


def write_cached(path: Path, payload: bytes) -> None:
    """In one step, so that two first runs cannot scramble it."""
    partial = path.with_name(f"{uuid4().hex}.partial")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            partial.write_bytes(sha256(payload).digest() + payload)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
