"""How long a large table's temporary files and its cluster are kept."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import TypeVar

from untaught.stream.parts import spilled
from untaught.stream.visiting import Parts

T = TypeVar("T")


class Lease:
    """Holds them until nothing refers to it any more. The parts that it hands out do, and so do those made of them."""

    def __init__(self, scheduler: str | None) -> None:
        self._stack = ExitStack()
        self.client = None
        weakref.finalize(self, self._stack.close)
        if scheduler is not None:
            from untaught.stream.scheduler import connect

            self.client = self._stack.enter_context(connect(scheduler))

    def covering(self, parts: Parts[T]) -> Parts[T]:
        """The same parts, which keep this lease alive."""
        return replace(parts, lease=self)

    def keep(self, parts: Parts[T], name: str) -> Parts[T]:
        """The parts, made now and only once."""
        bare = replace(parts, lease=None)  # the stack outlives its lease, so it must not refer to it
        return self.covering(self._stack.enter_context(bare.kept(name=name)))

    def hold(self, parts: Iterator[T]) -> Parts[T]:
        """Parts that can be had only once."""
        return self.covering(self._stack.enter_context(spilled(parts, client=self.client)))
