"""Several labels in a cell: "Bus;Tram", or a list as JSON, Python, NumPy, R or PostgreSQL prints it."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from untaught.tables.parse.evidence import Evidence, Reckoning
from untaught.tables.parse.labels import Spellings, choose_levels, level_finder, read_text
from untaught.tables.parse.saved import with_rare_levels
from untaught.tables.table import ColumnSpec

DELIMITERS = (";", "|", "\n", ",")  # a comma is last, as labels between the others may hold one
BRACKETED = r"(?s)^(?:\[.*\]|\{.*\}|c\(.*\)|\(['\"].*\)|array\(\[.*\)|set\(\))$"
BRACKETS = r"^(?:array\(\[|c\(|set\(|[\[({])|(?:\],? ?(?:dtype=.*)?\)|[\])}])$"
QUOTED = r"""(?:np\.str_\()?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\)?"""
FILLED = 0  # the trait of a cell that is not blank; the others are the labels' spellings


@dataclass(frozen=True)
class LabelLists:
    """Each cell's `lists` of labels as they are spelled, and all those `labels` in one run."""

    cells: pl.Series
    lists: pl.Series
    labels: Spellings
    delimiter: str

    @classmethod
    def of(cls, cells: pl.Series, delimiter: str) -> "LabelLists":
        """For cells of any type."""
        lists = split_labels(cells, delimiter)
        return cls(cells, lists, Spellings.of(lists.explode()), delimiter)

    @property
    def evidence(self) -> Evidence:
        """Each spelling is a trait."""
        return Evidence(len(self.cells), Counter({**self.labels.counts, FILLED: self.lists.count()}))


def split_labels(cells: pl.Series, delimiter: str) -> pl.Series:
    """A delimiter inside parentheses is part of its label.

    >>> split_labels(pl.Series(["Bus, Other (van, cab)", "['a, b' 'c']", "[]", None]), ",").to_list()
    [['Bus', 'Other (van, cab)'], ['a, b', 'c'], [], None]
    """
    if cells.dtype.is_nested():
        return cells.cast(pl.List(pl.String))
    text = pl.col("text")
    inside = text.str.replace_all(BRACKETS, "")
    is_spaced = inside.str.contains(r"^[-\d\s.]*$")  # NumPy's numbers
    mark = re.escape(delimiter)
    lists = (
        pl.when(~text.str.contains(BRACKETED))
        .then(text.str.extract_all(rf"(?:\([^()]*\)|[^{mark}])+") if len(delimiter) == 1 else text.str.split(delimiter))
        .when(is_spaced)
        .then(inside.str.extract_all(r"\S+"))
        .otherwise(inside.str.extract_all(rf"{QUOTED}|[^,\s][^,]*"))
    )
    split = read_text(cells).to_frame("text").select(lists).to_series()
    spelled = split.explode().drop_nulls().unique().to_list()
    labels = {each: label for each in spelled if (label := _unquoted(each)) != each}
    return (split.list.eval(pl.element().replace(labels)) if labels else split).alias(cells.name)


def settle(seen: Evidence, spec: ColumnSpec) -> tuple[ColumnSpec, Reckoning]:
    """The labels, commonest first, unless `spec` has an earlier file's."""
    spellings = {spelling: count for spelling, count in seen.counts.items() if isinstance(spelling, str)}
    if spec.levels:
        return with_rare_levels(spec, spellings), Reckoning((), seen.counts[FILLED])
    _, counts, remarks = choose_levels(spellings)
    levels = tuple(sorted(counts, key=lambda level: (-counts[level], level)))
    return replace(spec, levels=levels), Reckoning(remarks, seen.counts[FILLED])


def convert(scanned: LabelLists, spec: ColumnSpec) -> pl.Series:
    """Each cell's labels, once each and sorted, spelled as their levels are."""
    level = level_finder(spec.levels)
    changes = {spelling: label for spelling in scanned.labels.counts if (label := level(spelling)) != spelling}
    lists = scanned.lists.list.eval(pl.element().replace(changes)) if changes else scanned.lists
    return lists.list.drop_nulls().list.unique().list.sort()


def _unquoted(item: str) -> str:
    item = item.strip()
    if not re.fullmatch(QUOTED, item):
        return item
    item = item.removeprefix("np.str_(").removesuffix(")")
    try:
        return json.loads(item).encode(errors="replace").decode()
    except ValueError:
        return re.sub(r"\\(.)", r"\1", item[1:-1])
