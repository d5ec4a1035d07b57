"""`explore`, `cluster` and `validate` from Python."""

from typing import Any, Unpack

from untaught.commands import validate as validating
from untaught.commands.explore import run as exploring
from untaught.commands.options import TableOptions, column_name, request_for
from untaught.commands.publish_options import ModelSource, publish_options
from untaught.commands.result import Result, result_of
from untaught.model.label_map import GivenNames
from untaught.steps.methods.settings import Settings


def explore(
    source: Any,
    *,
    k: int | None = None,
    segments: int | None = None,
    outcome: str | None = None,
    like: ModelSource | None = None,
    names: GivenNames | None = None,
    labels: str | None = None,
    sql: bool = False,
    **options: Unpack[TableOptions],
) -> Result:
    """Find what is in a table, as `untaught explore` does. Nothing is written until you call `save` on the result.

    Args:
        source: A file, a pandas or Polars frame, or a 2-D array.
        k: The number of groups. By default, as many as the evidence supports.
        segments: The number of slices to work with. By default 3 to 8 where one group holds most rows.
        outcome: A column to keep out of the clustering, and compare across its result.
        like: An earlier model, or its file. Groups that continue its own keep their numbers and names.
        names: A name by number, or by "segment 2". Rows get it as their `class`.
        labels: A column in which a few rows have a class. It is kept out of the clustering, and every row gets one.
        sql: Also write the rules as a `CASE` expression: `result.sql`.
        options: `use`, `ignore`, `roles`, `weights`, `seed` and the rest of `TableOptions`.

    >>> from untaught import simulate
    >>> found = explore(simulate.make("rings").rows)
    >>> found.verdict.kind, [group.size for group in found.groups]
    ('distinct', [400, 200])
    >>> found.rows["group"].len()
    600
    """
    request = request_for(source, options, streams=True)
    publishing = publish_options(like, names, labels, sql)
    answer = exploring.explore(request, k=k, segments=segments, outcome=column_name(outcome), publishing=publishing)
    return result_of(answer, source)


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
    like: ModelSource | None = None,
    names: GivenNames | None = None,
    labels: str | None = None,
    sql: bool = False,
    **options: Unpack[TableOptions],
) -> Result:
    """Group a table's rows by one method, as `untaught cluster` does. Each argument is that command's option.

    >>> from untaught import simulate
    >>> found = find_groups(simulate.make("gaussian").rows, method="kmeans", k=3)
    >>> len(found.groups), found.verdict.kind
    (3, 'none')
    """
    settings = Settings(method, k, metric, raw, eps, min_samples, min_size, linkage, covariance)
    request = request_for(source, options, streams=True)
    publishing = publish_options(like, names, labels, sql)
    return result_of(exploring.cluster(request, settings, outcome=column_name(outcome), publishing=publishing), source)


def validate(source: Any, *, labels: str, truth: str | None = None, **options: Unpack[TableOptions]) -> Result:
    """Judge and score the groups in a table's column `labels`, as `untaught validate` does.

    >>> from untaught import simulate
    >>> validate(simulate.make("moons").to_frame(), labels="truth").verdict.kind
    'distinct'
    """
    return result_of(
        validating.validate(request_for(source, options, streams=True), column_name(labels), column_name(truth)), source
    )
