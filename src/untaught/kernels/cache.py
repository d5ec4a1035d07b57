"""Compiled kernels on disk.

Numba's own cache misses edits to a callee in another file, raises where no folder is writable, ignores
NUMBA_BOUNDSCHECK when warm, and shares an index file that two first runs can scramble. This one keeps a checksummed
file for each compiled signature, in a folder named after everything that decides the machine code.
"""

import hashlib
import os
import pickle
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from untaught.core.disk_cache import cache_root, read_cached, write_cached
from untaught.core.progress import announce_compiling


@cache
def cache_folder() -> Path:
    """That of these kernels, as these libraries compile them."""
    settings = sys.version, numba.__version__, llvmlite.__version__, np.__version__, os.getenv("NUMBA_BOUNDSCHECK")
    digest = hashlib.sha256(repr(settings).encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return cache_root() / f"kernels-{digest.hexdigest()[:16]}"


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
        if payload := read_cached(self._path(sig, target_context.codegen())):
            return _rebuild(target_context, *pickle.loads(payload))
        announce_compiling()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:
            raise TypeError(f"Kernel {self._name} holds an address of this process, so it cannot be cached.")
        module = cres.library._get_module_for_linking()
        symbols = {each.name for each in (*module.functions, *module.global_variables) if not each.is_declaration}
        write_cached(self._path(sig, cres.codegen), serialize.dumps((symbols, *cres._reduce())))


def _rebuild(target_context: Any, symbols: set[str], library: Any, *rest: Any) -> CompileResult:
    """Numba would parse the kernel's bitcode to list its `symbols`, which is most of the time that loading takes.

    Here it is parsed only if a kernel that calls this one has to be compiled.
    """
    name, kind, (machine_code, bitcode) = library
    target_context.codegen()._engine._defined_symbols |= symbols
    rebuilt = CompileResult._rebuild(target_context, (name, kind, (machine_code, _empty_bitcode())), *rest)
    rebuilt.library._get_module_for_linking = partial(binding.parse_bitcode, bitcode)
    return rebuilt


@cache
def _empty_bitcode() -> bytes:
    return binding.parse_assembly("").as_bitcode()
