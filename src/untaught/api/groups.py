"""`explore`, `cluster` and `validate` from Python."""

from typing import Any, Unpack

from untaught.api.options import TableOptions, request_for
from untaught.api.result import Result, result_of
from untaught.workflows import explore as exploring


def explore(
    source: Any, *, k: int | None = None, outcome: str | None = None, **options: Unpack[TableOptions]
) -> Result:
    """Find what is in a table: a file, or a pandas or Polars frame."""
    return result_of(exploring.explore(request_for(source, options), k=k, outcome=outcome), source)
