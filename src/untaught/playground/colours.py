"""Colours for several groupings of the same points, so that a group looks the same wherever it is found."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from untaught.core.arrays import Labels


def matching_colours(groupings: Sequence[Labels]) -> list[list[int]]:
    """For each grouping, the number of each label's colour. It follows the earlier grouping that it is most like.

    >>> matching_colours([np.array([0, 0, 1, 1, -1]), np.array([2, 2, 0, 0, 1])])
    [[0, 1], [1, 2, 0]]
    """
    colours: list[list[int]] = []
    for labels in groupings:
        _, inherited = max(
            (_inherited(labels, earlier, own) for earlier, own in zip(groupings, colours, strict=False)),
            key=lambda match: match[0],
            default=(0, {}),
        )
        free = (colour for colour in count() if colour not in inherited.values())
        colours.append([inherited[label] if label in inherited else next(free) for label in range(labels.max() + 1)])
    return colours


def _inherited(labels: Labels, earlier: Labels, colours: Sequence[int]) -> tuple[int, dict[int, int]]:
    """The points that keep their colour, and each label's. The pairs of groups that share the most go first."""
    shared = np.zeros((labels.max() + 2, earlier.max() + 2), np.int64)
    np.add.at(shared, (labels + 1, earlier + 1), 1)
    shared = shared[1:, 1:]  # without the points in no group
    n_kept, inherited = 0, {}
    while shared.any():
        label, partner = divmod(int(shared.argmax()), shared.shape[1])
        n_kept += int(shared[label, partner])
        inherited[label] = colours[partner]
        shared[label] = shared[:, partner] = 0
    return n_kept, inherited
