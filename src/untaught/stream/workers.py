"""Parts that Dask visits: on a cluster's workers, or on whichever scheduler is the caller's default."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import dask
from dask.base import get_scheduler
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from untaught.core.errors import InputError
from untaught.core.pool import n_workers
from untaught.stream.visiting import Parts, Visit, itself

T = TypeVar("T")

_AHEAD = 2  # large results that may wait to be read, for each thread
_GATHERED = 256  # small results in one request
_PATIENCE = 60.0  # seconds without any worker, in which one that died may be replaced


def _untaught(task: Any, source: Any) -> Any:
    """Dask's dashboard names the tasks after this function."""
    return task(source)


@dataclass(frozen=True, eq=False)
class OnWorkers(Parts[T]):
    """The sources are sent to the workers, or are futures that they already hold."""

    client: Client = field(kw_only=True)

    def _run(self, sources: Sequence[Any], visits: Sequence[Visit], small: bool) -> Iterator[Any]:
        with _explained():
            ahead = len(sources) if small else _AHEAD * max(sum(self.client.nthreads().values()), 1)
            waiting = deque[Any]()
            n_sent = 0
            while n_sent < len(sources) or waiting:
                more = slice(n_sent, min(n_sent + ahead - len(waiting), len(sources)))
                waiting.extend(self._submit(sources[more], visits[more]))
                n_sent = more.stop
                batch = [waiting.popleft() for _ in range(min(len(waiting), _GATHERED if small else 1))]
                self._wait_for(batch)
                yield from self.client.gather(batch)

    def kept(self, folder: Path | None = None, name: str = "") -> AbstractContextManager[Parts[T]]:
        futures = self._submit(self.sources, [Visit(self.steps, itself)] * len(self))
        return held_by(self.client, futures, self.known_sizes)

    def _submit(self, sources: Sequence[Any], visits: Sequence[Visit]) -> list[Any]:
        tasks = [visit.run for visit in visits]
        return self.client.map(_untaught, tasks, list(sources), pure=False) if tasks else []

    def _wait_for(self, futures: list[Any]) -> None:
        """Dask itself would wait for ever on a cluster whose last worker has gone."""
        for future in futures:
            while not future.done():
                try:
                    future.exception(timeout=_PATIENCE)
                except TimeoutError:
                    require_workers(self.client, _PATIENCE)
            if future.status == "error":
                future.result()


class InGraph(Parts[T]):
    """The sources are delayed partitions of a Dask collection."""

    def _run(self, sources: Sequence[Any], visits: Sequence[Visit], small: bool) -> Iterator[Any]:
        tasks = self._tasks(sources, visits)
        at_once = _GATHERED if small else _AHEAD * n_workers()
        for first in range(0, len(tasks), at_once):
            yield from dask.compute(*tasks[first : first + at_once])

    def kept(self, folder: Path | None = None, name: str = "") -> AbstractContextManager[Parts[T]]:
        """Without a cluster there is nowhere to hold what may exceed memory, so each visit computes them again."""
        if not isinstance(client := getattr(get_scheduler(), "__self__", None), Client):
            return nullcontext(self)
        made = self._tasks(self.sources, [Visit(self.steps, itself)] * len(self)) if self.steps else self.sources
        return held_by(client, client.compute(list(made)), self.known_sizes)

    @staticmethod
    def _tasks(sources: Sequence[Any], visits: Sequence[Visit]) -> list[Any]:
        return [dask.delayed(_untaught)(visit.run, each) for each, visit in zip(sources, visits, strict=True)]


@contextmanager
def held_by(client: Client, futures: list[Any], sizes: list[int]) -> Generator[Parts[Any]]:
    """The parts that these futures stand for. The workers forget them when the context ends."""
    try:
        yield OnWorkers(futures, (), sizes, client=client)
    finally:
        for future in futures:
            future.release()


@contextmanager
def _explained() -> Generator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError("Several workers died on the same part of the rows. Give them more memory.") from error
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise InputError("The cluster lost some rows, or the connection to its scheduler. Run it again.") from error


def require_workers(client: Client, seconds: float) -> None:
    """Refuse a cluster that gains no worker in that time."""
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        address = client.scheduler_info()["address"]
        raise InputError(f"The scheduler at {address} has no workers. Start one: dask worker {address}") from None
