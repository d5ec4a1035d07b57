"""What every workflow on a table is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from untaught.features.pretrained import NO_MEDIA_OPTIONS, MediaOptions
from untaught.findings.verdict import ALPHA
from untaught.tables.options import NO_OPTIONS, ReadOptions

if TYPE_CHECKING:
    import polars as pl

    from untaught.commands.editor import Editor
    from untaught.core.arrays import Matrix
    from untaught.findings.whole import Findings
    from untaught.model.table_model import TableModel
    from untaught.stream.many_rows import ManyRows


@dataclass(frozen=True)
class Request:
    """A file or a frame, and the options that all commands share."""

    source: Any
    reading: ReadOptions = NO_OPTIONS
    weights: Mapping[str, float] = field(default_factory=dict)
    seed: int = 0
    media: MediaOptions = NO_MEDIA_OPTIONS
    show: tuple[str, ...] = ()  # ignored columns that the findings may hold all the same
    no_rows: bool = False  # the findings hold no individual row
    map: str = "auto"
    alpha: float = ALPHA
    subject: str | None = None  # the column that says whose each row is
    scheduler: str | None = None  # the address of a Dask cluster, whose workers read the file
    row_weight: str | None = None  # the column that says how many others each row stands for
    per_row: str = "none"


@dataclass(frozen=True)
class Answer:
    """The findings, the tables to write as NAME.csv, and the model that places new rows."""

    findings: Findings
    tables: Mapping[str, pl.DataFrame | ManyRows] = field(default_factory=dict)
    model: TableModel | None = None
    points: Matrix | None = None  # the encoded rows, where all of them are at hand
    editor: Editor | None = None  # where there are groups or segments to work on
