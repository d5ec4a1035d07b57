"""Making parts: of an array, of loaders or of a spill, to be visited here or on a cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from itertools import compress, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from untaught.core.arrays import Indices
from untaught.core.extras import require_extra
from untaught.core.pool import n_threads
from untaught.core.spill import spill_file
from untaught.stream.visiting import Parts, Visit, itself

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")

PART_CELLS = 2**21

_MOST_AT_ONCE = 4  # parts in this process; any further threads work inside them


class _Here(Parts[T]):
    """Parts that are visited in this process, a few at a time."""

    def _run(self, sources: Sequence[Any], visits: Sequence[Visit], small: bool) -> Iterator[Any]:
        at_once = min(n_threads(), _MOST_AT_ONCE, len(sources))
        if at_once <= 1:
            yield from (visit.run(source, n_threads()) for source, visit in zip(sources, visits, strict=True))
            return
        executor = ThreadPoolExecutor(at_once, "untaught-parts")
        waiting = deque[Future[Any]]()
        try:
            for source, visit in zip(sources, visits, strict=True):
                waiting.append(executor.submit(copy_context().run, visit.run, source, -(-n_threads() // at_once)))
                if len(waiting) > at_once:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            executor.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def kept(self, folder: Path | None = None, name: str = "") -> Generator[Parts[T]]:
        with spilled(self.map(itself, name=name), folder) as held:
            yield replace(held, known_sizes=self.known_sizes)


def in_parts(loaders: Sequence[Callable[[], T]], client: Client | None = None, sizes: Iterable[int] = ()) -> Parts[T]:
    """The parts that `loaders` return: here or, given a Dask `client`, on its workers."""
    if client is None:
        return _Here(loaders, (_load,), list(sizes))
    from untaught.stream.workers import OnWorkers

    return OnWorkers(loaders, (_load,), list(sizes), client=client)


def one_part(part: T, n_rows: int) -> Parts[T]:
    """Rows that are in memory as they are."""
    return _Here([part], (), [n_rows])


def some_of(parts: Parts[T], places: Parts[Indices]) -> Parts[T]:
    """Of each part, the rows at its `places`. Parts that are left with none are dropped."""
    sizes = places.sizes.tolist()
    taken = parts.beside(places).then(_taken)
    return replace(taken, sources=list(compress(taken.sources, sizes)), known_sizes=list(filter(None, sizes)))


def array_parts(rows: Any, part_rows: int | None = None) -> Parts[Any]:
    """Consecutive views of an array, which may be mapped from a file."""
    edges = [*range(0, len(rows), part_rows or PART_CELLS // max(rows.shape[1], 1) + 1), len(rows)]
    return _Here([rows[start:stop] for start, stop in pairwise(edges)], (), np.diff(edges).tolist())


@contextmanager
def spilled(parts: Iterable[T], folder: Path | None = None, client: Client | None = None) -> Generator[Parts[T]]:
    """Parts that can be read only once, kept for as long as the context lasts: on disk, or by a `client`'s workers."""
    if client is not None:
        from untaught.stream.workers import held_by

        with held_by(client, [client.scatter([part], hash=False)[0] for part in parts], []) as held:
            yield held
        return
    with spill_file(folder) as write:
        yield in_parts([write(part) for part in parts])


def dask_module() -> Any:
    """`stream.collections`, which is imported only for Dask input."""
    require_extra("dask", "Dask input")
    from untaught.stream import collections

    return collections


def _load(loader: Callable[[], T]) -> T:
    return loader()


def _taken(pair: tuple[Any, Indices]) -> Any:
    return pair[0][pair[1]]
