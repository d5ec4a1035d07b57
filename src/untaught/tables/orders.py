"""The columns of a log that say whose order a line belongs to."""

import polars as pl

from untaught.tables.log_names import ORDERS, keys_named

EXAMINED_LINES = 20_000
NEARLY_ALL = 0.95  # exports have the odd line that was edited by hand


def order_column(cells: pl.DataFrame, customer: str | None) -> str | None:
    """The column of order numbers, where orders have several lines and one customer each."""
    top = cells.head(EXAMINED_LINES)
    numbered = [own.name for own in top if own.dtype == pl.String and own.str.contains(r"^#\S*\d").all()]  # "#1001"
    for name in (*keys_named(top.columns, ORDERS), *numbered):
        orders = top[name].drop_nulls()
        is_key = name != customer and 1 < orders.n_unique() < len(orders) and len(orders) > top.height / 2
        if is_key and (customer is None or is_constant_within(top, [name], customer)):
            return name
    return None


def is_constant_within(cells: pl.DataFrame, keys: list[str], name: str) -> bool:
    """Whether lines with the same `keys` nearly always have the same cell in the column `name`, blanks aside."""
    groups = (
        cells.drop_nulls([*keys, name]).group_by(keys).agg(pl.struct(n=pl.len(), kinds=pl.n_unique(name)).alias("\0"))
    )
    several = groups["\0"].struct.unnest().filter(pl.col("n") > 1)
    return bool((several["kinds"] == 1).sum() >= NEARLY_ALL * several.height)
