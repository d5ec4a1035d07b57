"""Placing a batch of new rows, and the counts that it adds to the findings."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from untaught.core.arrays import Indices
from untaught.model.drift.reference import BinCounts
from untaught.model.label_map import finest
from untaught.model.table_model import CLASS, TableModel
from untaught.tables.table import Table

REMOTE = 1.25  # radii from the centre of its slice
MOST_NOTES = 100


@dataclass(frozen=True)
class Tally:
    """All that the findings need to know of some rows. Those of two batches add up."""

    n_rows: int
    census: BinCounts | None
    slices: Mapping[str, Indices]  # by noun: the rows in none, and then those of each label
    classes: Counter[str | None]
    n_flagged: int | None
    n_remote: int
    notes: tuple[str, ...]

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.n_rows + other.n_rows,
            self.census and other.census and self.census + other.census,
            {noun: counts + other.slices[noun] for noun, counts in self.slices.items()},
            self.classes + other.classes,
            None if self.n_flagged is None else self.n_flagged + (other.n_flagged or 0),
            self.n_remote + other.n_remote,
            tuple(dict.fromkeys((*self.notes, *other.notes)))[:MOST_NOTES],
        )


def place_batch(model: TableModel, table: Table) -> tuple[dict[str, Any], Tally]:
    """Our columns of rows.csv for these rows, and their tally."""
    with model.blaming_the_file():
        rows = model.encode(table)
        placed = model.run_parts(table, rows)
        answers = model.published(placed, rows)
        label_map = finest(model.label_maps) if model.label_maps else None
        tally = Tally(
            table.n_rows,
            model.baseline.census(table) if model.baseline else None,
            {
                each.noun: np.bincount(placed[each.noun] + 1, minlength=len(each.numbers) + 1)
                for each in model.label_maps
            },
            Counter(dict(answers[CLASS].alias(CLASS).value_counts().rows()) if CLASS in answers else {}),
            int(np.count_nonzero(placed["flagged"])) if "flagged" in placed else None,
            int(np.count_nonzero(label_map.remoteness(rows, placed[label_map.noun]) > REMOTE)) if label_map else 0,
            table.notes,
        )
        return answers, tally
