"""The rows as the chosen distance needs them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.errors import InputError, OptionError
from untaught.core.wording import listed
from untaught.dataset.dataset import Dataset
from untaught.dataset.whole import Whole
from untaught.features.coders import measurements
from untaught.features.gower import GowerCoding, fit_gower
from untaught.features.origin import Origin
from untaught.features.plain import Codes, Marks, PlainNumbers, fit_marks
from untaught.neighbors.metric import metric_name
from untaught.neighbors.space import Space, make_space
from untaught.tables.table import Column, Table

EARTH_RADIUS_KM = 6371.0088
LONGITUDE = re.compile(r"lon|lng|^x$", re.IGNORECASE)

Coding = GowerCoding | PlainNumbers | Codes | Marks


@dataclass(frozen=True)
class Geometry:
    """The rows that a method sees come from `coding` or, with none, are the dataset's own.

    A distance times `scale` is in the user's `unit`.
    """

    dataset: Dataset
    metric: str
    coding: Coding | None = None
    unit: str = ""
    scale: float = 1.0

    @cached_property
    def _placeable(self) -> tuple[Any, Matrix]:
        dataset = self.dataset
        return placeable(self.coding, dataset.table, dataset.rows, needs_text=dataset.is_all_text)

    @property
    def kept(self) -> Any:
        """Which of the table's rows `rows` are."""
        return self._placeable[0]

    @property
    def rows(self) -> Matrix:
        """What the method is fitted on."""
        return self._placeable[1]

    @property
    def weights(self) -> Vector | None:
        """Those of `rows`, if they have any."""
        return None if self.dataset.row_weights is None else self.dataset.row_weights[self.kept]

    @cached_property
    def whole(self) -> Whole:
        """All rows of the table, in the form of `rows`."""
        whole = self.dataset.whole
        if self.coding:
            return whole.recoded(self.coding.transform, self.rows)
        # Parts cannot leave rows out, so those at hand are fitted alone.
        return whole if len(self.rows) == len(whole.rows) else Whole(whole.tables, self.rows)

    @property
    def is_raw(self) -> bool:
        """Whether numbers keep units that scaling would have evened out."""
        return isinstance(self.coding, PlainNumbers) and self.metric != "haversine"

    @property
    def origins(self) -> tuple[Origin, ...] | None:
        """What the columns of `points` are, where those are the encoded rows."""
        return None if self._has_own_points else self.dataset.encoding.origins

    @property
    def points(self) -> Matrix:
        """The rows in a Euclidean space that is as near to this one as any: where spread and gaps are measured."""
        return self.space.points if self._has_own_points else self.dataset.rows[self.kept]

    @property
    def _has_own_points(self) -> bool:
        return isinstance(self.coding, PlainNumbers) or self.metric in ("cosine", "correlation")

    @cached_property
    def space(self) -> Space:
        """The rows under the distance."""
        return make_space(self.rows, self.coding.metric if isinstance(self.coding, GowerCoding) else self.metric)


def placeable(coding: Coding | None, table: Table, encoded: Matrix, *, needs_text: bool = False) -> tuple[Any, Matrix]:
    """Which rows can be placed, and those. One without its coordinates or its text is in no group."""
    rows = coding.transform(table) if coding else encoded
    if needs_text and not (has_text := rows.any(axis=1)).all():
        return has_text, rows[has_text]
    kept = ~np.isnan(rows).any(axis=1) if isinstance(coding, PlainNumbers) else slice(None)
    return kept, rows[kept]


def geometry_of(dataset: Dataset, metric: str, *, raw: bool) -> Geometry:
    """Encoded rows for the norms, unless `raw`. Cosine and correlation take raw numbers, if there are only those."""
    metric = metric_name(metric)
    table = dataset.table
    weights = dataset.request.weights
    columns = [table.column(coder.source) for coder in dataset.coders]
    others = [column.spec.name for column in columns if column.spec.role not in ("number", "ordered", "vector")]
    if metric in ("hamming", "jaccard", "haversine") and any(weight not in (0, 1) for weight in weights.values()):
        raise OptionError("The {name} distance takes no {weights}. Gower's distance does.", name=metric)
    contents = [column.spec.name for column in columns if column.spec.role in ("text", "image")]
    if contents and metric in ("gower", "hamming", "jaccard"):
        raise OptionError(
            "The {name} distance compares single cells, and cannot compare the texts or pictures in {columns}. "
            "Drop {metric}, or leave them out with {ignore}.",
            name=metric,
            columns=listed(contents),
        )
    coding: Coding
    match metric:
        case "precomputed":
            raise InputError("A matrix of distances is not a table of rows: pass it to a class in Python.")
        case "haversine":
            coding = PlainNumbers(_latitude_longitude(columns), np.full(2, np.pi / 180), np.full(2, np.nan))
            return Geometry(dataset, metric, coding, "km", EARTH_RADIUS_KM)
        case "gower":
            coding = fit_gower(table, weights)
        case "hamming":
            coding = Codes(fit_gower(table, weights))
        case "jaccard":
            if dates := [column.spec.name for column in columns if column.spec.role == "date"]:
                raise OptionError(
                    "The jaccard distance cannot compare dates. Leave out {columns} with {ignore}.",
                    columns=listed(dates),
                )
            coding = fit_marks(columns)
        case "cosine" | "correlation" if dataset.rows.shape[1] < 2:
            raise InputError(f"The {metric} distance compares patterns across columns, and only one column is used.")
        case _ if raw and others:
            raise OptionError("{raw} takes only numbers. Leave out {columns} with {ignore}.", columns=listed(others))
        case "cosine" | "correlation" if others:
            return Geometry(dataset, metric)
        case "euclidean" | "manhattan" | "chebyshev" if not raw:
            return Geometry(dataset, metric, unit="standard deviations")
        case _:
            names = tuple(column.spec.name for column in columns)
            medians = [np.atleast_1d(np.nanmedian(measurements(column), axis=0)) for column in columns]
            factors = np.repeat([weights.get(name, 1.0) for name in names], list(map(len, medians)))
            coding = PlainNumbers(names, factors, np.concatenate(medians))
    return Geometry(dataset, metric, coding)


def _latitude_longitude(columns: list[Column]) -> tuple[str, str]:
    """The two used columns, in the order that their names say or else as they stand."""
    if len(columns) != 2 or any(column.spec.role != "number" for column in columns):
        raise OptionError("The haversine distance needs latitude and longitude in degrees. Name the two with {use}.")
    is_longitude = [bool(LONGITUDE.search(column.spec.name)) for column in columns]
    latitude, longitude = reversed(columns) if is_longitude == [True, False] else columns
    for column, what, most in (latitude, "latitude", 90), (longitude, "longitude", 360):
        if np.nanmax(np.abs(measurements(column))) > most:
            raise InputError(f'Column "{column.spec.name}" goes beyond {most}, so it is not a {what} in degrees.')
    return latitude.spec.name, longitude.spec.name
