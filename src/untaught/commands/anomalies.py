"""`anomalies` from Python."""

from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import AnomaliesOptions
from untaught.dataset.options import Answer
from untaught.steps import anomalies


@command(AnomaliesOptions)
def find_anomalies(options: AnomaliesOptions) -> Answer:
    """Rank a table's rows, flag the unusual ones and say why, as `untaught anomalies` does.

    Returns
    -------
    Result
        Its `rows` has each row's score, flag and reason, and its `anomalies` the strangest rows.

    Examples
    --------
    >>> import polars as pl
    >>> found = find_anomalies(pl.DataFrame({"amount": [20.5 + at % 40 for at in range(200)] + [950]}))
    >>> found.n_flagged, found.rows["reason"][-1]
    (1, 'amount 950; most rows have 22 to 60')
    """
    request = request_for(options.source, options)
    return anomalies.find_anomalies(
        request, within=options.within, top=options.top, contamination=options.contamination
    )
