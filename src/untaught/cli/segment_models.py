"""`untaught segment-models`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.shared import Repeated, table_command


@partial(table_command, without=("image_model",))
def segment_models(
    file: Path,
    target: Annotated[str, Option(metavar="COL", description="The column to predict: numbers, or classes.")],
    model: Annotated[str, Option(metavar="NAME", description="linear, tree or forest.")] = "linear",
    segments: Annotated[
        int | None, Option(metavar="N", description="How many segments. Default: each fold chooses.")
    ] = None,
    by: Annotated[
        Repeated, Option(metavar="COL", description="Cut segments by these columns only. Repeatable.")
    ] = None,
    min_size: Annotated[int, Option(metavar="N", description="A smaller segment uses the model for all.")] = 50,
    **options: Any,
) -> "untaught.Result":
    """Learn whether a model for each segment beats one for all."""
    return untaught.segment_models(
        file, target, model=model, segments=segments, by=by or (), min_size=min_size, **options
    )
