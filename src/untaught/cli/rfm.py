"""`untaught rfm`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.publish_options import Like, NameOption, Sql, names_of
from untaught.cli.shared import table_command


@partial(table_command, without=("transpose", "text", "text_model", "image_model"))
def rfm(
    file: Path,
    customer: Annotated[str, Option(metavar="COL", description="The column of customers' IDs.")],
    date: Annotated[str, Option(metavar="COL", description="The column of dates.")],
    amount: Annotated[str, Option(metavar="COL", description="The column of amounts. A negative one is a return.")],
    quantity: Annotated[str | None, Option(metavar="COL", description="With this, the amount is a unit price.")] = None,
    as_of: Annotated[
        str | None, Option(metavar="DAY", description="The last day that counts. Default: the log's.")
    ] = None,
    window: Annotated[str | None, Option(metavar="90d", description="Count only this long: in d, w, m or y.")] = None,
    segments: Annotated[int | None, Option(metavar="N", description="How many segments. Default: 5.")] = None,
    people: Annotated[
        Path | None,
        Option(metavar="FILE", description="A row a customer, to describe the segments. --use picks its columns."),
    ] = None,
    like: Like = None,
    names: NameOption = None,
    sql: Sql = False,
    **options: Any,
) -> "untaught.Result":
    """Segment the customers of a sales log. It goes by recency, frequency and amount."""
    options |= {"as_of": as_of, "window": window, "segments": segments, "people": people, "like": like, "sql": sql}
    return untaught.rfm(
        file, customer=customer, date=date, amount=amount, quantity=quantity, names=names_of(names), **options
    )
