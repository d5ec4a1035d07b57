"""`rfm` from Python."""

from datetime import date as Date
from datetime import timedelta
from typing import Any, Unpack

from untaught.commands.options import TableOptions, column_name, request_for
from untaught.commands.publish_options import ModelSource, publish_options
from untaught.commands.result import Result, result_of
from untaught.commands.rfm import run as workflow
from untaught.commands.rfm.ledger import Ledger
from untaught.model.label_map import GivenNames


def rfm(
    source: Any,
    *,
    customer: str,
    date: str,
    amount: str,
    quantity: str | None = None,
    as_of: str | int | Date | None = None,
    window: str | int | timedelta | None = None,
    segments: int | None = None,
    people: Any = None,
    like: ModelSource | None = None,
    names: GivenNames | None = None,
    sql: bool = False,
    **options: Unpack[TableOptions],
) -> Result:
    """Segment the customers of a sales log by recency, frequency and amount, and back-test the segments.

    Args:
        source: A file or a frame with a line a sale. `customer`, `date` and `amount` name its columns.
        quantity: The column of quantities. With it, `amount` is a unit price.
        as_of: The last day that counts. By default, the log's last.
        window: Count only this long a time up to `as_of`: "90d", "12w", "6m", "1y", or a number of days.
        segments: How many to cut; 5 by default.
        people: A file or a frame with a row a customer, to describe the segments. `use`, `ignore` and `roles` speak of
            its columns.
        like: An earlier model or result, whose segments' numbers and names are kept.
        names: Your own names for segments, by number.
        sql: Also write the segments' rules as a CASE expression.

    Returns:
        A result whose `rows` has a row a customer, and whose `customers` has the back-test.

    >>> import polars as pl
    >>> log = pl.DataFrame({"who": ["a", "a", "a", "b"], "day": [20240105, 20240105, 20240301, 20240310]})
    >>> result = rfm(log.with_columns(paid=pl.Series([30, 10, -5, 8])), customer="who", date="day", amount="paid")
    >>> result.rows.rows()
    [('a', 65, 1, 35.0, 35.0, 0), ('b', 0, 1, 8.0, 8.0, 0)]
    """
    request = request_for(source, options, without=("map", "transpose", "text", "text_model", "image_model"))
    ledger = Ledger(str(customer), str(date), str(amount), column_name(quantity))
    asked = workflow.Asked(as_of, window, segments, people)
    return result_of(workflow.rfm(request, ledger, asked, publish_options(like, names, None, sql)), source, people)
