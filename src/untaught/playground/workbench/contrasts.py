"""What sets some rows apart, as the page shows it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from untaught.core.errors import InputError
from untaught.describe.contrast import contrast
from untaught.playground.views import render
from untaught.playground.workbench.bench import Run
from untaught.playground.workbench.work import Work

MOST_DIFFERENCES = 20


def contrast_html(run: Run, work: Work, sides: Sequence[Any]) -> str:
    """What sets apart two groups or segments; or one of them, or a list of rows, and the rest."""
    if "compare" not in run.possible_edits:
        raise InputError("This result has no groups and no map, so nothing to compare.")
    found = _telling(run.result.compare(*sides) if run.slices.sizes else _against_the_rest(run, sides[0]))
    names = run.names(work)
    titles = [f"{side} ({names[side]})" if side in names else side for side in sides if isinstance(side, str)]
    first, second, *_ = *(titles or ["this row" if len(sides[0]) == 1 else f"these {len(sides[0]):,} rows"]), "the rest"
    lines = found.head(MOST_DIFFERENCES).rows(named=True)
    return render("workbench/contrast.html", first=first, second=second, lines=lines, n_more=len(found) - len(lines))


def _against_the_rest(run: Run, rows: Sequence[int]) -> pl.DataFrame:
    """For a result with a map and no groups."""
    chosen = np.array(rows, np.int64) - 1
    others = np.setdiff1d(np.arange(run.result.n_rows), chosen)
    if not (chosen.size and others.size):
        raise InputError("There is nothing to compare: draw round some of the dots, and not all.")
    return contrast(run.dataset, {"these rows": chosen, "the rest": others})


def _telling(differences: pl.DataFrame) -> pl.DataFrame:
    """Each column's largest difference, as its others mostly repeat that. Of yes and no, the commoner here."""
    ordered = differences.sort(
        pl.col("effect").abs().round(9), "effect", descending=True, nulls_last=True, maintain_order=True
    )
    return ordered.filter(pl.col("column").is_first_distinct() | (pl.col("measure") == "content"))
