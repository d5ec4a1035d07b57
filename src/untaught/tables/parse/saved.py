"""A column's spec as a model saves it: no note, and a hash for each value that fewer than five rows have."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from untaught.core.disclosure import FEWEST_SHARING, concealed, revealed
from untaught.tables.parse.units import KNOWN, unit_key
from untaught.tables.parse.words import tidy
from untaught.tables.table import Column, ColumnSpec


def saved_spec(column: Column, cells: pl.Series | None = None) -> ColumnSpec:
    """All that reading later rows takes. `cells` are the column's, if it was parsed from any."""
    spec = column.spec.but(note="")
    if spec.levels:
        counts = column.label_counts(FEWEST_SHARING)
        levels = concealed(spec.levels, (counts.get(level, 0) for level in spec.levels))
        spec = replace(spec, levels=tuple(pl.Series(levels).sort().to_list()) if spec.role == "category" else levels)
    if spec.stand_in is not None and (column.values == spec.stand_in).sum() < FEWEST_SHARING:
        spec = replace(spec, stand_in=None, rare_stand_in=concealed([repr(spec.stand_in)], [0])[0])
    if spec.unit and unit_key(spec.unit) not in KNOWN and cells is not None and cells.dtype == pl.String:
        is_rare = 0 < cells.str.contains(spec.unit, literal=True).sum() < FEWEST_SHARING
        spec = replace(spec, unit="") if is_rare else spec
    return spec


def with_rare_levels(spec: ColumnSpec, spellings: Iterable[str]) -> ColumnSpec:
    """`spec` with the names of its hashed levels that are among `spellings`, in any of the usual cases."""
    labels = (tidy(spelling).removesuffix(".0") for spelling in spellings)
    cases = (str, str.lower, str.upper, str.title, str.capitalize)
    return replace(spec, levels=revealed(spec.levels, (case(label) for label in labels for case in cases)))


def with_rare_stand_in(spec: ColumnSpec, values: pl.Series) -> ColumnSpec:
    """`spec` with its hashed stand-in, if that is among `values`."""
    if not spec.rare_stand_in:
        return spec
    customary = values.filter((values == -1) | (values.abs().floor() % 10 == 9)).unique()
    (found,) = revealed([spec.rare_stand_in], map(repr, customary.to_list()))
    return spec if found == spec.rare_stand_in else replace(spec, stand_in=float(found))
