"""Rows drawn from the pieces of a file, each with a random key: those with the lowest keys are a uniform sample."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.core.arrays import Indices, Vector


@dataclass(frozen=True)
class Drawn:
    """Some rows, their numbers, and their keys."""

    cells: pl.DataFrame
    rows: Indices
    keys: Vector

    @classmethod
    def joined(cls, each: list["Drawn"]) -> "Drawn":
        """All of them, in order."""
        cells = pl.concat([own.cells for own in each], rechunk=True)
        return cls(cells, np.concatenate([own.rows for own in each]), np.concatenate([own.keys for own in each]))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Indices) -> "Drawn":
        return Drawn(self.cells[which], self.rows[which], self.keys[which])

    def below(self, n_rows: int) -> "Drawn":
        """The same rows, with `n_rows` others above them."""
        return replace(self, rows=self.rows + n_rows)

    def compacted(self) -> "Drawn":
        """The same rows, in memory of their own."""
        return replace(self, cells=compact(self.cells))

    def lowest(self, size: int) -> "Drawn":
        """A uniform sample of at most `size`."""
        return self if len(self) <= size else self[np.sort(np.argpartition(self.keys, size)[:size])]


def compact(cells: pl.DataFrame) -> pl.DataFrame:
    """Picked strings point into the whole piece's text, and would keep all of it in memory."""
    return pl.read_ipc_stream(cells.write_ipc_stream(None).getvalue())
