"""`anomalies` from Python."""

from typing import Any, Unpack

from untaught.commands.options import TableOptions, request_for
from untaught.commands.result import Result, result_of
from untaught.steps import anomalies


def find_anomalies(
    source: Any,
    *,
    within: str | None = None,
    top: int | None = None,
    contamination: float | None = None,
    **options: Unpack[TableOptions],
) -> Result:
    """Rank a table's rows, flag the unusual ones and say why, as `untaught anomalies` does.

    Args:
        source: A file, a pandas or Polars frame, or a 2-D array.
        within: A column such as a card or a user. Each row is compared with its own history, if that is long enough.
        top: Flag this many rows. By default, those beyond ordinary variation, which may be none.
        contamination: Flag this share of the rows.
        options: `use`, `ignore`, `roles`, `seed` and the rest of `TableOptions`.

    >>> import polars as pl
    >>> found = find_anomalies(pl.DataFrame({"amount": [20.5 + at % 40 for at in range(200)] + [950]}))
    >>> found.n_flagged, found.rows["reason"][-1]
    (1, 'amount 950; most rows have 22 to 60')
    """
    request = request_for(source, options, streams=True, without=("map",))
    return result_of(anomalies.find_anomalies(request, within=within, top=top, contamination=contamination), source)
