"""Which columns to search: each block of columns that go together may hold a grouping of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.messages import SEVERAL, Message
from untaught.core.seeds import generator
from untaught.core.wording import clipped, listed
from untaught.dataset.dataset import Dataset
from untaught.describe.profiles import Profiler
from untaught.features.blocks import MOST_COLUMNS, column_blocks, has_humps
from untaught.features.coders import Coder, NumberCoder, measurements, sources_of
from untaught.features.origin import Origin
from untaught.findings.groups import Grouping, Share
from untaught.findings.verdict import LEAST_ALPHA
from untaught.metrics.agreement import best_jaccards
from untaught.metrics.clusters import members_of
from untaught.neighbors.distinct import dictionary_order
from untaught.steps.robustness import restating_columns
from untaught.steps.stability import FIXED_SEED
from untaught.tables.roles.survey import is_survey
from untaught.verdict.auto import AutoFit, auto_cluster
from untaught.verdict.prepare.sample import LEAST_FILLED

MOST_COMPARED_ROWS = 3000  # for the ties between columns
MOST_GLANCED_ROWS = 1000  # for a search that only ranks a block, or describes another grouping
MOST_BLOCKS = 4  # that are searched one by one
SPENT = 0.5  # of a column's variance: with more between the groups, it would only show them again
SAME = 0.75  # the Jaccard index from which a group is one that is known already
_DAY = re.compile(r"(?<![a-z])(day|dom)(?![a-z])|day.?of.?month", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Some of a dataset's used columns, by their `places` among its coders."""

    dataset: Dataset
    places: Indices

    @property
    def names(self) -> tuple[str, ...]:
        """As the table has them."""
        return tuple(name for at in self.places for name in sources_of(self.dataset.coders[at]))

    @cached_property
    def rows(self) -> Matrix:
        """The matrix with the other columns at 0. A model fitted to it is blind to them, and takes whole rows."""
        return self.dataset.rows if self._is_kept.all() else self.dataset.rows * self._is_kept

    @property
    def origins(self) -> list[Origin]:
        """Those of `rows`. A level that no row has counts for nothing, whatever the method."""
        pairs = zip(self.dataset.encoding.origins, self._is_kept, strict=True)
        return [origin if is_kept else Origin(origin.source, "level", origin.name) for origin, is_kept in pairs]

    def without(self, places: Sequence[int] | Indices) -> "Columns":
        """Those that are left."""
        return replace(self, places=np.setdiff1d(self.places, places))

    @cached_property
    def _is_kept(self) -> Array:
        widths = [len(coder.origins) for coder in self.dataset.coders]
        return np.repeat(np.isin(np.arange(len(widths)), self.places), widths)


@dataclass(frozen=True)
class Search:
    """The groups in some `columns`."""

    columns: Columns
    fit: AutoFit

    @property
    def has_groups(self) -> bool:
        return bool(self.fit.labels.any())

    @cached_property
    def between(self) -> Vector:
        """For each of the dataset's columns, its variance between the groups."""
        dataset = self.columns.dataset
        shifts = (
            len(own) * (dataset.rows[own].mean(axis=0) - dataset.centre) ** 2 for own in members_of(self.fit.labels)
        )
        return dataset.by_column(sum(shifts) / len(dataset.rows))

    @cached_property
    def restated(self) -> list[int]:
        """The columns that the groups do no more than restate."""
        return restating_columns(self.columns.dataset, self.fit.labels)

    @property
    def is_a_copy(self) -> bool:
        """Whether it is only a category under two names, as a code and its meaning are."""
        return len(self.columns.places) == 2 and bool(self.restated)


@dataclass(frozen=True)
class Groupings:
    """The `strongest` grouping, any `others`, and the columns that segments are cut on."""

    strongest: Search
    others: tuple[Search, ...]
    sliced: Columns


