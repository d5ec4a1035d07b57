"""Compiled kernels on disk.

Numba's own cache misses edits to a callee in another file, raises where no folder is writable, ignores
NUMBA_BOUNDSCHECK when warm, and shares an index file that two first runs can scramble. This one keeps a checksummed
file for each compiled signature, in a folder named after everything that decides the machine code.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import llvmlite
import numba
import numpy as np
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from platformdirs import user_cache_path

from untaught.core.progress import announce_compiling

_CHECKSUM_BYTES = hashlib.sha256().digest_size


@cache
def cache_folder() -> Path:
    """Under UNTAUGHT_CACHE_DIR, else NUMBA_CACHE_DIR, else the user's cache folder."""
    settings = sys.version, numba.__version__, llvmlite.__version__, np.__version__, os.getenv("NUMBA_BOUNDSCHECK")
    digest = hashlib.sha256(repr(settings).encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    root = os.getenv("UNTAUGHT_CACHE_DIR") or vars(config)["CACHE_DIR"] or user_cache_path("untaught")
    return Path(root) / f"kernels-{digest.hexdigest()[:16]}"


class KernelCache(NullCache):
    """The cache of one kernel. A file that is missing, damaged or unwritable only costs a compilation."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _path(self, argument_types: Any, codegen: Any) -> Path:
        key = repr((argument_types, codegen.magic_tuple()))
        return cache_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would refresh the context first, which imports its whole library of implementations. Kernels are
        # compiled without its runtime, so loading one needs none of that.
        with suppress(OSError):
            stored = self._path(sig, target_context.codegen()).read_bytes()
            checksum = stored[:_CHECKSUM_BYTES]
            payload = stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                return CompileResult._rebuild(target_context, *pickle.loads(payload))
        announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:
            raise TypeError(f"Kernel {self._name} holds an address of this process, so it cannot be cached.")
        payload = serialize.dumps(cres._reduce())
        path = self._path(sig, cres.codegen)
        partial = path.with_name(f"{uuid4().hex}.partial")
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
