"""`show`: the customers who spent most, by the columns that the user asks to see."""

import numpy as np
import polars as pl

from untaught.commands.rfm.figures import Figures
from untaught.commands.rfm.naming import money
from untaught.core.arrays import Indices
from untaught.core.errors import unknown_name
from untaught.core.wording import clipped
from untaught.dataset.options import Request
from untaught.tables.hints import match_names
from untaught.tables.logs.events import Log
from untaught.tables.logs.people import People

MOST_LISTED = 5


def shown_columns(request: Request, log: Log, customer: str, people: People | None) -> dict[str, pl.Series]:
    """For each column of `show`, a cell for each of the log's customers: from the people, or their first line."""
    ids = log.ids[customer]
    shown = {}
    theirs = people.table.cells.columns if people else []
    for name in request.show:
        in_log = match_names([name], log.table.cells.columns).get(name)
        if in_log == log.spelled[customer] or (name == "customer" and not in_log):
            shown[name] = ids.names
        elif people and (found := match_names([name], theirs)):
            shown[name] = people.table.cells[found[name]].extend_constant(None, 1).gather(people.rows)
        elif in_log:
            codes, firsts = np.unique(ids.codes, return_index=True)
            shown[name] = log.table.cells[in_log].gather(firsts[codes >= 0])
        else:
            raise unknown_name("column", name, [*log.table.cells.columns, *theirs])
    return shown


def top_customers(
    members: Indices, figures: Figures, shown: dict[str, pl.Series], unit: str
) -> tuple[dict[str, str], ...]:
    """Those who spent most."""
    best = members[np.argsort(-figures.amount[members], kind="stable")[:MOST_LISTED]]
    return tuple(
        {name: "" if (cell := cells[customer]) is None else clipped(str(cell)) for name, cells in shown.items()}
        | {"net amount": money(figures.amount[at], unit)}
        for at, customer in zip(best, figures.customers[best].tolist(), strict=True)
    )
