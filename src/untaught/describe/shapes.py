"""A name for a group's average shape over a run of periods."""

from collections.abc import Sequence

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.wording import clipped, listed
from untaught.describe.compare_columns import Trait
from untaught.findings.groups import Difference

FLAT = 0.25  # the standard deviation of an average shape, where a clear one has 1
STRAIGHT = 0.8  # the correlation with time from which a shape is a trend
MOST_PEAKS = 3


def with_shape(traits: Sequence[Trait], periods: Sequence[str], shape: Vector) -> list[Trait]:
    """What names a group: its shape, and then its `traits`. One of a single period only tells like shapes apart."""
    name = shape_name(periods, shape)
    others = [trait for trait in traits if trait.difference.column not in periods]
    single = [trait for trait in traits if trait.difference.column in periods]
    # A name takes two traits, and a third only where groups would share it: the empty one holds the second place.
    named = [Trait(Difference("", label, label), label) for label in ([name] if others else [name, ""])]
    return [*named, *others, *single]


def shape_name(periods: Sequence[str], shape: Vector) -> str:
    """
    >>> [shape_name("abcde", np.array(each)) for each in ([0, 1, 2, 3, 4], [0, 0, 4, 1, 0], [3, 0, 3, 3, 3])]
    ['rising', 'peak at c', 'dip at b']
    """
    if shape.std() < FLAT:
        return "flat"
    trend = np.corrcoef(shape, np.arange(len(shape)))[0, 1]
    if abs(trend) >= STRAIGHT:
        return "rising" if trend > 0 else "falling"
    usual = np.median(shape)
    is_dip = usual - shape.min() > 1.5 * (shape.max() - usual) or min(shape[0], shape[-1]) > np.quantile(shape, 0.7)
    is_dip = is_dip and shape.max() - usual < 2 * (usual - shape.min())
    heights = usual - shape if is_dip else shape - usual
    edges = np.flatnonzero(np.diff(heights > heights.max() / 2, prepend=False, append=False))
    tops = [clipped(periods[start + int(heights[start:stop].argmax())], 20) for start, stop in edges.reshape(-1, 2)]
    if len(tops) > MOST_PEAKS:
        return "up and down"
    return f"{'dip' if is_dip else 'peak'}{'s' * (len(tops) > 1)} at {listed(tops)}"
