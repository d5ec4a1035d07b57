"""The opening and closing balances among a statement's rows, which are no transactions."""

import re

import numpy as np
import polars as pl

from untaught.core.arrays import Indices
from untaught.tables.hints import hint
from untaught.tables.layout.header import DAY, EXAMINED_COLUMNS, Top

_WHICH = "opening|closing|beginning|starting|start|ending|end|initial|final|previous|prior"
_LABELS = (
    rf"(?:{_WHICH}) (?:ledger |book |account |statement )?bal(?:ance)?",
    r"(?:bal(?:ance|\.)? )?(?:brought|carried) (?:forward|down|over)|bal(?:ance|\.)? (?:forward|[bc]/?(?:fwd|f|d))",
    r"balance (?:as )?(?:at|of|on)",
    r"(?:anfangs|end|eröffnungs|schluss|begin|eind)(?:saldo|bestand)|saldovortrag|(?:alter|neuer) (?:saldo|kontostand)",
    r"solde (?:initial|final|précédent|d'ouverture|de clôture|au)|(?:ancien|nouveau) solde",
    r"saldo (?:inicial|iniziale|finale?|anterior)",
)
# A date may follow the label, but no other word: "Opening balance fee" is a payment.
BALANCE = (
    rf"(?i)^\W*(?:{'|'.join(_LABELS)})(?: as)?(?: (?:at|of|on|am|per|au))?(?:[\W\d]+(?:\p{{L}}{{3,9}}[\W\d]+\d)?)?$"
)
MONEY = re.compile(
    r"(?i)amount|debit|credit|balance|paid|money|deposit|withdraw|betrag|umsatz|saldo|montant|import|bedrag"
)
MOST_BALANCES = 0.4  # of the rows; more, and the balances are what the table is about


def find_balances(cells: pl.DataFrame, rows: Indices, top: Top, heading: list[str]) -> Indices:
    """Those of `rows` that are labelled as balances, in a table of dates and money."""
    has_dates = any(hint(name) == "date" for name in heading[:EXAMINED_COLUMNS]) or any(map(DAY.match, top.body[0]))
    if not has_dates or not top.value_columns or (heading and not any(map(MONEY.search, heading))):
        return rows[:0]
    is_labelled = np.zeros(cells.height, dtype=bool)
    for at in range(min(cells.width, EXAMINED_COLUMNS)):
        if at == 0 or at not in top.value_columns:
            is_labelled |= cells.to_series(at).str.contains(BALANCE).fill_null(False).to_numpy()
    found = rows[is_labelled[rows]]
    return found if len(found) <= MOST_BALANCES * len(rows) else rows[:0]
