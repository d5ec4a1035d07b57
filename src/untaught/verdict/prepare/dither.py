"""The table as smooth coordinates, in which no single column's ties or levels can make a gap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from untaught.cluster.latent_classes import LatentClasses
from untaught.core.arrays import Array, Indices, Matrix, as_slice
from untaught.core.sorted_columns import by_columns
from untaught.features.origin import Origin
from untaught.verdict.prepare.dither_categories import LinearMap, is_banded, one_hot_blocks, smooth_category
from untaught.verdict.prepare.dither_circles import cosines_of, cut_open, find_cuts, smooth_circle
from untaught.verdict.prepare.dither_numbers import BELL, FEW_LEVELS, NumberMap, smooth_number
from untaught.verdict.prepare.fine_numbers import FineNumbers, find_fine_numbers
from untaught.verdict.prepare.main_axes import main_axes

MAP_COLUMNS = 3
EXACT = 0.999  # of a total's variance: a mean may have been rounded
ONE_UNIT = 6.0
CALENDAR_BLUR = 0.3  # of a date column's standard deviation

ColumnMap = NumberMap | LinearMap | FineNumbers


@dataclass(frozen=True)
class Smoothed:
    """Each column's map and coordinates. The first `n_measured` are numbers with more than a few levels."""

    maps: tuple[ColumnMap, ...]
    blocks: tuple[Matrix, ...]
    n_measured: int


def column_kinds(rows: Array, origins: Sequence[Origin] | None) -> tuple[Indices, Indices, list[Indices]]:
    """How many values each column has; which columns are numbers; and each category's. Totals and bands are neither."""
    n_values = by_columns(lambda columns, _: [columns.n_different()], rows.T)[0].astype(np.int64)
    if origins is None:
        numbers = np.flatnonzero(n_values > 2)
        categories = one_hot_blocks(rows, np.flatnonzero(n_values == 2))
    else:
        numbers = np.flatnonzero((n_values > 1) & [origin.kind == "number" for origin in origins])
        categories = _by_source(origins, n_values, ("level", "flag"))
    measured = numbers[n_values[numbers] > FEW_LEVELS]
    telling = [
        columns
        for columns in categories
        if (origins and origins[columns[0]].kind == "flag") or not is_banded(rows, columns, measured)
    ]
    totals = _sums_of(rows, numbers[n_values[numbers] <= FEW_LEVELS], measured)
    return n_values, np.setdiff1d(numbers, totals), telling


def _sums_of(rows: Array, ratings: Indices, measured: Indices) -> Indices:
    """The `measured` columns that only add up `ratings`. A total would show the steps that dithering took out."""
    if not (1 < len(ratings) < len(rows) / 2 and len(measured)):
        return measured[:0]
    parts, wholes = (rows[:, columns].astype(np.float64) for columns in (ratings, measured))
    parts, wholes = ((each - each.mean(axis=0)) / np.ptp(each, axis=0) for each in (parts, wholes))
    products = parts.T @ wholes
    explained = (products * np.linalg.lstsq(parts.T @ parts, products)[0]).sum(axis=0)
    return measured[explained > EXACT * (wholes**2).sum(axis=0)]


