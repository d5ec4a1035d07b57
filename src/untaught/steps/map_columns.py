"""The columns that a map shows of its rows: which matter most, and their values as colours."""

from itertools import chain, zip_longest

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.days import spelled
from untaught.core.wording import clipped
from untaught.features.coders import measurements
from untaught.features.levels import fit_levels
from untaught.findings.pictures import Colouring
from untaught.steps.draft import Draft
from untaught.tables.plain import place_name
from untaught.tables.table import Column

N_LEADING_LOADINGS = 3  # of each component: as many as its name holds


def telling_columns(draft: Draft, weights: Vector | None) -> list[str]:
    """The used columns: first those that the findings name, and then the others by their `weights` in the map."""
    findings = draft.findings
    used = [coder.source for coder in draft.dataset.coders]
    named = [driver.column for driver in findings.drivers or ()]
    if findings.reduction:
        leaders = (list(each.loadings)[:N_LEADING_LOADINGS] for each in findings.reduction.components)
        named += [each.column for each in findings.reduction.key_columns]
        named += chain.from_iterable(zip_longest(*leaders))
    others = used if weights is None else [used[at] for at in np.argsort(-weights, kind="stable")]
    are_columns = set(used) - draft.dataset.encoding.embedding  # a loading may be that of a level
    return [name for name in dict.fromkeys([*named, *others]) if name in are_columns]


def colouring_of(column: Column, rows: Indices) -> Colouring:
    """These rows' values. Dates and places on a scale become levels in order, so that they are spelled as cells."""
    spec = column.spec
    some = Column(spec, column.values.gather(rows))
    if spec.role == "category":
        is_known = some.values.is_not_null().to_numpy()
        codes = np.full(len(rows), np.nan)
        if not is_known.any():
            return Colouring(spec.name, codes)
        levels = fit_levels(some.values.drop_nulls(), pool_rare=False)
        codes[is_known] = levels.codes(some.values.drop_nulls())
        return Colouring(spec.name, codes, tuple(map(clipped, levels.names)), is_ordered=False)
    values = measurements(some).astype(np.float64)
    if spec.role == "date" or spec.has_scale:
        distinct = np.unique(values[~np.isnan(values)])
        span = np.ptp(distinct) if len(distinct) else 0
        names = (place_name(spec, each) if spec.has_scale else spelled(each, span) for each in distinct.tolist())
        return Colouring(spec.name, np.where(np.isnan(values), np.nan, distinct.searchsorted(values)), tuple(names))
    if spec.stand_in is None:
        return Colouring(spec.name, values, unit=spec.unit)
    blank = f"{spec.stand_in:g}{' or blank' * some.values.has_nulls()}"
    return Colouring(spec.name, values, unit=spec.unit, blank=blank)
