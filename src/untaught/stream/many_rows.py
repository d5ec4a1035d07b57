"""Rows of an answer that are too many to hold: they are made part by part, each time they are asked for."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from untaught.core.errors import InputError
from untaught.core.limits import require_memory
from untaught.stream.first_pass import FirstPass
from untaught.stream.lease import Lease
from untaught.stream.visiting import Parts, itself

Render = Callable[[pl.DataFrame, bool], bytes]  # some rows, and whether they are the first


@dataclass(frozen=True)
class ManyRows:
    """The `parts` read the input again, so it must stay as it is until they are saved.

    `lines` are the same for writing CSV, with finished lines in the place of some parts' cells.
    """

    parts: Parts[pl.DataFrame]
    lines: Parts[pl.DataFrame]
    lease: Lease

    @classmethod
    def of(cls, first_pass: FirstPass, other: Parts[Any], answer: Callable[[Any], pl.DataFrame]) -> "ManyRows":
        """`answer` takes a part's cells and its fellow in `other`, as a pair, and adds columns to the cells."""
        return cls(
            first_pass.cells.beside(other).then(answer), first_pass.lines.beside(other).then(answer), first_pass.lease
        )

    def then(self, convert: Callable[[pl.DataFrame], pl.DataFrame]) -> "ManyRows":
        """These rows after `convert`, which must treat each row on its own."""
        return replace(self, parts=self.parts.then(convert), lines=self.lines.then(convert))

    def collect(self) -> pl.DataFrame:
        """All rows as one frame, if they fit in memory."""
        frames = []
        for frame in self.parts.map(itself, name="Gathering the rows"):
            if not frames and frame.height:
                n_bytes = (frame.estimated_size() / frame.height + 16 * frame.width) * self.parts.n_rows
                require_memory(n_bytes, f"Holding {self.parts.n_rows:,} rows", 'Call save(folder, format="parquet").')
            frames += [frame] if frame.height else []
        return pl.concat(frames)

    def rendered(self, render: Render, folder: Path, *, is_csv: bool) -> Generator[bytes]:
        """Each part's bytes, in order. Workers hand theirs over in `folder`, so no row crosses the scheduler."""
        parts = self.lines if is_csv else self.parts
        are_first = [at == 0 for at in range(len(self.parts))]
        if self.lease.client is None:
            yield from parts.map(render, are_first, name="Writing the rows")
            return
        paths = [folder.absolute() / f"part-{at}" for at in range(len(self.parts))]
        for path in parts.map(partial(_hand_over, render), are_first, paths, name="Writing the rows"):
            yield path.read_bytes()
            path.unlink()


def _hand_over(render: Render, frame: pl.DataFrame, is_first: bool, path: Path) -> Path:
    if not path.parent.is_dir():
        raise InputError(f'The workers cannot see "{path.parent.parent}". Write to storage that they share.')
    path.write_bytes(render(frame, is_first))
    return path
