"""The columns that say how a survey's rows were drawn, and how many people each stands for."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from untaught.core.arrays import Vector
from untaught.tables.hints import name_key
from untaught.tables.table import Column, Table

_WEIGHT = "(wei?ghts?|wgh?ts?|wts?)"
# The names in the CPS and its adult extract, Stata, IPUMS, the ACS, NHANES, the GSS, the ESS and the BRFSS.
_UNMISTAKABLE = re.compile(
    rf"(fnl|p|pw|d|an|psp|per|hh|asec|samp|sampling|survey|svy|design|person|household|respondent|pop|population"
    rf"|poststrat|poststratification|raked?|raking|expansion|llcp|rep|replicate){_WEIGHT}\d*"
    r"|p?wgtp\d*|wt(mec|int|saf|dr)\w+|wtss\w*|wtfinl|wtfa\w*"
)
# A laboratory's sample has a weight too, and an animal a final one.
_PLAIN = re.compile(rf"(sample|final|case|row)?{_WEIGHT}(var|final)?|gewicht|poids|peso")
_DESIGN = re.compile(r"(sdmv|v|var)?(psu|stra|strat|strata|stratum)(id)?|fpc")
_CHANCE = re.compile(r"(sel|selection|incl|inclusion|samp|sampling)?prob(ability)?")  # of being drawn
FEWEST_ROWS = 30
FEWEST_ITEMS = 5  # on one scale, for a questionnaire
SCALE_ENDS = {(0, 3), (0, 4), (0, 10), (1, 4), (1, 5), (1, 6), (1, 7), (1, 10), (-2, 2), (-3, 3)}  # the usual ones
MEAN_TOLERANCE = 0.02  # of weights that were scaled to a mean of 1, and then rounded or filtered
ROWS_A_CELL = 5  # from here on, rows share their weight as those of one weighting cell do


def weight_columns(table: Table) -> Iterator[tuple[str, bool]]:
    """Each number column that may be a survey weight, and whether its name or its cells leave no real doubt."""
    keys = [_key(spec.name) for spec in table.specs]
    for column, key in zip(table.columns, keys, strict=True):
        spec = column.spec
        is_named = bool(_UNMISTAKABLE.fullmatch(key))
        if spec.role == "number" and not spec.unit and (is_named or _PLAIN.fullmatch(key)):
            values = column.values.drop_nulls().to_numpy()
            if len(values) and values.min() >= 0:
                yield spec.name, is_named or any(map(_DESIGN.fullmatch, keys)) or _are_weights(values)


def design_columns(table: Table) -> list[str]:
    """Of a table that has survey weights, the strata, the sampling units and the chance of being drawn."""
    names = [spec.name for spec in table.specs if spec.role != "ignored"]
    return [name for name in names if _DESIGN.fullmatch(_key(name)) or _CHANCE.fullmatch(_key(name))]


def is_survey(table: Table) -> bool:
    """Whether it has a survey's weights, or a battery of questions on one scale."""
    if any(_UNMISTAKABLE.fullmatch(_key(spec.name)) for spec in table.specs):
        return True
    return max(Counter(filter(None, map(_scale, table.columns))).values(), default=0) >= FEWEST_ITEMS


def _scale(column: Column) -> tuple[object, ...]:
    """The ends of a rating scale, or nothing for any other column."""
    if column.spec.role == "ordered":
        return column.spec.levels[:1] + column.spec.levels[-1:]
    if column.spec.role != "number":
        return ()
    ends = column.values.min(), column.values.max()
    return ends if ends in SCALE_ENDS and (column.values % 1 == 0).all() else ()


def _key(name: str) -> str:
    return name_key(name).replace(".", "").replace("-", "")


def _are_weights(values: Vector) -> bool:
    """Whether they average 1, or are a few long quotients that many rows share, which no scale would show."""
    if len(values) < FEWEST_ROWS:
        return False
    if abs(values.mean() - 1) < MEAN_TOLERANCE:
        return True
    distinct = np.unique(values[values > 0])
    if not 2 < len(distinct) <= len(values) / ROWS_A_CELL:
        return False
    in_four_digits = distinct / 10 ** (np.floor(np.log10(distinct)) - 3)
    are_long = np.mean(np.abs(in_four_digits - in_four_digits.round()) > 1e-3) > 0.5
    gaps = np.diff(distinct)
    are_converted = np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.05) > 0.5  # whole pounds, in kg, are evenly spaced
    return bool(are_long and not are_converted)
