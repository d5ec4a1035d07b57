"""Whether a column's cells are lists: of labels, which is a set, or of numbers, which is a vector."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.errors import InputError
from untaught.core.wording import counted
from untaught.tables.parse.columns import ColumnParser
from untaught.tables.parse.sets import BRACKETED, DELIMITERS, LabelLists, split_labels
from untaught.tables.parse.vectors import STRAY, NumberLists
from untaught.tables.parse.words import quoted
from untaught.tables.roles import rules
from untaught.tables.roles.rules import Setting
from untaught.tables.table import Column, ColumnSpec
from untaught.tables.wishes import Wish

SAMPLED_CELLS = 500
NUMBER = r"(?:np\.\w+\()?[-+]?(?:\d+\.?\d*|\.\d+|nan)(?:[eE][-+]?\d+)?\)?"
NUMBERS_IN_BRACKETS = re.compile(rf"\s*(?:\w*\()?[\[({{]+\s*{NUMBER}\s*[\s,\])}}]")
BARE_FRACTIONS = re.compile(r"\s*(?:[-+]?\d+\.\d+(?:[eE][-+]?\d+)?[\s,;|]+)[-+]?\d+\.\d")
MOST_ODD = 0.05  # of the cells, those that may be of another length, or no lists
LEAST_MOVING = 0.25  # of all labels in cells; those of "Paris, France" keep their places
LEAST_REPEATING = 0.7  # likewise; the clauses of sentences come once
LONGEST_LABEL = 60  # characters, on average
CUT_SHORT = 'Lists of numbers that were cut short with "..." when they were saved. Save them in full, or as Parquet.'
RAGGED = "Lists of numbers of different lengths, which cannot be compared."


def listed_column(parser: ColumnParser, cells: pl.Series, setting: Setting, wish: Wish) -> Column | None:
    """The column as a set or a vector, or left out as neither will do; None if its cells are no lists."""
    if wish.role == "vector" or (cells.dtype.is_nested() and wish.role != "set"):
        return _vectors(parser, cells, setting, wish)
    filled = cells.drop_nulls()
    sample = filled.gather(np.random.default_rng(0).choice(len(filled), min(len(filled), SAMPLED_CELLS), replace=False))
    if wish.role == "set":
        return _set(parser, cells, setting, wish, wish.delimiter or _delimiter(sample, is_asked=True))
    if cells.dtype not in (pl.String, pl.Categorical):
        return None
    sample = sample.cast(pl.String)
    if not sample.str.contains(r"[;|\n,\[{]|\d \S*\d").any():
        return None
    starts = [cell for cell in sample.head(50).str.head(100) if len(cell) > 3]
    if 2 * sum(bool(NUMBERS_IN_BRACKETS.match(cell) or BARE_FRACTIONS.match(cell)) for cell in starts) > len(starts):
        return None if _are_few_pairs(sample) else _vectors(parser, cells, setting, wish)
    delimiter = _delimiter(sample, is_asked=False)
    return _set(parser, cells, setting, wish, delimiter) if delimiter else None


def _vectors(parser: ColumnParser, cells: pl.Series, setting: Setting, wish: Wish) -> Column | None:
    scanned = NumberLists.of(cells)
    seen = parser.evidence(scanned)
    n_filled = seen.counts.total()
    are_ragged = max(seen.counts.values(), default=0) < (1 - MOST_ODD) * n_filled
    if are_ragged or seen.counts[STRAY] > MOST_ODD * n_filled:
        is_cut = STRAY in seen and "..." in seen.example(STRAY)
        if wish.role == "vector":
            odd = (
                f"Its cells must be lists of numbers, and one is {quoted(seen.example(STRAY))}."
                if STRAY in seen
                else ""
            )
            raise InputError(f'Column "{cells.name}" is no vector. {CUT_SHORT if is_cut else odd or RAGGED}')
        if not is_cut and cells.dtype == pl.String and not cells.str.contains(r"\d\.\d*[1-9]").any():
            return _set(parser, cells, setting, wish, DELIMITERS[0])
        if STRAY in seen and not is_cut:
            return None
        return Column(ColumnSpec(cells.name, "ignored", CUT_SHORT if is_cut else RAGGED), cells)
    if wish.role == "vector" and max(seen.counts, key=seen.counts.__getitem__, default=0) == 1:
        raise InputError(f'Column "{cells.name}" is no vector. Its cells must be lists of numbers, and hold one each.')
    if not n_filled:
        return Column(ColumnSpec(cells.name, "ignored", "Empty in every row."), cells)
    parsed = parser.parse(scanned)
    reason = f"A vector of {counted(parsed.spec.n_dimensions, 'number')}."
    return Column(replace(parsed.spec, note=parsed.note(reason)), parsed.values)


def _are_few_pairs(sample: pl.Series) -> bool:
    """Such as the bands [0, 10) and [10, 20)."""
    are_few = sample.n_unique() <= min(rules.MOST_CODE_LEVELS, len(sample) / 4)
    return are_few and sample.str.count_matches(",").max() == 1


def _set(parser: ColumnParser, cells: pl.Series, setting: Setting, wish: Wish, delimiter: str) -> Column:
    parsed = parser.parse(LabelLists.of(cells, delimiter))
    n_labels = len(parsed.spec.levels)
    if not wish.role:
        counts = parsed.values.explode().drop_nulls().unique_counts()
        if not n_labels or (n_labels > rules.ENOUGH_ROWS and counts.max() == 1):
            return Column(ColumnSpec(cells.name, "ignored", "Lists whose labels no two rows share."), cells)
        if found := rules.judge_emptiness(parsed.values.count(), False, setting):
            return Column(ColumnSpec(cells.name, *found), cells)
    return Column(replace(parsed.spec, note=parsed.note(f"Sets of {counted(n_labels, 'label')}.")), parsed.values)


def _delimiter(sample: pl.Series, *, is_asked: bool) -> str:
    """What stands between labels; empty if these cells are no sets."""
    if sample.dtype.is_nested():
        return DELIMITERS[0]
    sample = sample.cast(pl.String)
    is_bracketed = sample.str.contains(BRACKETED)
    if is_bracketed.sum() > len(sample) / 2 and not sample.str.contains(r"^\[?\s*\{.*:").any():  # objects are no labels
        lists = split_labels(sample, DELIMITERS[0])
        return DELIMITERS[0] if is_asked or _are_short(lists) else ""
    present = [mark for mark in DELIMITERS if sample.str.contains(mark, literal=True).any()]
    fitting = (mark for mark in present if _are_sets(split_labels(sample, mark)))
    return next(fitting, (*present, DELIMITERS[0])[0] if is_asked else "")


def _are_short(lists: pl.Series) -> bool:
    labels = lists.explode().drop_nulls()
    return labels.str.len_chars().sum() <= LONGEST_LABEL * len(labels)


def _are_sets(lists: pl.Series) -> bool:
    """Labels come again and again, beside different others, and now first in their cell and now not."""
    cells = [own for own in lists.to_list() if own]
    counts = Counter(label for own in cells for label in own)
    firsts = {own[0] for own in cells}
    laters = {label for own in cells for label in own[1:]}
    n_moving = sum(counts[label] for label in firsts & laters)
    n_repeating = sum(count for count in counts.values() if count > 1)
    n_mixes = len({frozenset(own) for own in cells if len(own) > 1})
    return (
        n_mixes > 2
        and n_moving >= LEAST_MOVING * counts.total()
        and n_repeating >= LEAST_REPEATING * counts.total()
        and _are_short(lists)
    )
