"""The map: every row in two dimensions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix
from untaught.core.seeds import generator
from untaught.core.wording import clipped, listed, percent
from untaught.dataset.dataset import Dataset
from untaught.features.coders import is_encoded
from untaught.findings.pictures import TORN, Colouring, RowMap
from untaught.metrics.clusters import sample_of_each
from untaught.reduce.layout.faithfulness import unmixed_share
from untaught.reduce.pca import Components, pca
from untaught.steps.draft import Draft
from untaught.steps.map_columns import colouring_of, telling_columns
from untaught.steps.neighbour_map import NeighbourMapPart, Picture, better_picture, fit_neighbour_map, neighbour_picture
from untaught.tables.table import Table

MOST_POINTS = 50_000  # beyond, a sample in which each group and the unusual rows have a place
MOST_LAID_OUT = 5000  # on a map of neighbours; the others are placed among them, which is far quicker
TOLD_APART = 0.9  # of the dots beside a dot, the share that are of its group
MOST_HOVER_COLUMNS = 8
MOST_COLOURINGS = 30


@dataclass(frozen=True)
class MapPart:
    """The first two principal components or, for a matrix that is no wider, the matrix itself."""

    components: Components | None

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        points = self.components.transform(rows) if self.components else np.pad(rows, ((0, 0), (0, 2 - rows.shape[1])))
        return {"map_x": points[:, 0].round(4) + 0.0, "map_y": points[:, 1].round(4) + 0.0}


def add_map(draft: Draft, fitted: MapPart | NeighbourMapPart | None = None) -> Draft:
    """The map's columns, and its picture coloured by the finest partition so far."""
    dataset = draft.dataset
    part = fitted or fit_map(dataset)
    return draw_map(draft.add(part, part.place(dataset.table, dataset.rows, {})))


def draw_map(draft: Draft) -> Draft:
    """The picture of the map that the draft has placed, if it has, and if rows may be shown."""
    part = next((part for part in draft.parts if isinstance(part, MapPart | NeighbourMapPart)), None)
    return draft if part is None or draft.dataset.request.no_rows else draft.add(map=_draw(draft, part))


def fit_map(dataset: Dataset) -> MapPart | NeighbourMapPart:
    """The plane that keeps the most of the rows' spread or, on request, the layout that keeps their neighbours."""
    if dataset.request.map == "neighbours":
        return fit_neighbour_map(dataset.rows, dataset.request.seed)
    return MapPart(pca(dataset.rows, 2, seed=dataset.request.seed) if dataset.rows.shape[1] > 2 else None)


def _draw(draft: Draft, part: MapPart | NeighbourMapPart) -> RowMap:
    dataset = draft.dataset
    components = part.components if isinstance(part, MapPart) else None
    is_unusual = np.asarray(draft.placed.get("flagged", np.zeros(len(dataset.rows))), bool)
    strata = np.where(is_unusual, draft.slice_labels.max() + 1, draft.slice_labels)
    picked = np.union1d(sample_of_each(strata, MOST_POINTS, generator(dataset.request.seed)), _named_rows(draft))
    is_wide = len(dataset.coders) > MOST_COLOURINGS
    weights = dataset.by_column(components.variances @ components.components**2) if components and is_wide else None
    names = telling_columns(draft, weights)
    columns = [*dataset.held_out.values(), *(dataset.as_read.column(name) for name in names[:MOST_COLOURINGS])]
    colourings = {column.spec.name: colouring_of(column, picked) for column in columns if is_encoded(column)}
    places = np.c_[draft.placed["map_x"][picked], draft.placed["map_y"][picked]]
    row_map = RowMap(
        x=places[:, 0],
        y=places[:, 1],
        labels=draft.slice_labels[picked],
        rows=picked + 1,
        is_unusual=is_unusual[picked],
        has_topics=draft.findings.topics is not None,
        cells=dataset.cells(picked, [name for name in names[:MOST_HOVER_COLUMNS] if name not in colourings]),
        colourings=tuple(colourings.values()),
        hovered=tuple(names[:MOST_HOVER_COLUMNS]),
    )
    laid_out = sample_of_each(strata[picked], MOST_LAID_OUT, generator(dataset.request.seed))
    if isinstance(part, NeighbourMapPart):
        return _redrawn(row_map, neighbour_picture(dataset.rows[picked[laid_out]], places, laid_out))
    shown = float(components.variance_shares.sum()) if components else 1.0
    plane = replace(row_map, axes=(_axis_title(dataset, part, 0), _axis_title(dataset, part, 1)), shown=shown)
    if not _may_draw_islands(draft) or _needs_no_islands(draft, places[laid_out], picked[laid_out]):
        return plane
    rows = dataset.rows[picked]
    if row_map.has_topics and draft.topics is not None:  # any other column would tear each topic apart
        rows = rows[:, draft.topics.any(axis=0)]
    picture = better_picture(rows, places, laid_out, dataset.request.seed)
    return _redrawn(row_map, picture) if picture else plane


def _named_rows(draft: Draft) -> Indices:
    """The rows that the report leads to. Unusual ones go by their numbers in the file, which a sample's are not."""
    findings = draft.findings
    slices = (*(findings.groups or ()), *(findings.segments or ()))
    numbers = [each.typical.row for each in slices if each.typical]
    if findings.anomalies and draft.dataset.share_at_hand == 1:
        numbers += [each.row for each in findings.anomalies.rows]
        numbers += [row for clump in findings.anomalies.clumps for row in clump.rows]
    return np.array(numbers, np.int64) - 1


def _may_draw_islands(draft: Draft) -> bool:
    """A map of neighbours draws islands in even rows too, so only a verdict that found groups allows one."""
    verdict = draft.findings.verdict
    has_groups = verdict is not None and verdict.kind in ("distinct", "overlapping")
    return draft.dataset.request.map == "auto" and has_groups and draft.dataset.rows.shape[1] > 2


def _needs_no_islands(draft: Draft, plane: Matrix, rows: Indices) -> bool:
    """Each mix of levels would be an island, which is worth it only where the plane does not tell the groups apart."""
    if draft.findings.topics is not None or all(origin.kind != "level" for origin in draft.dataset.encoding.origins):
        return False
    return unmixed_share(draft.placed["group"][rows], plane) >= TOLD_APART


def _redrawn(row_map: RowMap, picture: Picture) -> RowMap:
    return replace(
        row_map,
        x=picture.places[:, 0],
        y=picture.places[:, 1],
        n_neighbours=picture.n_neighbours,
        kept=picture.kept,
        n_measured=int(np.count_nonzero(~np.isnan(picture.torn))),
        colourings=(*row_map.colourings, Colouring(TORN, picture.torn, blank="not measured", limits=(0, 1))),
    )


def _axis_title(dataset: Dataset, part: MapPart, axis: int) -> str:
    if part.components is None:
        origins = dataset.encoding.origins
        return f"{clipped(origins[axis].name)}, scaled" if axis < len(origins) else ""
    loadings = dataset.by_column(part.components.components[axis] ** 2)
    leading = [at for at in np.argsort(-loadings, kind="stable")[:2] if loadings[at] >= loadings.max() / 2]
    names = listed([clipped(dataset.coders[at].source, 20) for at in leading])
    return f"Led by {names} ({percent(part.components.variance_shares[axis])})"
