"""The methods that `dataclasses` writes, kept compiled between runs.

Python keeps a module's bytecode, but compiles each dataclass's `__init__`, `__eq__` and the rest anew in every
process. For our hundreds of classes that is a quarter of the time that the imports take.
"""

import dataclasses
import marshal
import sys
from collections.abc import Generator
from contextlib import contextmanager
from hashlib import sha256
from types import CodeType
from typing import Any

from untaught.core.disk_cache import cache_root, read_cached, write_cached


@contextmanager
def cached_dataclass_methods() -> Generator[None]:
    """The code is found by its whole source, so it is never stale. This is process-wide: for the program alone."""
    path = cache_root() / f"dataclasses-{sha256(sys.version.encode()).hexdigest()[:16]}"
    compiled: dict[str, CodeType] = marshal.loads(stored) if (stored := read_cached(path)) else {}
    n_stored = len(compiled)

    def run(source: str, *namespaces: Any) -> None:
        if source not in compiled:
            compiled[source] = compile(source, "<string>", "exec")
        exec(compiled[source], *namespaces)

    vars(dataclasses)["exec"] = run  # a module's own names come before the builtins
    try:
        yield
    finally:
        del vars(dataclasses)["exec"]
        if len(compiled) > n_stored:
            write_cached(path, marshal.dumps(compiled))
