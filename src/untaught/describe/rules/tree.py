"""A small decision tree on a sample of the rows. The leaves that give a label are that label's rule."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.describe.rules.conditions import Choice, Clause, Condition, Span, magnitudes, merged, roundest
from untaught.tables.table import Column

N_BINS = 32  # the first is for blanks and, in a category, the last for its rare levels
LEAST_GAIN = 0.08  # of an average slice: a leaf that sets fewer rows right is not worth its words
MOST_CLAUSES = 3
NEARLY_BEST = 0.995  # of a split's gain: any bound that reaches this will do, so the roundest is taken
SLACK = 0.02  # of the rows that a split strands: where a border is blurred, a round bound may cost so much more
CLEAN = 0.01  # of a split's lighter side: one that strands no more than this parts whole slices


@dataclass(eq=False)
class _Node:
    members: Indices
    path: tuple[Condition, ...]
    weights: Vector  # by label
    gain: float = 0.0
    column: int = 0
    left_bins: Array = field(default_factory=lambda: np.empty(0, bool))
    children: tuple["_Node", ...] = ()

    @property
    def label(self) -> int:
        return int(self.weights.argmax())

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["_Node"]:
        return [node for node in self.walk() if not node.children]


def find_clauses(columns: Sequence[Column], labels: Labels, weights: Vector) -> dict[int, list[Clause]]:
    """For each label that has a leaf, its clauses, largest first. A row counts as the weight of its label."""
    grower = _Grower(columns, labels, weights)
    root = grower.node(np.arange(len(labels)), ())
    leaves = [root]
    while len(leaves) < 3 * len(weights) + 4 and (best := max(leaves, key=lambda node: node.gain)).gain > 0:
        grower.split(best)
        leaves = [*(leaf for leaf in leaves if leaf is not best), *best.children]
    _prune(root)
    clauses: dict[int, list[Clause]] = {}
    for leaf in sorted(root.leaves(), key=lambda leaf: -leaf.weights.max()) if root.children else ():
        clauses.setdefault(leaf.label, []).append(merged(leaf.path))
    return {label: own[:MOST_CLAUSES] for label, own in clauses.items()}


def _prune(root: _Node) -> None:
    """Undo the splits that add least, as long as no label loses its last leaf."""
    least = LEAST_GAIN * root.weights.mean()
    while True:
        counts = Counter(leaf.label for leaf in root.leaves())
        losses = {}
        for node in root.walk():
            if node.children and not any(child.children for child in node.children):
                lost = Counter(child.label for child in node.children) - Counter([node.label])
                loss = sum(child.weights.max() for child in node.children) - node.weights.max()
                is_wordy = any(counts[label] > MOST_CLAUSES for label in lost)
                if all(counts[label] > n for label, n in lost.items()) and (loss < least or is_wordy):
                    losses[node] = loss
        if not losses:
            return
        min(losses, key=losses.__getitem__).children = ()


class _Grower:
    """Finds a node's best column from counts in bins, and then the bound from that column's own values."""

    def __init__(self, columns: Sequence[Column], labels: Labels, weights: Vector) -> None:
        self._columns = columns
        self._labels = labels
        self._weights = weights
        self._is_category = np.array([column.spec.role == "category" for column in columns])
        self._levels, bins = zip(*map(binned, columns), strict=True)
        self._bins = np.column_stack(bins)
        self._cells = (labels[:, None] * len(columns) + np.arange(len(columns))) * N_BINS + self._bins

    def node(self, members: Indices, path: tuple[Condition, ...]) -> _Node:
        """The node, with its best split in view."""
        shape = len(self._weights), len(self._columns), N_BINS
        counts = np.bincount(self._cells[members].ravel(), minlength=math.prod(shape)).reshape(shape)
        node = _Node(members, path, counts[:, 0].sum(axis=1) * self._weights)
        if len(present := np.flatnonzero(node.weights)) < 2:
            return node
        counts = counts[present] * self._weights[present, None, None]
        # Levels line up by their share of the leading label, as numbers do by size.
        shares = counts[node.weights[present].argmax()] / counts.sum(axis=0).clip(1e-300)
        order = np.where(self._is_category[:, None], np.argsort(shares, axis=1, kind="stable"), np.arange(N_BINS))
        running = np.take_along_axis(counts, order[None], axis=2).cumsum(axis=2)
        # The other splits are one level against the rest or, for a number, those with the blanks on the right.
        others = np.where(self._is_category[:, None], counts, running - counts[:, :, :1])
        lefts = np.stack([running, others], axis=1)
        totals = node.weights[present]
        gains = _gains(lefts, totals)
        sides = lefts.sum(axis=0)
        # A clean split goes first, however small: made later, it would have to be made in several branches.
        is_clean = (gains > 0) & (_stranded(lefts, totals) <= CLEAN * np.minimum(sides, totals.sum() - sides))
        gains = gains * is_clean if is_clean.any() else gains
        is_other, column, at = np.unravel_index(gains.argmax(), gains.shape)
        node.gain = float(gains.max())
        node.column = int(column)
        node.left_bins = np.zeros(N_BINS, bool)
        if is_other:
            node.left_bins[at if self._is_category[column] else slice(1, at + 1)] = True
        else:
            node.left_bins[order[column, : at + 1]] = True
        return node

    def split(self, node: _Node) -> None:
        """Give the node its children."""
        conditions, goes_left = self._by_level(node) if self._is_category[node.column] else self._by_size(node)
        sides = zip(conditions, (goes_left, ~goes_left), strict=True)
        node.children = tuple(self.node(node.members[side], (*node.path, condition)) for condition, side in sides)

    def _by_level(self, node: _Node) -> tuple[tuple[Condition, Condition], Array]:
        """The side with fewer levels names them, unless the rare ones are on it."""
        bins = self._bins[node.members, node.column]
        present = np.bincount(bins, minlength=N_BINS) > 0
        named = min(present & node.left_bins, present & ~node.left_bins, key=lambda side: (side[-1], side.sum()))
        levels = frozenset(self._levels[node.column][at] for at in np.flatnonzero(named))
        spec = self._columns[node.column].spec
        return (Choice(spec, levels), Choice(spec, levels, negated=True)), named[bins]

    def _by_size(self, node: _Node) -> tuple[tuple[Condition, Condition], Array]:
        spec = self._columns[node.column].spec
        values = magnitudes(self._columns[node.column])[node.members]
        order = np.argsort(values)
        blanks = np.isnan(values)
        n_known = len(values) - int(blanks.sum())
        blanks_left = bool(node.left_bins[0])
        labels = self._labels[node.members[order]]
        ordered = values[order[:n_known]]
        present = np.flatnonzero(node.weights)
        running = (labels == present[:, None]).cumsum(axis=1)
        steps = np.flatnonzero(ordered[1:] > ordered[:-1])
        lefts = running[:, steps] + blanks_left * (running[:, -1] - running[:, n_known - 1])[:, None]
        lefts = lefts * self._weights[present, None]
        totals = node.weights[present]
        gains = _gains(lefts, totals)
        if blanks.any() and gains.max(initial=0) < NEARLY_BEST * node.gain:  # it is the blanks that differ
            return (Span(spec, math.inf, -math.inf, True), Span(spec)), blanks
        best = int(gains.argmax())
        worse = np.flatnonzero(gains < NEARLY_BEST * gains[best] - SLACK * _stranded(lefts[:, best], totals))
        first = worse[worse < best].max(initial=-1) + 1
        last = worse[worse > best].min(initial=len(steps)) - 1
        bound = roundest(float(ordered[steps[first]]), float(ordered[steps[last] + 1]), is_date=spec.role == "date")
        left = Span(spec, high=bound, blank=bool(blanks.any()) and blanks_left)
        right = Span(spec, low=bound, blank=bool(blanks.any()) and not blanks_left)
        return (left, right), np.where(blanks, blanks_left, values < bound)


def binned(column: Column) -> tuple[list[str | None], Indices]:
    """A category's levels by bin, and each row's bin."""
    if column.spec.role == "category":
        levels = column.spec.levels
        codes = column.values.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        common = np.argsort(-np.bincount(codes + 1, minlength=len(levels) + 1)[1:], kind="stable")[: N_BINS - 2]
        bins = np.append(np.full(len(levels), N_BINS - 1), 0)
        bins[common] = 1 + np.arange(len(common))
        return [None, *(levels[at] for at in common)], bins[codes]
    values = magnitudes(column)
    if not len(ordered := np.sort(values[~np.isnan(values)])):
        return [], np.zeros(len(values), np.int64)
    # Half of the edges follow the rows and half the distinct values, so that a pile of zeros does not take them all.
    half = (N_BINS - 2) // 2
    edges = np.unique([own[np.arange(1, half + 1) * len(own) // (half + 1)] for own in (ordered, np.unique(ordered))])
    if len(edges) <= half + 1 < len(np.unique(ordered)):
        edges = ordered[np.arange(1, N_BINS - 1) * len(ordered) // (N_BINS - 1)]
    return [], np.where(np.isnan(values), 0, 1 + np.searchsorted(edges, values, "right"))


def _stranded(lefts: Array, totals: Vector) -> Array:
    """The weight that each split leaves apart from most of its label. Labels lie along the first axis."""
    return np.minimum(lefts.T, totals - lefts.T).T.sum(axis=0)


def _gains(lefts: Array, totals: Vector) -> Array:
    """The Gini impurity that each split removes. Labels lie along the first axis."""
    whole = totals.sum()
    weights = lefts.sum(axis=0)
    squares = np.einsum("l...,l...->...", lefts, lefts)
    right_squares = totals @ totals - 2 * np.einsum("l,l...->...", totals, lefts) + squares
    least = 1e-7 * whole  # a lighter side is empty, but for rounding
    gains = squares / weights.clip(least) + right_squares / (whole - weights).clip(least) - totals @ totals / whole
    return np.where((gains > least) & (weights > least) & (whole - weights > least), gains, 0)
