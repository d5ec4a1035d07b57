"""Each group's name, differences and typical row, and the columns that drive the grouping."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.dataset.dataset import Dataset
from untaught.dataset.row_weights import copies_by_weight
from untaught.describe.compare_columns import Backdrop, CategoryComparer, NumberComparer, Trait
from untaught.describe.compare_media import LikenessComparer, TextComparer, off_core
from untaught.describe.compare_scales import ArcComparer, SetComparer, StepComparer
from untaught.describe.shapes import with_shape
from untaught.features.coders import CategoryCoder, NumberCoder, column_for
from untaught.findings.groups import Difference, Driver, Group, TypicalRow
from untaught.metrics.clusters import members_of

N_DIFFERENCES = 3
MOST_CANDIDATES = 12
SLIGHTEST = 0.03  # of the strongest difference's squared shift: a slighter one would only pad the name
BULK = 0.8  # a group with this share of the rows all but is the table's average, so it is set against the others
# the correlation from which one number only repeats another, and the rows that show it
ECHO = 0.9
ECHO_ROWS = 2000
FEWEST_WIDE = 50  # columns, as for the heat map
MOST_LABELS = 5
TELLING = 0.3  # a category's squared shift where a level that half of all rows have is in about 77% of a group's
MOST_TYPICAL_CELLS = 20
MOST_DRIVERS = 30
UNWEIGHTED = ("text", "image", "vector")  # the roles that are described by rows, and not by averages
COMPARERS: dict[str, Any] = {  # by role; the others go by a typical row
    "number": NumberComparer,
    "date": NumberComparer,
    "category": CategoryComparer,
    "ordered": StepComparer,
    "cyclic": ArcComparer,
    "set": SetComparer,
    "text": TextComparer,
}


class Profiler:
    """Describes partitions of one dataset, reading each column only once."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._comparer = cache(self._new_comparer)
        self._direction = cache(self._new_direction)
        self._holes = cache(lambda name: dataset.table.column(name).values.is_null().to_numpy())

    def __reduce__(self) -> tuple[Any, ...]:
        return Profiler, (self._dataset,)  # a cache cannot be pickled

    def describe(self, labels: Labels, within: Labels | None = None) -> tuple[Group, ...]:
        """A group for each label; they must be numbered from 0 with none empty.

        A piece of a group of `within` is set against that group, and its name starts as the group's does.
        """
        homes = members_of(within) if within is not None and np.ptp(within) else []
        inside = [self._backdrop(rows, "in its group") for rows in homes]
        openings = [self._traits(rows)[:1] if len(rows) < BULK * len(labels) else [] for rows in homes]
        groups = []
        namings = []
        for label, members in enumerate(members_of(labels)):
            home = int(within[members[0]]) if homes and within is not None else None
            if home is not None and len(members) < len(homes[home]):
                traits = self._traits(members, inside[home])
                namings.append([*self._opening(members, traits, openings[home]), *traits])
            else:
                namings.append(traits := self._traits(members))
            groups.append(self._describe(label, members, tuple(trait.difference for trait in traits)))
        if not self._dataset.request.no_rows:
            groups = self._with_typical_rows(groups, members_of(labels))
        if (per_row := self._dataset.per_row) and per_row.kind == "shape":
            shapes = np.column_stack([self._dataset.table.column(name).values for name in per_row.columns])
            for at, members in enumerate(members_of(labels)):
                shape = self._mean(np.nan_to_num(shapes[members]), members)
                groups[at] = replace(groups[at], shape=dict(zip(per_row.columns, shape.round(3).tolist(), strict=True)))
                namings[at] = with_shape(namings[at], per_row.columns, shape)
        return tuple(
            replace(group, name=group.name or name) for group, name in zip(groups, _names(namings), strict=True)
        )

    def drivers(self, labels: Labels, most: int = MOST_DRIVERS) -> tuple[Driver, ...]:
        """The used columns, by how much of the separation between the groups is theirs."""
        dataset = self._dataset
        groups = members_of(labels)
        if len(groups) < 2:
            return ()
        sizes = np.array([self._mass(members) for members in groups])
        means, within = np.array([self._mean_and_scatter(members) for members in groups]).transpose(1, 0, 2)
        between = dataset.by_column(sizes @ (means - sizes @ means / sizes.sum()) ** 2)
        total = between + dataset.by_column(within.sum(axis=0))
        explained = np.divide(between, total, out=np.zeros_like(total), where=total > 0)
        order = np.argsort(-between, kind="stable")[:most]
        order = order[np.argsort(-explained[order], kind="stable")]
        return tuple(Driver(dataset.coders[at].source, float(explained[at])) for at in order)

    def contents_apart(self, first: Indices, second: Indices, words: str) -> Iterator[tuple[str, float, str]]:
        """For each text, picture or vector: its name, how many spreads part two sets of rows, and how."""
        dataset = self._dataset
        for at, coder in enumerate(dataset.coders):
            if dataset.table.column(coder.source).spec.role in UNWEIGHTED:
                own = dataset.rows[:, dataset.starts[at] :][:, : len(coder.origins)]
                shift = self._mean(own[first], first) - self._mean(own[second], second)
                spread = np.sqrt(own[np.r_[first, second]].var(axis=0).sum()) or 1.0
                trait = self._comparer(at).compare(first, shift, Backdrop(second, dataset.centre, words))
                yield coder.source, float(np.linalg.norm(shift) / spread), trait.difference.text if trait else ""

    @cached_property
    def _table(self) -> Backdrop:
        return Backdrop(slice(None), self._dataset.centre)

    @cached_property
    def _labels(self) -> list[int]:
        """The few categories of a wide table. A reader knows a tissue, and not the genes that would outweigh it."""
        coders = self._dataset.coders
        found = [at for at, coder in enumerate(coders) if isinstance(coder, CategoryCoder)]
        return found if len(coders) >= FEWEST_WIDE and len(found) <= MOST_LABELS else []

    @cached_property
    def _copied(self) -> Indices | None:
        """Comparers know no weights. They are given each row as often as its weight says: this is each copy's row."""
        weights = self._dataset.row_weights
        return None if weights is None else np.repeat(np.arange(len(weights)), copies_by_weight(weights))

    def _copies_of(self, rows: Indices) -> Indices:
        return rows if self._copied is None else np.flatnonzero(np.isin(self._copied, rows, kind="table"))

    def _backdrop(self, rows: Indices, words: str) -> Backdrop:
        return Backdrop(self._copies_of(rows), self._mean(self._dataset.rows[rows], rows), words)

    def _mass(self, rows: Indices) -> float:
        weights = self._dataset.row_weights
        return len(rows) if weights is None else float(weights[rows].sum())

    def _mean(self, values: Matrix, rows: Indices) -> Vector:
        """Of `values`, which belong to these `rows`."""
        weights = self._dataset.row_weights
        if weights is None or not (mass := self._mass(rows)):
            return values.mean(axis=0)
        return weights[rows] @ values / mass

    def _mean_and_scatter(self, members: Indices) -> tuple[Vector, Vector]:
        rows = self._dataset.rows[members]
        mean = self._mean(rows, members)
        rows -= mean
        if (weights := self._dataset.row_weights) is not None:
            rows *= np.sqrt(weights[members, None])
        return mean, np.einsum("ij,ij->j", rows, rows)

    def _new_comparer(self, at: int) -> Any:
        coder = self._dataset.coders[at]
        column = column_for(coder, self._dataset.table)
        if self._copied is not None and column.spec.role not in UNWEIGHTED:
            column = replace(column, values=column.values.gather(self._copied))
        if comparer := COMPARERS.get(column.spec.role):
            return comparer(coder, column)
        return LikenessComparer(column, None if self._dataset.request.no_rows else self._dataset.rows)

    def _describe(self, label: int, members: Indices, differences: tuple[Difference, ...]) -> Group:
        dataset = self._dataset
        share = min(self._mass(members) / len(dataset.rows), 1.0)
        if len(members) == len(dataset.rows):
            return Group(label, "All rows", len(members), 1.0, differences, None)
        name = "most rows" if len(members) >= BULK * len(dataset.rows) else ""
        return Group(label, name, len(members), share, differences, None)

    def _traits(self, members: Indices, backdrop: Backdrop | None = None) -> list[Trait]:
        """The strongest, and last any that echo a stronger one. Of several about the same rows, the leftmost speaks."""
        dataset = self._dataset
        copies = self._copies_of(members)
        if len(copies) in (0, len(dataset.rows if self._copied is None else self._copied)):
            return []
        if backdrop is None and len(members) >= BULK * len(dataset.rows):
            others = np.delete(np.arange(len(dataset.rows)), members)
            backdrop = self._backdrop(others, "in the other rows")
        backdrop = backdrop or self._table
        shift = self._mean(dataset.rows[members], members) - backdrop.centre
        strengths = dataset.by_column(shift**2)
        order = np.argsort(-strengths, kind="stable")[:MOST_CANDIDATES]
        order = order[strengths[order] >= SLIGHTEST * strengths.max()]
        found: dict[object, tuple[int, Trait]] = {}
        order = order[np.argsort(self._echoes(order, strengths[order]), kind="stable")]
        labels = [at for at in self._labels if strengths[at] >= TELLING * dataset.coders[at].weight ** 2]
        for at in dict.fromkeys([*labels, *order.tolist()]):
            own = shift[dataset.starts[at] :][: len(dataset.coders[at].origins)]
            compared = members if dataset.table.column(dataset.coders[at].source).spec.role in UNWEIGHTED else copies
            trait = self._comparer(at).compare(compared, own, backdrop)
            if trait and trait.signature not in found and len(found) == N_DIFFERENCES:
                break
            if trait and at <= found.get(trait.signature, (at,))[0]:
                found[trait.signature] = at, trait
        return [trait for _, trait in found.values()]

    def _opening(self, members: Indices, own: list[Trait], of_group: list[Trait]) -> list[Trait]:
        """A group's leading difference, if it holds for this piece and the piece has not more to say on that column."""
        labels = [each.difference.label for each in of_group]
        said = {each.difference.column for each in own[:2]}
        whole = self._traits(members) if labels else []
        return [each for each in whole if each.difference.label in labels and each.difference.column not in said]

    def _echoes(self, columns: Indices, strengths: Vector) -> Vector:
        """A rank for each of `columns`, strongest first. One that echoes an earlier one has a quarter of its say."""
        directions = np.array([self._direction(at) for at in columns.tolist()])
        return -strengths / np.where(np.tril(np.abs(directions @ directions.T) > ECHO, -1).any(axis=1), 4, 1)

    def _new_direction(self, at: int) -> Vector:
        """Some of a column's numbers, centred and of length 1, so that a product of two is a correlation; else 0."""
        dataset = self._dataset
        values = dataset.rows[:: -(-len(dataset.rows) // ECHO_ROWS), dataset.starts[at]].astype(np.float64)
        values = (values - values.mean()) * isinstance(dataset.coders[at], NumberCoder)
        return values / max(np.linalg.norm(values), 1e-300)

    def _distances(self, members: Indices, leading: str) -> Vector:
        """From the members' average or, where the `leading` column is a text, a picture or a vector, its core."""
        rows = self._dataset.rows[members]
        axes = [
            each.kind in ("axis", "coordinate") and each.source == leading for each in self._dataset.encoding.origins
        ]
        if any(axes):
            return off_core(rows[:, axes])
        rows -= self._mean(rows, members)
        return np.einsum("ij,ij->i", rows, rows)

    def _with_typical_rows(self, groups: Sequence[Group], members: Sequence[Indices]) -> list[Group]:
        """A column's cells are printed for all the groups at once."""
        dataset = self._dataset
        first_names = list(dict.fromkeys(coder.source for coder in dataset.coders))[:MOST_TYPICAL_CELLS]
        shown = [
            list(dict.fromkeys([*(each.column for each in group.differences), *first_names]))[:MOST_TYPICAL_CELLS]
            for group in groups
        ]
        rows = [self._typical_row(own, names) for own, names in zip(members, shown, strict=True)]
        wanted = defaultdict(list)
        for row, names in zip(rows, shown, strict=True):
            for name in names:
                wanted[name].append(row)
        printed = {
            (row, name): cell
            for column, own in wanted.items()
            for name, cells in dataset.cells(own, [column]).items()
            for row, cell in zip(own, cells, strict=True)
        }

        def typical(row: int, names: Sequence[str]) -> TypicalRow:
            keys = ((row, name) for name in (*dataset.request.show, *names))
            return TypicalRow(row + 1, {key[1]: printed[key] for key in keys if key in printed})

        return [replace(group, typical=each) for group, each in zip(groups, map(typical, rows, shown), strict=True)]

    def _typical_row(self, members: Indices, names: Sequence[str]) -> int:
        """Filled cells make a row look average, so among the nearest rows the most complete one is taken."""
        distances = self._distances(members, names[0])
        nearest = np.flatnonzero(distances <= np.partition(distances, most := min(len(members), 30) - 1)[most])
        nearest = members[nearest[np.argsort(distances[nearest], kind="stable")[:30]]]
        return int(nearest[np.sum([self._holes(name)[nearest] for name in names], axis=0).argmin()])


def _names(traits: Sequence[Sequence[Trait]]) -> list[str]:
    """Two differences make a name, of those that are true of most of the rows if there are any.

    Where groups would share it: any three, or else two with figures, or else a number.
    """

    def spellings(label: int, own: Sequence[Trait]) -> list[list[str]]:
        own = sorted(own, key=lambda trait: not trait.is_usual)
        labels = [trait.difference.label for trait in own] or ["near the average"]
        n_named = 1 if len(own) > 1 and own[0].is_usual and not own[1].is_usual else 2
        figured = [each.difference.label + (f" ({each.figure})" if each.figure else "") for each in own[:2]] or labels
        return [labels[:n_named], labels[:3], figured, [f"{', '.join(filter(None, labels[:2]))} ({label})"]]

    options = [spellings(label, own) for label, own in enumerate(traits)]
    counts = Counter(parts for own in options for parts in set(map(frozenset, own)))
    chosen = (next((parts for parts in own if counts[frozenset(parts)] == 1), own[-1]) for own in options)
    return [", ".join(filter(None, parts)) for parts in chosen]
