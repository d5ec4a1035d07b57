"""`reduce`: a table's principal components, how many of them are real, and the columns that carry the most."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.core.blas import serial_blas
from untaught.core.errors import OptionError, require_count
from untaught.core.messages import option
from untaught.core.pool import run_rows
from untaught.core.stored import are_finite
from untaught.core.wording import clipped, counted, listed, percent
from untaught.dataset.dataset import Dataset
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Answer, Request
from untaught.findings.reduction import Component, KeyColumn, Reduction, Scree
from untaught.reduce.centred import piece_size
from untaught.reduce.chance import ParallelAnalysis, against_chance
from untaught.reduce.pca import Components, pca
from untaught.reduce.rotation import varimax
from untaught.reduce.selection import select_columns
from untaught.steps.draft import Draft
from untaught.steps.heat_map import add_heat_map
from untaught.steps.map import add_map
from untaught.stream.pca import pca_in_parts, weighted_scatter
from untaught.tables.table import Table

KEY_COLUMNS = 10
MOST_LOADINGS = 8
MOST_IN_NAME = 3
MOST_IN_ROTATED_NAME = 6  # a rotated component follows few columns, so all of them can be named
MOST_IN_SCREE = 100
NAMED = 0.6  # of the strongest loading, what it takes to be in the name
DECIMALS = 6


@dataclass(frozen=True)
class ComponentPart:
    """Each row's place along the components, and how far it lies from the row that they rebuild."""

    components: Components
    n_columns: int
    rotation: Matrix | None = None  # from places along the components to those along the rotated ones

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        places = self.components.transform(rows)

        def squared_gaps(start: int, stop: int, _: int) -> Vector:
            gaps = rows[start:stop] - self.components.mean - places[start:stop] @ self.components.components
            return np.einsum("ij,ij->i", gaps, gaps)

        with serial_blas():
            errors = np.concatenate(run_rows(squared_gaps, len(rows), piece_size(rows.shape[1])))
            turned = places if self.rotation is None else places @ self.rotation
        columns = {_column(at): place for at, place in enumerate(turned.T)}
        columns["reconstruction_error"] = np.sqrt(errors / self.n_columns)
        return {name: values.round(DECIMALS) + 0.0 for name, values in columns.items()}

    def is_sound(self) -> bool:
        count = len(self.components.components)
        return self.rotation is None or (self.rotation.shape == (count, count) and are_finite(self.rotation))


def find_components(request: Request, *, n: float | None, columns: int | None, rotate: bool = False) -> Answer:
    """`n` is a count, a share of the variation to keep, or None for the components that stand above chance."""
    n_key = KEY_COLUMNS if columns is None else require_count(option("columns"), columns)
    n = _count_or_share(n)
    dataset = open_dataset(request, may_sample=True)
    if n and n > (most := min(dataset.rows.shape)):
        raise OptionError(
            "{n} is {asked:,}, but this table has only {most}. Ask for fewer.",
            asked=n,
            most=counted(most, "component"),
        )
    subjects = dataset.design.units
    chance = against_chance(
        dataset.rows, _free_starts(dataset), blank=_blanks(dataset), subjects=subjects, seed=request.seed
    )
    wanted = n or chance.n_needed or min(2, *dataset.rows.shape)
    fitted, spreads = _fit(dataset, wanted)
    part = ComponentPart(fitted, len(dataset.coders))
    covariances = fitted.components * np.sqrt(fitted.variances)[:, None]
    shares = fitted.variance_shares
    if rotate:
        rotation = varimax(covariances.T)
        covariances = rotation.T @ covariances
        shares = shares @ rotation**2
        # Places of unit variance are turned, so they stay uncorrelated, and each gets the variance that it explains.
        deviations = np.sqrt(np.where(fitted.variance_shares > 1e-12, fitted.variances, np.inf))
        part = replace(part, rotation=rotation / deviations[:, None] * np.linalg.norm(covariances, axis=1))
    loadings = np.clip(covariances / np.where(spreads > 1e-12, spreads, np.inf), -1, 1)
    selection = select_columns(dataset.rows, min(n_key, len(dataset.coders)), dataset.starts, seed=request.seed)
    names = [origin.name for origin in dataset.encoding.origins]
    is_real = np.append(chance.is_real, np.zeros(len(loadings), bool))
    lost = max(round(1 - float(fitted.variance_shares.sum()), 12), 0.0)
    reduction = Reduction(
        n_real=int(chance.is_real.sum()),
        sentence=_sentence(dataset, chance) + (_rotation_sentence(chance, len(loadings)) if rotate else ""),
        components=tuple(
            _component(at, names, loadings[at], float(share), bool(is_real[at]), is_rotated=rotate)
            for at, share in enumerate(shares)
        ),
        reconstruction_error=lost,
        loss=f"Rebuilt from {counted(len(loadings), 'component')}, the table keeps {percent(1 - lost)} of its "
        f"variation: the reconstruction error is {percent(lost)}.",
        key_columns=tuple(
            KeyColumn(dataset.coders[at].source, float(share))
            for at, share in zip(selection.columns, selection.shares, strict=True)
        ),
        scree=_scree(dataset, chance, len(loadings)),
    )
    draft = Draft.start(dataset, "reduce").add(part, part.place(dataset.table, dataset.rows, {}), reduction=reduction)
    answer = add_map(add_heat_map(draft)).finish()
    table = {_column(at): each.round(DECIMALS) + 0.0 for at, each in enumerate(loadings)}
    kept = (loadings**2).sum(axis=0).clip(max=1).round(DECIMALS)
    return replace(answer, tables={**answer.tables, "loadings": pl.DataFrame({"column": names, **table, "kept": kept})})