def find_groupings(dataset: Dataset, k: int | None) -> Groupings:
    """Search each block, and go on past groups that restate a column. `k` groups are drawn from all blocks at once."""
    in_order = dictionary_order(dataset.rows)[0]
    shuffled = in_order[generator(FIXED_SEED).permutation(len(in_order))]
    everything = Columns(dataset, np.arange(len(dataset.coders)))
    incidental = [at for places in _incidental(everything).values() for at in places]
    usable = everything.without(incidental) if len(incidental) < len(everything.places) else everything
    blocks, sliced = _blocks(usable, shuffled)
    related = Columns(dataset, np.sort(np.concatenate([block.places for block in blocks]))) if blocks else usable
    if k is not None:
        return Groupings(_search(related, k=k), (), sliced)
    found = _glances(blocks, shuffled) if len(blocks) > 1 else []
    is_complete = bool(found) and len(shuffled) <= MOST_GLANCED_ROWS
    strongest = found[0] if is_complete else _search(found[0].columns if found else related)
    while not strongest.has_groups and len(found) > 1:  # more rows have withdrawn what a glance showed
        found = found[1:]
        strongest = _search(found[0].columns)
    others = found[1:]
    for other in others:
        sliced = sliced.without(other.columns.places)
    if strongest.restated:
        others += beyond(strongest, shuffled)
    return Groupings(strongest, tuple(others), sliced if len(sliced.places) else strongest.columns)


def described(search: Search, profiler: Profiler) -> Grouping:
    """Another grouping, with the option that makes it the groups."""
    names = search.columns.names
    groups = tuple(Share(group.name, group.share) for group in profiler.describe(search.fit.labels))
    sentence = Message(
        "Another grouping lies in {columns}: {n:,} {kind} groups. To make them the groups, pass {use:{names}}.",
        columns=listed([clipped(name) for name in names]),
        n=len(groups),
        kind=search.fit.verdict.kind,
        names=SEVERAL.join(names),
    )
    return Grouping(names, search.fit.verdict.kind, groups, sentence)


def set_aside(groupings: Groupings) -> list[str]:
    """Sentences on the columns that had no say in the groups, but for those of the other groupings."""
    dataset = groupings.sliced.dataset
    aside = Columns(dataset, np.arange(len(dataset.coders)))
    for search in (groupings.strongest, *groupings.others):
        aside = aside.without(search.columns.places)
    reasons = _incidental(aside)
    unrelated = aside.without([at for places in reasons.values() for at in places])
    reasons["Unrelated to the columns that were searched for groups"] = unrelated.places.tolist()
    return [
        f"{reason}, so set aside: {listed([clipped(name) for name in Columns(dataset, np.array(places)).names])}."
        for reason, places in reasons.items()
        if places
    ]


def _incidental(columns: Columns) -> dict[str, list[int]]:
    """Those whose gaps come from the calendar, and not from the rows, under the reason."""
    dataset = columns.dataset
    stamps = [at for at in columns.places if _is_timestamp(dataset, at)]
    return {
        "A day of the month is no reason for groups": [at for at in columns.places if _is_day_of_month(dataset, at)],
        "When a survey was answered is no reason for groups": stamps if stamps and is_survey(dataset.table) else [],
    }


def _blocks(columns: Columns, shuffled: Indices) -> tuple[list[Columns], Columns]:
    """The blocks that could hold groups, widest first; and the columns that are worth cutting segments on.

    Lone numbers with humps of their own make one block, as groups on a grid leave its axes independent.
    """
    if len(columns.places) > MOST_COLUMNS:
        return [columns], columns
    dataset = columns.dataset
    every = np.split(dataset.rows[shuffled[:MOST_COMPARED_ROWS]], dataset.starts[1:], axis=1)
    with serial_blas():
        found = [columns.places[block] for block in column_blocks([every[at] for at in columns.places])]
    kinds = [coder.origins[0] for coder in dataset.coders]
    blocks = [block for block in found if len(block) > 1 or _is_a_block(dataset.coders[block[0]], every[block[0]])]
    lone = np.setdiff1d(columns.places, np.concatenate([columns.places[:0], *blocks]))
    humped = [
        at
        for at in lone
        if kinds[at].kind == "number" and not kinds[at].is_date and has_humps(dataset.rows[:, dataset.starts[at]])
    ]
    blocks += [np.array(humped)] if humped else []
    are_weighed = len({kinds[at].weight for at in columns.places}) > 1
    if not blocks or are_weighed:  # weights say which columns matter, and nothing overrules them
        return [columns], columns
    blocks.sort(key=lambda block: -sum(every[at].shape[1] for at in block))
    return [Columns(dataset, block) for block in blocks], columns.without(np.setdiff1d(lone, humped))


