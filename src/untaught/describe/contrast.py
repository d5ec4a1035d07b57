"""Two sets of rows side by side, with the columns that tell them apart first."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.arrays import Indices
from untaught.core.disclosure import FEWEST_SHARING
from untaught.dataset.dataset import Dataset
from untaught.describe.profile_lines import Slices, column_figures
from untaught.describe.profiles import Profiler

MOST_LEVELS = 25  # of a category: rarer ones are pooled
BY_CELLS = ("number", "date", "category", "set")


def contrast(dataset: Dataset, sides: Mapping[str, Indices]) -> pl.DataFrame:
    """A row for each figure of the used and the held-out columns. The two `sides`, by their titles, share no row."""
    first, second = sides.values()
    both = np.concatenate([first, second])
    weights = None if dataset.row_weights is None else dataset.row_weights[both]
    fewest = FEWEST_SHARING if dataset.request.no_rows else 1
    slices = Slices(np.repeat(np.arange(2, dtype=np.int32), [len(first), len(second)]), 2, weights, fewest=fewest)
    request = dataset.request
    held_out = [each for name, each in dataset.held_out.items() if name not in (request.subject, request.row_weight)]
    columns = [each for each in (*held_out, *dataset.as_read.columns) if each.spec.written_as in BY_CELLS]
    rows: list[tuple[object, ...]] = []
    for column in columns:
        own = replace(column, values=column.values.gather(both))
        for line in (figures.line for figures in column_figures(own, slices, MOST_LEVELS)):
            what = line.measure if line.level is None else f"= {line.level}"
            text = f"{line.column} {what}: {line.texts[1] or 'none'}, against {line.texts[2] or 'none'}"
            rows.append((line.column, line.level, line.measure, *line.values, line.effects[0] - line.effects[1], text))
    for column, effect, text in Profiler(dataset).contents_apart(first, second, f"in {list(sides)[1]}"):
        rows.append((column, None, "content", None, None, effect, text))
    schema = dict.fromkeys(("column", "level", "measure"), pl.String) | dict.fromkeys((*sides, "effect"), pl.Float64)
    frame = pl.DataFrame(rows, schema | {"text": pl.String}, orient="row").fill_nan(None)
    return frame.sort(pl.col("effect").abs().round(9), descending=True, maintain_order=True)
