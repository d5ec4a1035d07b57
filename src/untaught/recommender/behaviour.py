"""Signals from the log alone: what goes with the items that a user has."""

import numpy as np
from scipy.sparse import csr_array

from untaught.core.arrays import Array, Indices
from untaught.core.pool import n_workers, run_rows
from untaught.kernels.taste import closest_items
from untaught.recommender.history import Interactions
from untaught.recommender.signals import Signal, scaled_rows

N_CLOSEST = 64
WIDEST_SPAN = 1000  # events to either side, so that a robot with every item costs no more than its share
NEXT_SPAN = 3
NEARBY_SPAN = 8
HALF_LIVES = (15, 1.5)  # in a user's later events
SHARPNESS = 3  # a power of closeness, at which one near twin outweighs many loose ties
FAINTEST = 0.03
FEW = 3  # as if each item had this many more users, with nothing in common


def memories(history: Interactions) -> list[csr_array]:
    """Each user's items with weights that add up to nearly 1: all alike, then fading ever faster with later events."""
    weights = [np.ones(len(history.items))]
    if history.times is not None:
        n_later = history.starts[history.users + 1] - history.visits[1]
        weights += [0.5 ** (n_later / half_life) for half_life in HALF_LIVES]
    matrices = [history.matrix(np.where(own < FAINTEST, 0, own)) for own in weights]
    for matrix in matrices:
        matrix.eliminate_zeros()
    return [scaled_rows(matrix, 1 / (matrix.sum(axis=1) + 1)) for matrix in matrices]


def neighbour_signals(history: Interactions, lefts: list[csr_array]) -> list[Signal]:
    """Items that share users with a user's own; with dates, also those chosen beside them, and straight after."""
    events = np.arange(len(history.items))
    shared = _closest(history, events - WIDEST_SPAN, events + WIDEST_SPAN, 0.5)
    sharpened = (shared / shared.data.max(initial=1e-9)).power(SHARPNESS)
    signals = [Signal("neighbours", lefts[0], shared), *(Signal("neighbours", left, sharpened) for left in lefts[:2])]
    if history.times is None:
        return signals
    lows, highs = history.visits
    beside = _closest(history, lows - NEARBY_SPAN, highs + NEARBY_SPAN, 0.5)
    after = _closest(history, highs, highs[np.minimum(highs + NEXT_SPAN, len(highs)) - 1], 0)
    signals += [Signal("neighbours", left, beside) for left in lefts]
    return signals + [Signal("next", left, after) for left in lefts[1:]]


def _closest(history: Interactions, lows: Indices, highs: Indices, discount: float) -> csr_array:
    """For each item, those most often within its events' spans. `discount` is how far popular ones are marked down."""
    events = np.arange(len(lows))
    n_items = history.n_items
    lows = np.maximum(lows, np.maximum(history.starts[history.users], events - WIDEST_SPAN))
    highs = np.minimum(highs, np.minimum(history.starts[history.users + 1], events + WIDEST_SPAN))
    spans = lows, highs, (np.maximum(highs - lows, 1) ** -0.5).astype(np.float32)
    scales = ((history.counts + FEW) ** -float(discount)).astype(np.float32)
    found = np.zeros((n_items, N_CLOSEST), np.int32), np.zeros((n_items, N_CLOSEST), np.float32)
    scratch: list[tuple[Array, Array]] = [
        (np.zeros(n_items, np.float32), np.empty(n_items + 1, np.int32)) for _ in range(n_workers())
    ]
    by_item = history.by_item

    def work(start: int, stop: int, worker: int) -> None:
        closest_items(by_item, history.items, spans, scales, start, stop, found, scratch[worker])

    run_rows(work, n_items, 32, "Finding similar items")
    matrix = csr_array((found[1].ravel(), found[0].ravel(), np.arange(n_items + 1) * N_CLOSEST), (n_items, n_items))
    matrix.eliminate_zeros()
    return scaled_rows(matrix, (history.counts + FEW) ** (discount - 1.0))
