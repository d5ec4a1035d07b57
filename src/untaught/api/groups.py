"""`explore`, `cluster` and `validate` from Python."""

from typing import Any, Unpack

from untaught.api.options import TableOptions, column_name, request_for
from untaught.api.result import Result, result_of
from untaught.workflows import explore as exploring
from untaught.workflows import validate as validating
from untaught.workflows.settings import Settings


def explore(
    source: Any,
    *,
    k: int | None = None,
    segments: int | None = None,
    outcome: str | None = None,
    **options: Unpack[TableOptions],
) -> Result:
    """Find what is in a table, as `untaught explore` does. Nothing is written until you call `save` on the result.

    Args:
        source: A file, a pandas or Polars frame, or a 2-D array.
        k: The number of groups. By default, as many as the evidence supports.
        segments: The number of slices to work with. By default 3 to 8 where one group holds most rows.
        outcome: A column to keep out of the clustering, and compare across its result.
        options: `use`, `ignore`, `roles`, `weights`, `seed` and the rest of `TableOptions`.

    >>> from untaught import simulate
    >>> found = explore(simulate.make("rings").rows)
    >>> found.verdict.kind, [group.size for group in found.groups]
    ('distinct', [400, 200])
    >>> found.rows["group"].len()
    600
    """
    request = request_for(source, options)
    return result_of(exploring.explore(request, k=k, segments=segments, outcome=column_name(outcome)), source)


def find_groups(
    source: Any,
    *,
    method: str = "auto",
    k: int | None = None,
    metric: str | None = None,
    raw: bool = False,
    eps: float | None = None,
    min_samples: int | None = None,
    min_size: int | None = None,
    linkage: str | None = None,
    covariance: str | None = None,
    outcome: str | None = None,
    **options: Unpack[TableOptions],
) -> Result:
    """Group a table's rows by one method, as `untaught cluster` does. Each argument is that command's option.

    >>> from untaught import simulate
    >>> found = find_groups(simulate.make("gaussian").rows, method="kmeans", k=3)
    >>> len(found.groups), found.verdict.kind
    (3, 'none')
    """
    settings = Settings(method, k, metric, raw, eps, min_samples, min_size, linkage, covariance)
    return result_of(exploring.cluster(request_for(source, options), settings, outcome=column_name(outcome)), source)


def validate(source: Any, *, labels: str, truth: str | None = None, **options: Unpack[TableOptions]) -> Result:
    """Judge and score the groups in a table's column `labels`, as `untaught validate` does.

    >>> from untaught import simulate
    >>> validate(simulate.make("moons").to_frame(), labels="truth").verdict.kind
    'distinct'
    """
    return result_of(validating.validate(request_for(source, options), column_name(labels), column_name(truth)), source)
