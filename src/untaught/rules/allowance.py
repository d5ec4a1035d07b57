"""Refusing a search that explodes: when its results pass a limit, or sooner, when random probes show that they will."""

from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic
from typing import TypeVar

import numpy as np

from untaught.core.errors import LimitError
from untaught.core.pool import run_blocks
from untaught.rules.baskets import Baskets

Counted = TypeVar("Counted", bound=Sized)

MAX_RESULTS = 10_000_000
SECONDS_BEFORE_PROBING = 0.5
# A probe is unbiased, so it overshoots 8 times over in at most one try of 8 (Markov's inequality). The chance that
# 8 of 12 do, and so refuse a search that would have fitted, is under 1 in 50,000 for any data.
N_PROBES = 12
N_PROBES_TO_REFUSE = 8
OVERSHOOT = 8


class ExplosionError(LimitError):
    """A search with more results than its limit."""


@dataclass
class Allowance:
    """Runs searches, and counts their results against one limit."""

    limit: int
    refusal: str
    probe: Callable[[np.random.Generator], float] | None = None
    _spent: int = 0
    _started: float = field(default_factory=monotonic)
    _lock: Lock = field(default_factory=Lock)

    def gather(self, search: Callable[[int, int], Iterator[Counted]], n_blocks: int, name: str) -> list[Counted]:
        """What `search(block, worker)` yields for each block, in order. It must yield often, if only empty pieces."""
        stopped = False

        def collect(block: int, worker: int) -> list[Counted]:
            nonlocal stopped
            pieces = []
            try:
                for piece in search(block, worker):
                    if stopped:
                        break
                    self.spend(len(piece))
                    pieces.append(piece)
            except BaseException:
                stopped = True
                raise
            return pieces

        try:
            return [piece for pieces in run_blocks(collect, n_blocks, name) for piece in pieces]
        finally:
            stopped = True  # Ctrl-C may come while this thread only waits for the others

    def spend(self, n_results: int) -> None:
        """Count results, and refuse if there are too many, or will be."""
        probe = None
        with self._lock:
            self._spent += n_results
            if monotonic() - self._started > SECONDS_BEFORE_PROBING:
                probe = self.probe
                self.probe = None
        if self._spent > self.limit or (probe and self._foresees_explosion(probe)):
            raise ExplosionError(self.refusal)

    def _foresees_explosion(self, probe: Callable[[np.random.Generator], float]) -> bool:
        random = np.random.default_rng(0)
        n_small = 0
        for n_done in range(1, N_PROBES + 1):
            n_small += probe(random) <= OVERSHOOT * self.limit
            if n_done - n_small == N_PROBES_TO_REFUSE or n_small > N_PROBES - N_PROBES_TO_REFUSE:
                break
        return n_small <= N_PROBES - N_PROBES_TO_REFUSE


def estimate_itemsets(
    baskets: Baskets, min_count: int, max_length: int, random: np.random.Generator, *, closed: bool = False
) -> float:
    """An unbiased guess at the number of frequent itemsets, from growing one at random (Knuth's estimate of a tree)."""
    chosen: list[int] = []
    total = 0.0
    like_this = 1.0
    while True:
        frequent = np.setdiff1d(np.flatnonzero(baskets.counts >= min_count), chosen)
        if chosen and not (closed and (baskets.counts[frequent] == len(baskets)).any()):
            total += like_this
        if not len(frequent) or len(chosen) == min(max_length, 40):
            return total
        chosen.append(random.choice(frequent))
        like_this *= len(frequent) / len(chosen)  # a set of k items is reached from each of its k subsets
        baskets = baskets.take(baskets.holders(chosen[-1]))
