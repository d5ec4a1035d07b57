"""Refusing, before the work, an answer that is bound for a workbook and would not fit in one."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar

from untaught.core.errors import OptionError

# Excel's own limits. One row is the header.
MOST_ROWS = 2**20 - 1
MOST_COLUMNS = 2**14
MOST_CHARACTERS = 2**15 - 1

_is_bound_for_sheet = ContextVar("is_bound_for_sheet", default=False)


@contextmanager
def bound_for_sheet(is_so: bool) -> Generator[None]:
    """Within this, `expect_rows` refuses a table that is too large."""
    token = _is_bound_for_sheet.set(is_so)
    try:
        yield
    finally:
        _is_bound_for_sheet.reset(token)


def expect_rows(n_rows: int, n_columns: int = 0) -> None:
    """A command calls this as soon as it knows how large a table it will give."""
    if _is_bound_for_sheet.get():
        require_room(n_rows, n_columns)


def require_room(n_rows: int, n_columns: int, n_characters: int = 0) -> None:
    """Refuse a table that Excel would cut short. `n_characters` is the length of its longest cell."""
    sizes = {"rows": (n_rows, MOST_ROWS), "columns": (n_columns, MOST_COLUMNS)}
    for what, (size, most) in (sizes | {"characters in a cell": (n_characters, MOST_CHARACTERS)}).items():
        if size > most:
            raise OptionError(
                "An Excel sheet holds {most:,} {what}, and this needs {size:,}. Pass {format:csv} or {format:parquet}.",
                most=most,
                what=what,
                size=size,
            )
