"""The map: every row in two dimensions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Indices, Matrix
from untaught.core.seeds import generator
from untaught.core.wording import clipped, listed, percent
from untaught.dataset.dataset import Dataset
from untaught.features.encoding import is_encoded, measurements
from untaught.features.levels import fit_levels
from untaught.findings.pictures import TORN, Colouring, RowMap
from untaught.metrics.clusters import sample_of_each
from untaught.reduce.pca import Components, pca
from untaught.steps.draft import Draft
from untaught.steps.neighbour_map import NeighbourMapPart, Picture, better_picture, fit_neighbour_map, neighbour_picture
from untaught.tables.table import Column, Table

MOST_POINTS = 5000
MOST_HOVER_COLUMNS = 8
MOST_COLOURINGS = 30


@dataclass(frozen=True)
class MapPart:
    """The first two principal components or, for a matrix that is no wider, the matrix itself."""

    components: Components | None

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        points = self.components.transform(rows) if self.components else np.pad(rows, ((0, 0), (0, 2 - rows.shape[1])))
        return {"map_x": points[:, 0].round(4) + 0.0, "map_y": points[:, 1].round(4) + 0.0}


def add_map(draft: Draft) -> Draft:
    """The map's columns, and its picture coloured by the finest partition so far."""
    dataset = draft.dataset
    part = fit_map(dataset)
    draft = draft.add(part, part.place(dataset.table, dataset.rows, {}))
    return draft if dataset.request.no_rows else draft.add(map=_draw(draft, part))


def fit_map(dataset: Dataset) -> MapPart | NeighbourMapPart:
    """The plane that keeps the most of the rows' spread or, on request, the layout that keeps their neighbours."""
    if dataset.request.map == "neighbours":
        return fit_neighbour_map(dataset.rows, dataset.request.seed)
    return MapPart(pca(dataset.rows, 2, seed=dataset.request.seed) if dataset.rows.shape[1] > 2 else None)


def _draw(draft: Draft, part: MapPart | NeighbourMapPart) -> RowMap:
    """A sample of the rows, in which each group and the unusual rows have a place. The drivers come first on hover."""
    dataset = draft.dataset
    labels = draft.slice_labels
    is_unusual = np.asarray(draft.placed.get("flagged", np.zeros(len(labels))), bool)
    picked = sample_of_each(
        np.where(is_unusual, labels.max() + 1, labels), MOST_POINTS, generator(dataset.request.seed)
    )
    leading = [driver.column for driver in draft.findings.drivers or ()]
    names = list(dict.fromkeys([*leading, *(coder.source for coder in dataset.coders)]))
    columns = [*dataset.held_out.values(), *(dataset.table.column(name) for name in names[:MOST_COLOURINGS])]
    places = np.c_[draft.placed["map_x"][picked], draft.placed["map_y"][picked]]
    row_map = RowMap(
        x=places[:, 0],
        y=places[:, 1],
        labels=labels[picked],
        rows=picked + 1,
        is_unusual=is_unusual[picked],
        has_topics=draft.findings.topics is not None,
        cells=dataset.cells(picked, names[:MOST_HOVER_COLUMNS]),
        colourings=tuple(_colouring(column, picked) for column in columns if is_encoded(column)),
    )
    if isinstance(part, NeighbourMapPart):
        return _redrawn(row_map, neighbour_picture(dataset.rows[picked], places))
    shown = float(part.components.variance_shares.sum()) if part.components else 1.0
    plane = replace(row_map, axes=(_axis_title(dataset, part, 0), _axis_title(dataset, part, 1)), shown=shown)
    rows = dataset.rows[picked]
    if row_map.has_topics and draft.topics is not None:  # any other column would tear each topic apart
        rows = rows[:, draft.topics.any(axis=0)]
    if _may_draw_islands(draft) and (picture := better_picture(rows, places, dataset.request.seed)):
        return replace(_redrawn(row_map, picture), plane=plane)
    return plane


def _may_draw_islands(draft: Draft) -> bool:
    """A map of neighbours draws islands in even rows too, so only a verdict that found groups allows one."""
    verdict = draft.findings.verdict
    has_groups = verdict is not None and verdict.kind in ("distinct", "overlapping")
    return draft.dataset.request.map == "auto" and has_groups and draft.dataset.rows.shape[1] > 2


def _redrawn(row_map: RowMap, picture: Picture) -> RowMap:
    return replace(
        row_map,
        x=picture.places[:, 0],
        y=picture.places[:, 1],
        n_neighbours=picture.n_neighbours,
        kept=picture.kept,
        colourings=(*row_map.colourings, Colouring(TORN, picture.torn, limits=(0, 1))),
    )


def _axis_title(dataset: Dataset, part: MapPart, axis: int) -> str:
    if part.components is None:
        origins = dataset.encoding.origins
        return f"{clipped(origins[axis].name)}, scaled" if axis < len(origins) else ""
    loadings = dataset.by_column(part.components.components[axis] ** 2)
    leading = [at for at in np.argsort(-loadings, kind="stable")[:2] if loadings[at] >= loadings.max() / 2]
    names = listed([clipped(dataset.coders[at].source, 20) for at in leading])
    return f"Led by {names} ({percent(part.components.variance_shares[axis])})"


def _colouring(column: Column, picked: Indices) -> Colouring:
    some = Column(column.spec, column.values.gather(picked))
    if column.spec.role == "category":
        levels = fit_levels(some.values, pool_rare=True)
        return Colouring(column.spec.name, levels.codes(some.values), tuple(clipped(name, 30) for name in levels.names))
    values = measurements(some)
    return Colouring(column.spec.name, 1970 + values / 365.2425 if column.spec.role == "date" else values)
