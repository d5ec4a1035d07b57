"""Rows in parts that can be visited again: pieces of an array, of a file, or of a Dask collection.

A part is whatever has a length and can be indexed by row numbers, such as a matrix or a Polars frame. It may be empty.
Results always come back in the order of the parts, so where they ran never changes a sum.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from operator import getitem
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from untaught.core.arrays import Indices
from untaught.core.pool import n_threads, threads
from untaught.core.progress import RowCount, stage

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Visit:
    """What is done with one part: `work(part, *arguments)`, after the steps that turn its source into it."""

    steps: tuple[Callable[[Any], Any], ...]
    work: Callable[..., Any]
    arguments: tuple[Any, ...] = ()

    def run(self, part: Any, n_threads: int = 1) -> Any:
        """On a Dask worker every core already has a task, so by default the kernels stay on the calling thread."""
        with threads(n_threads):
            for step in self.steps:
                part = step(part)
            return self.work(part, *self.arguments)


@dataclass(frozen=True, eq=False)
class Parts(ABC, Generic[T]):
    """Each part is made from one of `sources` by the `steps`, afresh on every visit."""

    sources: Sequence[Any]
    steps: tuple[Callable[[Any], Any], ...] = ()
    known_sizes: list[int] = field(default_factory=list)  # shared with the parts that `then` makes
    lease: object = None  # whatever keeps the sources readable for as long as it is referred to

    def __len__(self) -> int:
        return len(self.sources)

    @abstractmethod
    def _run(self, sources: Sequence[Any], visits: Sequence[Visit], small: bool) -> Iterator[Any]:
        """The result of each visit, in order. Unless they are `small`, only a few may wait to be read."""

    @abstractmethod
    def kept(self, folder: Path | None = None, name: str = "") -> AbstractContextManager[Parts[T]]:
        """The same parts, made once for many visits: in a temporary file inside `folder`, or held by the workers."""

    def then(self, convert: Callable[[T], R]) -> Parts[R]:
        """These parts after `convert`, which must keep the number of rows. Nothing is computed yet."""
        converted: Any = replace(self, steps=(*self.steps, convert))
        return converted

    def beside(self, *others: Parts[Any]) -> Parts[Any]:
        """Tuples of each part and its fellows in `others`, which are cut alike and visited in the same place."""
        every = self, *others
        sources = [list(fellows) for fellows in zip(*(each.sources for each in every), strict=True)]
        sizes = next((each.known_sizes for each in every if each.known_sizes), None) or self.sizes.tolist()
        steps = (partial(_each_made, [Visit(each.steps, itself) for each in every]),)
        return replace(self, sources=sources, steps=steps, known_sizes=sizes)

    def map(self, work: Callable[..., R], *each: Iterable[Any], name: str = "", small: bool = False) -> Iterator[R]:
        """`work(part, *its item of each)` for every part, in order. With a `name`, a progress bar follows it.

        Where the results are `small`, a cluster is given all the parts at once.

        >>> from untaught.stream.parts import array_parts
        >>> list(array_parts(np.ones((5, 2)), part_rows=2).map(np.sum))
        [np.float64(4.0), np.float64(4.0), np.float64(2.0)]
        """
        visits = [Visit(self.steps, work, tuple(own)) for _, *own in zip(self.sources, *each, strict=False)]
        results = self._run(self.sources, visits, small)
        return self._followed(results, name) if name else results

    @property
    def sizes(self) -> Indices:
        """The rows in each part. Unless they were given, the first use counts them."""
        if not self.known_sizes:
            self.known_sizes[:] = self.map(len, small=True)
        return np.array(self.known_sizes, np.int64)

    @property
    def firsts(self) -> Indices:
        """The number, among all rows, of each part's first."""
        return self.sizes.cumsum() - self.sizes

    @property
    def n_rows(self) -> int:
        """The rows in all parts."""
        return int(self.sizes.sum())

    def positions(self, size: int, rng: np.random.Generator) -> Indices:
        """The rising numbers of `size` different random rows, or of all. How the rows are cut does not matter."""
        n_rows = self.n_rows
        return np.sort(rng.choice(n_rows, size, replace=False, shuffle=False)) if size < n_rows else np.arange(n_rows)

    def take(self, positions: Indices) -> list[T]:
        """The rows with these rising numbers: a piece from each part that has any. Other parts are not visited."""
        firsts = self.firsts
        own = np.split(positions, positions.searchsorted(firsts[1:]))
        visited = [at for at in range(len(self)) if len(own[at])]
        visits = [Visit(self.steps, getitem, (own[at] - firsts[at],)) for at in visited]
        return list(self._run([self.sources[at] for at in visited], visits, small=True))

    def _followed(self, results: Iterator[R], name: str) -> Iterator[R]:
        sizes = self.known_sizes or [1] * len(self)
        with stage(name, RowCount(sum(sizes)) if self.known_sizes else len(self)) as advance:
            for result, size in zip(results, sizes, strict=True):
                yield result
                advance(size)


def itself(part: T) -> T:
    """The work that leaves a part as it is."""
    return part


def _each_made(visits: list[Visit], sources: list[Any]) -> tuple[Any, ...]:
    return tuple(visit.run(source, n_threads()) for visit, source in zip(visits, sources, strict=True))
