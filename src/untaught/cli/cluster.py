"""`untaught cluster`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.explore import Count, Map, OutcomeOption
from untaught.cli.publish_options import LabelsOption, Like, NameOption, Sql, names_of
from untaught.cli.shared import streaming_command

METHOD = "auto, kmeans, kmedoids, mixture, dbscan, optics, hdbscan or hierarchical."
METRIC = "euclidean (default), manhattan, chebyshev, cosine, correlation, hamming, jaccard, haversine or gower."
EPS = "How near a neighbour is: in standard deviations, the data's units with --raw, or km for haversine."


@streaming_command
def cluster(
    file: Path,
    method: Annotated[str, Option(metavar="NAME", description=METHOD)] = "auto",
    k: Count = None,
    metric: Annotated[str | None, Option(metavar="NAME", description=METRIC)] = None,
    raw: Annotated[bool, Option("--raw", description="Take numbers as they are, with no scaling.")] = False,
    eps: Annotated[float | None, Option(metavar="DISTANCE", description=EPS)] = None,
    min_samples: Annotated[
        int | None, Option(metavar="N", description="How many neighbours make a dense spot.")
    ] = None,
    min_size: Annotated[
        int | None, Option(metavar="N", description="The smallest group, for hdbscan and optics.")
    ] = None,
    linkage: Annotated[
        str | None, Option(metavar="NAME", description="ward, average, complete, single or genie.")
    ] = None,
    covariance: Annotated[str | None, Option(metavar="NAME", description="full, tied, diag or spherical.")] = None,
    outcome: OutcomeOption = None,
    like: Like = None,
    names: NameOption = None,
    labels: LabelsOption = None,
    sql: Sql = False,
    map: Map = "pca",
    **options: Any,
) -> "untaught.Result":
    """Group the rows by a method you choose, and judge them."""
    return untaught.find_groups(
        file,
        method=method,
        k=k,
        metric=metric,
        raw=raw,
        eps=eps,
        min_samples=min_samples,
        min_size=min_size,
        linkage=linkage,
        covariance=covariance,
        outcome=outcome,
        like=like,
        names=names_of(names),
        labels=labels,
        sql=sql,
        map=map,
        **options,
    )
