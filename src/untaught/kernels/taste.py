"""Recommending: counting items that share users, and scoring items for a user through a table of item rows.

A sparse matrix is a tuple of its CSR arrays: starts (int64), columns (int32) and values (float32).
"""

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.jit import kernel, step


@step
def _offer(best: Array, scores: Array, n_held: int, item: int, score: float) -> int:
    """Keep the highest scores in order, and of equal ones the lowest items. Returns how many are held."""
    at = n_held
    while at and (score > scores[at - 1] or (score == scores[at - 1] and item < best[at - 1])):
        if at < len(best):
            best[at] = best[at - 1]
            scores[at] = scores[at - 1]
        at -= 1
    if at < len(best):
        best[at] = item
        scores[at] = score
    return min(n_held + 1, len(best))


@kernel
def count_pairs(by_item: tuple, items: Array, lows: Array, highs: Array, start: int, stop: int, counts: Array) -> None:
    """For each event with an item from `start` to `stop`, add 1 for the items of events `lows` to `highs`."""
    starts, events = by_item
    for item in range(start, stop):
        row = counts[item]
        for event in events[starts[item] : starts[item + 1]]:
            for other in items[lows[event] : highs[event]]:
                row[np.uint32(other)] += 1


@kernel
def closest_items(
    by_item: tuple, items: Array, spans: tuple, scales: Array, start: int, stop: int, found: tuple, scratch: tuple
) -> None:
    """As `count_pairs`, with each event's weight and each other item's scale, keeping only a row's largest."""
    starts, events = by_item
    lows, highs, weights = spans
    closest, closeness = found
    tally, met = scratch
    for item in range(start, stop):
        n_met = 0
        for event in events[starts[item] : starts[item + 1]]:
            for other in items[lows[event] : highs[event]]:
                met[n_met] = other
                n_met += tally[np.uint32(other)] == 0
                tally[np.uint32(other)] += weights[event]
        best = closest[item]
        scores = closeness[item]
        n_held = 0
        for other in met[:n_met]:
            score = tally[other] * scales[other]
            tally[other] = 0
            if other != item and score >= scores[-1]:
                n_held = _offer(best, scores, n_held, other, score)


@step
def _add_dense(left: tuple, user: int, right: Array, sums: Array) -> None:
    starts, columns, values = left
    at = starts[user]
    stop = starts[user + 1]
    while at < stop:
        # Two rows a pass halve the stores. An odd last row is paired with itself, at no weight.
        other = min(at + 1, stop - 1)
        first = right[columns[at]]
        second = right[columns[other]]
        first_weight = values[at]
        second_weight = values[other] if other > at else np.float32(0)
        for item in range(len(first)):
            sums[item] += first_weight * first[item] + second_weight * second[item]
        at += 2


@kernel
def rank_items(
    users: Array, seen: tuple, dense: tuple, sparse: tuple, everyone: tuple, top: Array, scratch: tuple
) -> None:
    """Each user's best unseen items by `(max(dense sum, 0) + sparse sum + base) * boost`.

    The dense table covers the first items. Any other that the sparse one does not reach is taken in `fallback` order.
    """
    dense_left, dense_right = dense
    (starts, columns, values), (right_starts, right_items, right_values) = sparse
    cohorts, bases, boosts, fallbacks = everyone
    seen_starts, seen_items = seen
    sums, met, scores = scratch
    n_dense = dense_right.shape[1]
    for place in range(len(users)):
        user = users[place]
        n_met = 0
        base = bases[cohorts[user]]
        boost = boosts[cohorts[user]]
        fallback = fallbacks[cohorts[user]]
        _add_dense(dense_left, user, dense_right, sums)
        for item in range(n_dense):
            sums[item] = max(sums[item], np.float32(1e-30))  # not 0, which marks an item as yet to be met
        for at in range(starts[user], starts[user + 1]):
            for cell in range(right_starts[columns[at]], right_starts[columns[at] + 1]):
                item = np.uint32(right_items[np.uint64(cell)])
                met[n_met] = item
                n_met += sums[item] == 0
                sums[item] += max(values[at] * right_values[np.uint64(cell)], np.float32(1e-30))
        own = seen_items[seen_starts[user] : seen_starts[user + 1]]
        for item in own:
            sums[item] = -np.inf
        best = top[place]
        n_held = 0
        least = np.float32(0)
        for at in range(n_dense + n_met + len(fallback)):
            is_fallback = at >= n_dense + n_met
            item = at if at < n_dense else fallback[at - n_dense - n_met] if is_fallback else met[at - n_dense]
            if is_fallback and sums[item] != 0:
                continue
            score = (sums[item] + base[item]) * boost[item]
            if score >= least:
                n_held = _offer(best, scores, n_held, item, score)
                least = scores[n_held - 1] if n_held == len(best) else least
            elif is_fallback:
                break
        for item in range(n_dense):
            sums[item] = 0
        for item in met[:n_met]:
            sums[item] = 0
        for item in own:
            sums[item] = 0


@kernel
def score_dense(users: Array, wanted: Array, left: tuple, right: Array, found: tuple) -> None:
    """For each user's `wanted` items, the sum over `left`, and which row adds most. -1 is no item."""
    starts, columns, values = left
    sums, largest, sources = found
    for place in range(len(users)):
        for at in range(starts[users[place]], starts[users[place] + 1]):
            row = right[columns[at]]
            for slot in range(wanted.shape[1]):
                if 0 <= wanted[place, slot] < len(row):
                    term = values[at] * row[wanted[place, slot]]
                    sums[place, slot] += term
                    if term > largest[place, slot]:
                        largest[place, slot] = term
                        sources[place, slot] = columns[at]


@kernel
def score_sparse(users: Array, wanted: Array, left: tuple, right: tuple, found: tuple, slots: Array) -> None:
    """As `score_dense`. `slots` has a cell an item and one more, and is all -1 between calls."""
    starts, columns, values = left
    right_starts, right_items, right_values = right
    sums, largest, sources = found
    for place in range(len(users)):
        for slot in range(wanted.shape[1]):
            slots[wanted[place, slot]] = slot
        for at in range(starts[users[place]], starts[users[place] + 1]):
            for cell in range(right_starts[columns[at]], right_starts[columns[at] + 1]):
                slot = slots[np.uint32(right_items[np.uint64(cell)])]
                if slot >= 0:
                    term = values[at] * right_values[cell]
                    sums[place, slot] += term
                    if term > largest[place, slot]:
                        largest[place, slot] = term
                        sources[place, slot] = columns[at]
        for item in wanted[place]:
            slots[item] = -1