def smooth(rows: Array, origins: Sequence[Origin] | None) -> Smoothed:
    """Spread ties at random. The noise is always the same, so the result depends on the rows alone."""
    rng = np.random.default_rng(0)
    circles = cosines_of(origins)
    if (cuts := find_cuts(rows, origins)) and origins:
        rows, origins = cut_open(rows, origins, cuts)
    n_values, numbers, categories = column_kinds(rows, origins)
    flags = {origin.source: at for at, origin in enumerate(origins or ()) if origin.kind == "flag"}
    made: list[tuple[ColumnMap, Matrix]] = []
    for columns in _by_source(origins or (), n_values, ("axis", "coordinate")):  # an embedding's axes are in one unit
        axes = main_axes(rows[:, as_slice(columns)])
        scaled = LinearMap(columns, BELL * axes, np.zeros(axes.shape[1]))
        block = scaled.apply(rows)
        # Texts that share a word by chance would make a single mode, and so would blanks.
        if (origins and origins[columns[0]].by_chance) or not block.any(axis=1).all():
            block = rng.standard_normal(block.shape) * block.std(axis=0)
        made.append((scaled, block))
    made += [smooth_circle(column, rows, rng) for column in circles if column not in cuts]
    plain = [
        at
        for at in numbers.tolist()
        if not origins or not (origins[at].is_date or origins[at].source in flags or at in cuts)
    ]
    if fine := find_fine_numbers(rows, np.array(plain, np.int64), may_log=origins is None):
        made.append((fine, fine.apply(rows)))
        numbers = np.setdiff1d(numbers, fine.columns)
    n_measured = len(made) + int(np.count_nonzero(n_values[numbers] > FEW_LEVELS))
    for column in sorted(numbers.tolist(), key=lambda column: n_values[column] <= FEW_LEVELS):
        values = rows[:, column].astype(np.float64)
        if origins and (flag := flags.get(origins[column].source)) is not None and n_values[flag] > 1:
            # A stand-in's number only repeats its flag: draw one like the rest, too blurred to echo their modes.
            flagged = rows[:, flag] > rows[:, flag].min()
            known = values[~flagged]
            values[flagged] = rng.normal(0.6 * rng.choice(known, flagged.sum()) + 0.4 * known.mean(), 0.8 * known.std())
        if origins and origins[column].is_date:  # nights, weekends and holidays leave gaps between rows of one kind
            values = rng.normal(values, CALENDAR_BLUR * values.std())
        column_map, spread = smooth_number(column, values, rng, may_log=origins is None)
        made.append((replace(column_map, cut=cuts.get(column)), spread[:, None]))
    made += [smooth_category(columns, rows, rng) for columns in categories]
    if origins is not None:
        made = [_weighed(each, block, origins) for each, block in made]
    elif 1 < n_measured == len(made) <= MAP_COLUMNS:
        made = _in_one_unit(made)
    return Smoothed(tuple(each for each, _ in made), tuple(block for _, block in made), n_measured)


def coordinates(maps: Sequence[ColumnMap | LatentClasses], rows: Array) -> Matrix:
    """Where any rows lie, with their ties at their middles."""
    if len(maps) == 1 and isinstance(maps[0], FineNumbers | LinearMap):  # spares a wide table a copy
        return maps[0].apply(rows)
    return np.concatenate([np.empty((0, len(rows))), *(each.apply(rows).T for each in maps)]).T


def _weighed(column_map: ColumnMap, block: Matrix, origins: Sequence[Origin]) -> tuple[ColumnMap, Matrix]:
    """Give back the say that the user asked for, which rescaling took away."""
    if isinstance(column_map, FineNumbers):
        weights = np.array([origins[at].weight for at in column_map.columns.tolist()])
        return column_map.times(weights), np.multiply(block, weights, out=block)
    if isinstance(column_map, NumberMap):
        weight = origins[column_map.column].weight
    else:
        origin = origins[column_map.columns[0]]
        weight = 1.0 if origin.kind in ("axis", "coordinate") else origin.weight
    return column_map.times(weight), block * weight


def _in_one_unit(made: list[tuple[ColumnMap, Matrix]]) -> list[tuple[ColumnMap, Matrix]]:
    """Two or three columns of like spans are taken for coordinates, and their shapes are not stretched."""
    units = np.array([each.unit if isinstance(each, NumberMap) else np.nan for each, _ in made])
    if not units.max() <= ONE_UNIT * units.min():
        return made
    shares = units / units.max()
    return [(each.times(share), block * share) for (each, block), share in zip(made, shares, strict=True)]


def _by_source(origins: Sequence[Origin], n_values: Array, kinds: tuple[str, ...]) -> list[Indices]:
    columns: dict[str, list[int]] = {}
    for at, origin in enumerate(origins):
        if origin.kind in kinds and n_values[at] > 1:
            columns.setdefault("" if origin.in_embedding else origin.source, []).append(at)
    return [np.array(each) for each in columns.values()]
