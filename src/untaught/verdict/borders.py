"""Each border between labelled groups, set against the groups that were found without the labels.

The labels have no part in the evidence, so it does not matter how they were fitted to these rows.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.findings.verdict import Border, BorderKind, Kind, Profile
from untaught.verdict.border_profiles import neighbouring, profile
from untaught.verdict.evidence.linking import connecting
from untaught.verdict.search import FEWEST_IN_GROUP, Found

GAP_DEPTH = 1 / 3
GAP_STRENGTH = 2.0
GAP_DEPTH_WITH_LEVELS = 0.5  # spreading a category's levels until they touch fills part of any gap between them
STRAYS = 0.2  # the share of a group's rows that may be strewn on the wrong side of a gap
# so large a share of a real group, whose neighbours have its label this often, is a slice
SLICE = 0.04
TOGETHER = 0.7
BLEND_OVERLAP = 0.5
MOSTLY_GAPS = 0.8
AGREEMENT = 0.3


def find_borders(
    found: Found, labels: Indices, names: Sequence[int | str], with_profiles: bool
) -> tuple[Kind, tuple[Border, ...]]:
    """The verdict on the sample's `labels`, which count from 0 or are -1, and the border of each neighbouring pair."""
    measured = found.grouping.measured
    table = np.zeros((len(names), found.grouping.n_groups))
    np.add.at(table, (labels[labels >= 0], found.labels[labels >= 0]), 1)
    pairs = neighbouring(measured.rows, measured.graph, labels)
    profiles = (profile(measured.rows, labels, *pair) if with_profiles else Profile((), (), ()) for pair in pairs)
    borders = tuple(
        Border(names[a], names[b], *_border(found, labels, table, a, b), drawn)
        for (a, b), drawn in zip(pairs, profiles, strict=True)
    )
    kinds = [border.kind for border in borders]
    if not found.grouping.real or _agreement(table) < AGREEMENT:
        return "none", borders
    order = np.argsort([kind == "gap" for kind in kinds], kind="stable")
    weakest = [kinds[at] for at in compress(order, connecting(np.array(pairs)[order], len(names)))]
    distinct = "cut" not in kinds and weakest.count("gap") >= MOSTLY_GAPS * len(weakest)
    return "distinct" if distinct else "overlapping", borders


def _border(found: Found, labels: Indices, table: Array, first: int, second: int) -> tuple[BorderKind, float, float]:
    """`table` counts each label's rows in each found group."""
    counts = table[[first, second]]
    shares = counts / counts.sum(axis=1, keepdims=True)
    sides = counts.argmax(axis=1)
    shared = shares.min(axis=0)
    if not found.grouping.real or sides[0] == sides[1] or shared.sum() > BLEND_OVERLAP:
        return "cut", 0.0, 1.0
    held = [np.flatnonzero((own >= own.max() / 4) & (own > other)).tolist() for own, other in (shares, shares[::-1])]
    pairs = [(a, b) for a in held[0] for b in held[1]] or [sides.tolist()]
    valley = max((found.grouping.valley(a, b) for a, b in pairs), key=lambda valley: valley.depth)
    strength = max(float(valley.strength), 0.0)
    depth = min(float(valley.depth), 1.0)
    if depth > (GAP_DEPTH_WITH_LEVELS if found.with_levels else GAP_DEPTH) or strength < GAP_STRENGTH:
        return "blend", strength, depth
    for group in np.flatnonzero(counts.min(axis=0) >= np.maximum(SLICE * counts.sum(axis=0), FEWEST_IN_GROUP)):
        lesser = (first, second)[counts[:, group].argmin()]
        around = found.grouping.measured.graph.near[(labels == lesser) & (found.labels == group), :FEWEST_IN_GROUP]
        if np.mean(labels[around] == lesser) > TOGETHER:
            return "cut", 0.0, 1.0
    return "gap" if shared.sum() <= STRAYS else "blend", strength, depth


def _agreement(table: Array) -> float:
    """Their mutual information beyond chance, as a share of what the coarser of two partitions holds."""
    shares = table / table.sum()
    by_label, by_group, joint = (-p[p > 0] @ np.log(p[p > 0]) for p in (shares.sum(1), shares.sum(0), shares))
    chance = (table.shape[0] - 1) * (table.shape[1] - 1) / (2 * table.sum())
    return float(
        (by_label + by_group - joint - min(chance, min(by_label, by_group) / 2)) / max(min(by_label, by_group), 1e-12)
    )
