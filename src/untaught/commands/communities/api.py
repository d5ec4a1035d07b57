"""`communities` from Python."""

from typing import Any, Unpack

from untaught.commands.communities import run as workflow
from untaught.commands.options import TableOptions, column_name, request_for
from untaught.commands.result import Result, result_of

WITHOUT = (
    "use",
    "roles",
    "weights",
    "show",
    "dates",
    "transpose",
    "map",
    "scheduler",
    "text",
    "text_model",
    "image_model",
)


def find_communities(
    edges: Any,
    *,
    source: str | None = None,
    target: str | None = None,
    strength: str | None = None,
    resolution: float = 1.0,
    **options: Unpack[TableOptions],
) -> Result:
    """The communities of a network, by Leiden, and whether rewired networks of the same degrees have as good ones.

    Args:
        edges: A file, a frame or an array with a link a row. Direction is ignored.
        source: The column of one end, and `target` that of the other. By default they are guessed.
        strength: The column of weights, where more is closer. By default, the one other column of amounts, if any.
        resolution: Above 1 for more and smaller communities, and below for fewer.

    Returns:
        A result whose `rows` has each node's `group`, and whose `communities` holds modularity, hubs and bridges.

    >>> import polars as pl
    >>> links = [(a, b) for a in range(12) for b in range(a) if a // 6 == b // 6] + [(0, 6)]
    >>> found = find_communities(pl.DataFrame(links, orient="row"))
    >>> found.verdict.kind, found.rows["group"].to_list()
    ('distinct', [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1])
    """
    answer = workflow.find_communities(
        request_for(edges, options, without=WITHOUT),
        source=column_name(source),
        target=column_name(target),
        strength=column_name(strength),
        resolution=resolution,
    )
    return result_of(answer, edges)