def _count_or_share(n: float | None) -> float | None:
    if n is None or (isinstance(n, float) and 0 < n < 1):
        return n
    if isinstance(n, bool) or not isinstance(n, int | float | np.integer) or not (n >= 1 and n % 1 == 0):
        raise OptionError(
            "{n} must be a number of components, or a share of the variation such as 0.9; got {asked!r}.", asked=n
        )
    return int(n)


def _column(at: int) -> str:
    return f"component_{at + 1}"


def _blanks(dataset: Dataset) -> Array:
    blank = np.zeros(dataset.rows.shape, bool)
    if dataset.filled is not None:
        places, rows = dataset.filled
        blank[:, places] = rows
    return blank


def _free_starts(dataset: Dataset) -> Indices:
    """Where each run of coordinates begins that is shuffled as one. Those of a set or a vector go one by one."""
    free = [origin.kind in ("number", "coordinate") for origin in dataset.encoding.origins]
    return np.union1d(dataset.starts, np.flatnonzero(free))


def _fit(dataset: Dataset, wanted: float) -> tuple[Components, Vector]:
    """The components of all rows, and each coordinate's standard deviation."""
    whole = dataset.whole
    if dataset.row_weights is None:
        asked = {"n_components": wanted, "seed": dataset.request.seed}
        fitted = whole.fit(partial(pca, **asked), partial(pca_in_parts, **asked))
        squares = sum(whole.matrices.map(partial(_squares, fitted.mean), small=True))
    else:
        scatter = weighted_scatter(whole.weighted, dataset.rows.shape[1])
        fitted = scatter.components(wanted)
        squares = scatter.products.diagonal()
    return fitted, np.sqrt(squares / (whole.n_rows - 1))


def _rotation_sentence(chance: ParallelAnalysis, n_kept: int) -> str:
    if n_kept == 1:
        return " A single component cannot be rotated."
    mixed = ", which mixes those above chance with the rest" if 0 < chance.is_real.sum() < n_kept else ""
    return f" The {n_kept:,} that are kept were rotated by varimax{mixed}."


def _squares(mean: Vector, rows: Matrix) -> Vector:
    return np.square(rows - mean).sum(axis=0)


def _component(
    at: int, names: list[str], loadings: Vector, share: float, is_real: bool, *, is_rotated: bool
) -> Component:
    order = np.argsort(-np.abs(loadings).round(9), kind="stable")
    leading = order[np.abs(loadings[order]) >= NAMED * abs(loadings[order[0]])]
    most = MOST_IN_ROTATED_NAME if is_rotated else MOST_IN_NAME
    sides = [
        f"{word} {listed([clipped(names[each], 30) for each in side], most)}"
        for word, side in (("high", leading[loadings[leading] > 0]), ("low", leading[loadings[leading] < 0]))
        if len(side)
    ]
    name = "; ".join(sides) if share > 1e-12 else "nothing left to describe"
    shown = {names[each]: round(float(loadings[each]), 4) + 0.0 for each in order[:MOST_LOADINGS]}
    return Component(_column(at), name, share, is_real, shown)


def _sentence(dataset: Dataset, chance: ParallelAnalysis) -> str:
    if len(_free_starts(dataset)) == 1:
        return "Only one column is used, so there is no other to compare it with: the components are not judged."
    if not (n_real := int(chance.is_real.sum())):
        return (
            "No component stands above chance: the same columns, shuffled, give ones as strong. "
            f"These {counted(chance.n_rows, 'row')} show no sign that columns rise and fall together."
        )
    stand = "stands" if n_real == 1 else "stand"
    return f"{counted(n_real, 'component')} {stand} above what the same columns give when they are shuffled."


def _scree(dataset: Dataset, chance: ParallelAnalysis, n_kept: int) -> Scree:
    shown = slice(min(max(15, n_kept + 5, chance.n_needed + 5), MOST_IN_SCREE))
    note = f"Chance is the upper edge of {chance.n_shuffles} shuffles."
    if chance.n_rows < dataset.whole.n_rows:
        note += f" The test used a sample of {counted(chance.n_rows, 'row')}."
    return Scree(chance.shares[shown].round(6), chance.line[shown].round(6), chance.is_real[shown], note)
