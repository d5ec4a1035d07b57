"""`untaught explore`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.publish_options import LabelsOption, Like, NameOption, Sql, names_of
from untaught.cli.shared import streaming_command

Count = Annotated[int | None, Option("-k", metavar="N", description="How many groups. Default: as the data suggests.")]
OutcomeOption = Annotated[
    str | None, Option(metavar="COL", description="Keep a column out, and compare it across the groups.")
]
Map = Annotated[
    str,
    Option(
        metavar="pca|neighbours", description="neighbours shows local detail, not to scale; it needs the map extra."
    ),
]


@streaming_command
def explore(
    file: Path,
    k: Count = None,
    segments: Annotated[
        int | None, Option(metavar="N", description="How many slices to work with. Default: 3 to 8, if needed.")
    ] = None,
    outcome: OutcomeOption = None,
    like: Like = None,
    names: NameOption = None,
    labels: LabelsOption = None,
    sql: Sql = False,
    map: Map = "pca",
    **options: Any,
) -> "untaught.Result":
    """Find what is in a table. Start here."""
    return untaught.explore(
        file,
        k=k,
        segments=segments,
        outcome=outcome,
        like=like,
        names=names_of(names),
        labels=labels,
        sql=sql,
        map=map,
        **options,
    )
