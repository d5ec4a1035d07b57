"""The baskets that hold given itemsets: how many there are, and what chance would put in them."""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import Array
from untaught.kernels.baskets import count_shared
from untaught.kernels.jit import kernel, step


class Chances(NamedTuple):
    """Baskets in classes of like size, and how likely each item is along a grid of ever fuller baskets."""

    sizes: Array  # by class
    words: Array  # class `c` has words `words[c]` to `words[c + 1]` of a bitmap
    fullness: Array  # by grid point: the chances of all items, summed
    of_item: Array  # by row of the bitmaps, and grid point


@step
def _intersect(bitmaps: Array, members: Array, flip_last: int, out: Array) -> None:
    for word in range(len(out)):
        out[word] = bitmaps[members[-1], word] ^ flip_last
    for position in range(len(members) - 1):
        other = bitmaps[members[position]]
        for word in range(len(out)):
            out[word] &= other[word]


@kernel
def count_holders(bitmaps: Array, itemsets: Array, holders: Array, out: Array) -> None:
    """Count the baskets that hold each itemset, given as rows of the bitmaps."""
    for index in range(len(itemsets)):
        _intersect(bitmaps, itemsets[index], 0, holders)
        out[index] = count_shared(holders, 0, holders, 0, len(holders))


@step
def _room(chances: Chances, members: Array, point: int) -> float:
    """How many items other than `members` a basket at this grid point holds."""
    room = chances.fullness[point]
    for member in members:
        room -= chances.of_item[member, point]
    return room


@step
def _locate(chances: Chances, members: Array, n_others: float) -> tuple[int, float]:
    """The grid point, and the share of the way to the next, at which a basket holds `n_others` other items."""
    low = 0
    high = len(chances.fullness) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        if _room(chances, members, middle) <= n_others:
            low = middle
        else:
            high = middle
    below = _room(chances, members, low)
    above = _room(chances, members, high)
    return low, 0.0 if n_others <= below else 1.0 if n_others >= above else (n_others - below) / (above - below)


@step
def _same(first: Array, second: Array) -> bool:
    position = 0
    while position < len(first) and first[position] == second[position]:
        position += 1
    return position == len(first)


@kernel
def expect_consequents(
    bitmaps: Array, chances: Chances, antecedents: Array, consequents: Array, n_lacking: int, holders: Array, out: Array
) -> None:
    """Add up the consequent's chance over the baskets that hold each antecedent, given their sizes.

    With `n_lacking` 1, over the baskets that hold all of it but the last item. Equal antecedents should be adjacent.
    """
    start = 0
    while start < len(antecedents):
        members = antecedents[start]
        stop = start + 1
        while stop < len(antecedents) and _same(members, antecedents[stop]):
            stop += 1
        _intersect(bitmaps, members, -n_lacking, holders)
        for size_class in range(len(chances.sizes)):
            first = chances.words[size_class]
            last = chances.words[size_class + 1]
            count = count_shared(holders, first, holders, first, last - first)
            if count:
                point, share = _locate(chances, members, chances.sizes[size_class] - len(members) + n_lacking)
                for rule in range(start, stop):
                    chance = chances.of_item[np.uint64(consequents[rule])]
                    out[rule] += count * (chance[point] + share * (chance[point + 1] - chance[point]))
        start = stop