def _is_a_block(coder: Coder, coordinates: Matrix) -> bool:
    """Whether one column has room for groups: a set, a vector, or a text or a picture that most rows have."""
    kinds = [origin.kind for origin in coder.origins]
    if "axis" in kinds:
        return bool(coordinates.any(axis=1).mean() >= LEAST_FILLED)
    return kinds.count("number") + kinds.count("coordinate") > 1


def _glances(blocks: Sequence[Columns], shuffled: Indices) -> list[Search]:
    """The blocks with groups, strongest first: those that set the most columns apart, unless they are copies."""
    searched = blocks[:MOST_BLOCKS]
    searches = [_search(block, shuffled[:MOST_GLANCED_ROWS], len(searched)) for block in searched]
    found = [search for search in searches if search.has_groups]
    return sorted(found, key=lambda search: (search.is_a_copy, -search.between.sum()))


def beyond(known: Search, shuffled: Indices) -> list[Search]:
    """Groupings in the columns that the `known` one has not used up."""
    dataset = known.columns.dataset
    is_spent = known.between > SPENT * dataset.by_column(dataset.rows.var(axis=0))
    rest = known.columns.without([*known.restated, *np.flatnonzero(is_spent)])
    found = _glances(_blocks(rest, shuffled)[0], shuffled) if len(rest.places) else []
    return [search for search in found if _is_new(search.fit.labels, known.fit.labels)]


def _is_new(labels: Labels, known: Labels) -> bool:
    """Whether some group is no known one, nor several of them together."""
    homes = np.array([np.bincount(labels[members]).argmax() for members in members_of(known)])
    return bool(best_jaccards(labels, homes[known]).min() < SAME)


def _search(columns: Columns, some: Indices | None = None, n_searches: int = 1, k: int | None = None) -> Search:
    """On the evidence of `some` rows. Several searches share the chance of a false alarm."""
    dataset = columns.dataset
    trusted = dataset.trusted
    if some is not None and len(some) < len(dataset.rows):
        is_drawn = np.isin(np.arange(len(dataset.rows)), some)
        trusted = is_drawn if trusted is None or not (trusted & is_drawn).any() else trusted & is_drawn
    request = dataset.request
    fit = auto_cluster(
        columns.rows,
        k=k,
        seed=request.seed,
        origins=columns.origins,
        trusted=trusted,
        design=dataset.design,
        alpha=max(request.alpha / n_searches, min(request.alpha, LEAST_ALPHA)),
    )
    return Search(columns, fit)


def _is_day_of_month(dataset: Dataset, at: int) -> bool:
    coder = dataset.coders[at]
    if not isinstance(coder, NumberCoder) or coder.is_date or coder.weight > 1:
        return False
    if not _DAY.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", coder.source)):
        return False
    values = measurements(dataset.table.column(coder.source))
    values = values[~np.isnan(values)]
    return bool(np.isin(values, np.arange(1, 32)).all() and values.max(initial=0) >= 28)


def _is_timestamp(dataset: Dataset, at: int) -> bool:
    coder = dataset.coders[at]
    if not isinstance(coder, NumberCoder) or not coder.is_date or coder.weight > 1:
        return False
    return dataset.table.column(coder.source).values.dt.minute().drop_nulls().n_unique() > 1
