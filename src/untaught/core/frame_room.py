"""Room on CPython's stack of frames, for deep work such as importing and compiling.

Frames live in chunks of 16 KB, and a chunk is given back to the system as soon as it is empty. A loop that happens to
sit at the end of one maps and unmaps memory for every call that it makes, which is fifty times a call's usual cost.
"""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

# Chunks grow in powers of two, so a frame of just over 512 KB leaves as much for those above it. It is never touched.
FRAME_WORDS = 2**16


def with_frame_room(work: Callable[..., T], *arguments: Any) -> T:
    """Call `work` in a chunk that it will not outgrow."""
    return work(*arguments)


with_frame_room.__code__ = with_frame_room.__code__.replace(co_stacksize=FRAME_WORDS)
