"""A table twice over: as rows to cluster, and as inputs to a model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Matrix, Vector
from untaught.core.errors import LimitError
from untaught.core.messages import Message
from untaught.features.coders import NumberCoder, measurements
from untaught.features.encoding import Encoding, encode_table
from untaught.features.numbers import Scaling, fit_scaling
from untaught.features.pretrained import MediaOptions
from untaught.tables.table import Table

MOST_COORDINATES = 1000


@dataclass(frozen=True)
class Encoded:
    """`inputs` starts with one column for each of `rows`."""

    rows: Matrix
    inputs: Matrix


@dataclass(frozen=True)
class Inputs:
    """The encoding suits clustering: it logs skewed amounts, pulls in far values, and applies weights.

    Any of that would bend a straight relation, and segments would get the credit for mending it. So a model gets the
    coordinates unweighted and unbent, a logged amount in its `plain` form too, and a flag for each column with `gaps`.
    """

    encoding: Encoding
    plain: Mapping[str, Scaling]
    gaps: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """Of the inputs."""
        coded = [
            f"log {origin.name}" if origin.kind == "number" and origin.source in self.plain else origin.name
            for origin in self.encoding.origins
        ]
        return [*coded, *self.plain, *(f"{name} is missing" for name in self.gaps)]

    def transform(self, table: Table) -> Encoded:
        return self.beside(table, self.encoding.transform(table))

    def beside(self, table: Table, rows: Matrix) -> Encoded:
        """`rows` are the encoding of `table`."""
        width = rows.shape[1]
        at = 0
        inputs = np.empty((len(rows), width + len(self.plain) + len(self.gaps)))
        np.divide(rows, [origin.weight for origin in self.encoding.origins], out=inputs[:, :width])
        for coder in self.encoding.coders:
            if isinstance(coder, NumberCoder) and not coder.scaling.log_knee:
                straight = _straight(table, coder.source, coder.scaling) / np.sqrt(len(coder.origins))
                np.copyto(inputs[:, at], straight, where=~np.isnan(straight))
            at += len(coder.origins)
        for at, (name, scaling) in enumerate(self.plain.items(), width):
            inputs[:, at] = np.nan_to_num(_straight(table, name, scaling))
        for at, name in enumerate(self.gaps, width + len(self.plain)):
            inputs[:, at] = table.column(name).values.is_null().to_numpy()
        return Encoded(rows, inputs)


def fit_inputs(table: Table, weights: Mapping[str, float] | None, media: MediaOptions) -> tuple[Inputs, Encoded]:
    """Learn both from the table's used columns."""
    encoding, rows = encode_table(table, weights, pool_rare=True, media=media)
    if rows.shape[1] > MOST_COORDINATES:
        raise LimitError(
            f"The columns make {rows.shape[1]:,} inputs to a model; the limit is {MOST_COORDINATES:,}. "
            + Message("Pick fewer with {use}, or run untaught reduce first.")
        )
    numbers = [coder for coder in encoding.coders if isinstance(coder, NumberCoder)]
    logged = {coder.source: measurements(table.column(coder.source)) for coder in numbers if coder.scaling.log_knee}
    plain = {name: fit_scaling(values[~np.isnan(values)], may_log=False) for name, values in logged.items()}
    gaps = tuple(coder.source for coder in numbers if table.column(coder.source).values.has_nulls())
    fitted = Inputs(encoding, plain, gaps)
    return fitted, fitted.beside(table, rows)


def _straight(table: Table, name: str, scaling: Scaling) -> Vector:
    return (measurements(table.column(name)) - scaling.centre) / scaling.spread
