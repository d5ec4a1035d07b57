"""How a kernel is compiled.

Compile time is a product feature: write plain loops, and allocate outside. Slice assignment, sorting and array
expressions each cost over a second. Nothing may assume away NaN (no `fastmath=True`), and nothing may recurse.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

from untaught.kernels.cache import KernelCache

Kernel = Callable[..., Any]

# Without the runtime (`_nrt`) there are no reference counts in inner loops, and a kernel cannot allocate.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Any) -> Kernel:
    """Compile `function` on first use, without the GIL, and keep the result on disk."""
    if "<locals>" in function.__qualname__:
        raise TypeError("A kernel made inside a function needs a name of its own: use `variant`.")
    compiled = njit(**_OPTIONS)(function)
    compiled._cache = KernelCache(f"{function.__module__.removeprefix('untaught.kernels.')}.{function.__qualname__}")
    return compiled


def step(function: Any) -> Kernel:
    """A part of a kernel, which only kernels call. It compiles faster, as it has no entry from Python."""
    return njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function)


def variant(name: str, compile_as: Callable[[Any], Kernel] = kernel) -> Callable[[Any], Kernel]:
    """For a kernel or step that a factory makes once per `name` (a metric, say): keeps the versions apart."""

    def decorate(function: Any) -> Kernel:
        function.__qualname__ = f"{function.__name__}_{name}"
        return compile_as(function)

    return decorate
