"""Contact sheets, and the odd ones out, for a table of pictures."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.dataset.dataset import Dataset
from untaught.describe.compare_media import by_typicality
from untaught.features.compaction import unit_length
from untaught.findings.gallery import Gallery, Sheet
from untaught.findings.whole import Findings
from untaught.metrics.clusters import members_of
from untaught.neighbors.distinct import distinct_rows
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import make_space
from untaught.tables.formats.pictures import opened, saved

MOST_SHEETS = 24
ON_A_SHEET = 24
MOST_ODD = 12
THUMBNAIL_SIDE = 128
N_NEIGHBOURS = 3


def gallery_of(dataset: Dataset, findings: Findings, placed: Mapping[str, Any]) -> Gallery | None:
    """From the columns that have been `placed`. None where there are no pictures, or no row may be shown."""
    pictures = next((column.values for column in dataset.table.columns if column.spec.role == "image"), None)
    if pictures is None or dataset.request.no_rows:
        return None
    labels = placed.get(findings.slice_noun)
    groups = [] if labels is None else members_of(labels)[:MOST_SHEETS]
    sheets = tuple(Sheet(label, _numbered(_spread(dataset.rows, members))) for label, members in enumerate(groups))
    oddness = (
        np.asarray(placed["anomaly_score"]) if "anomaly_score" in placed else _loneliness(unit_length(dataset.rows))
    )
    odd = _numbered(np.argsort(-oddness, kind="stable")[: min(MOST_ODD, -(-len(oddness) // 8))])
    shown = sorted({*odd, *(row for sheet in sheets for row in sheet.rows)})
    cells = dataset.cells([row - 1 for row in shown], ()).values()
    return Gallery(
        sheets,
        odd,
        {row: _thumbnail(pictures[row - 1]) for row in shown},
        {row: " · ".join([f"row {row:,}", *own]) for row, *own in zip(shown, *cells, strict=True)},
    )


def _spread(rows: Matrix, members: Indices) -> Indices:
    """Members at even steps of typicality: the most typical alone would flatter the group."""
    places = np.linspace(0, len(members) - 1, min(ON_A_SHEET, len(members))).round().astype(int)
    return by_typicality(rows, members)[places]


def _loneliness(rows: Matrix) -> Vector:
    """How far each picture is from the few that are most like it, its own copies aside."""
    distinct = distinct_rows(rows)
    found = nearest_neighbours(make_space(rows[distinct.first]), min(N_NEIGHBOURS, len(distinct.first) - 1))
    return found.distances.mean(axis=1)[distinct.inverse]


def _thumbnail(picture: bytes) -> str:
    return b64encode(saved(opened(picture).resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE)), "JPEG")).decode()


def _numbered(rows: Indices) -> tuple[int, ...]:
    return tuple((rows + 1).tolist())
