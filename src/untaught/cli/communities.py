"""`untaught communities`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.shared import table_command

SourceOption = Annotated[
    str | None, Option(metavar="COL", description="The column of one end of each link. Default: guessed.")
]
TargetOption = Annotated[str | None, Option(metavar="COL", description="The column of the other end.")]
Strength = Annotated[
    str | None, Option(metavar="COL", description="The column of weights: more is closer. Default: guessed.")
]
Resolution = Annotated[
    float, Option(metavar="R", description="Above 1 for more and smaller communities, below for fewer.")
]

WITHOUT = ("use", "roles", "weights", "show", "dates", "transpose", "text", "text_model", "image_model")


@partial(table_command, without=WITHOUT)
def communities(
    file: Path,
    source: SourceOption = None,
    target: TargetOption = None,
    strength: Strength = None,
    resolution: Resolution = 1.0,
    **options: Any,
) -> "untaught.Result":
    """Find the communities in a list of links."""
    return untaught.find_communities(
        file, source=source, target=target, strength=strength, resolution=resolution, **options
    )
