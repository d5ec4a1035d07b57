"""`recommend` from Python."""

from typing import Any, Unpack

from untaught.commands.options import TableOptions, column_name, request_for
from untaught.commands.recommend import run
from untaught.commands.result import Result, result_of


def recommend(
    source: Any,
    *,
    user: str,
    item: str,
    date: str | None = None,
    people: Any = None,
    friends: Any = None,
    by: str = "auto",
    top: int = 10,
    **options: Unpack[TableOptions],
) -> Result:
    """Items that each user does not have yet, with a reason for each, and whether they beat plain popularity.

    Args:
        source: A file or a frame with a row for each time that a `user` chose an `item`.
        date: The column that says when. Recent events then count more, and the test is a forecast.
        people: A file or a frame with a row for each user, with or without a history. `use`, `ignore`, `roles` and
            `weights` speak of its columns.
        friends: A file or a frame of a user and a friend, or of a user and a group; or the name of a column of
            groups in `people` or in the log.
        by: "behaviour", "people" or "friends"; by default, whichever method or blend does best on held-back events.
        top: How many items to list for each user.

    Returns:
        A result whose `tables["recommendations"]` holds the lists, and whose `recommendations` holds the scores.

    >>> import polars as pl
    >>> log = pl.DataFrame({"who": ["Al", "Al", "Bo", "Cy", "Di"], "what": ["tea", "milk", "tea", "jam", "jam"]})
    >>> recommend(log, user="who", item="what", top=1).tables["recommendations"].row(1)
    ('Bo', 'milk', 1, 'goes with tea')
    """
    answer = run.recommend(
        request_for(source, options, without=("transpose", "map")),
        user=column_name(user),
        item=column_name(item),
        date=column_name(date),
        people=people,
        friends=friends,
        by=by,
        top=top,
    )
    return result_of(answer, source, people, friends)
