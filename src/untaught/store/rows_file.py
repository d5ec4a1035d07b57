"""A table of results as a CSV or a Parquet file, whether it is in memory or made part by part."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event
from typing import TYPE_CHECKING, Any

import polars as pl

from untaught.store.csv_file import csv_bytes, write_csv

if TYPE_CHECKING:
    from untaught.stream.many_rows import ManyRows

_ROW_GROUP_CELLS = 2**21
_SLICE_CELLS = 2**17  # Polars takes several slices ahead, and Ctrl-C waits until it is through with them
_GLANCE = 0.05  # seconds between two looks at whether the other thread has ended


def write_rows(rows: pl.DataFrame | ManyRows, path: Path) -> None:
    """In the format of the path's suffix. Parquet runs no formulas, so its cells are exactly those that were read."""
    if isinstance(rows, pl.DataFrame) and path.suffix == ".parquet":
        _write_parquet(iter([rows]), path)
    elif isinstance(rows, pl.DataFrame):
        write_csv(rows, path)
    elif path.suffix == ".parquet":
        with closing(rows.rendered(_packed, path.parent, is_csv=False)) as parts:
            _write_parquet(map(pl.read_ipc_stream, parts), path)
    else:
        with path.open("wb") as file, closing(rows.rendered(csv_bytes, path.parent, is_csv=True)) as parts:
            file.writelines(parts)


def _packed(frame: pl.DataFrame, _: bool) -> bytes:
    packed = io.BytesIO()
    frame.write_ipc_stream(packed)
    return packed.getvalue()


def _write_parquet(frames: Iterator[pl.DataFrame], path: Path) -> None:
    """Polars cannot append to a file, only pull from a source. It does so on a thread, and this one hears Ctrl-C."""
    from polars.io.plugins import register_io_source

    first = next(frames)
    waiting = Queue[pl.DataFrame | None](1)
    abandoned = Event()

    def source(*_: Any) -> Iterator[pl.DataFrame]:
        while not abandoned.is_set():
            with suppress(Empty):
                if (frame := waiting.get(timeout=_GLANCE)) is None:
                    return
                yield frame
        raise InterruptedError  # after a plain end, Polars would first compress all that it has taken

    def was_taken(frame: pl.DataFrame | None) -> bool:
        while not written.done():
            with suppress(Full):
                waiting.put(frame, timeout=_GLANCE)
                return True
        return False

    sink = register_io_source(source, schema=first.schema).sink_parquet
    with path.open("wb") as file, ThreadPoolExecutor(1) as thread:  # Polars takes no path that is not UTF-8
        try:
            written = thread.submit(sink, file, row_group_size=_ROW_GROUP_CELLS // first.width + 1)
            slices = (frame.iter_slices(_SLICE_CELLS // first.width + 1) for frame in chain([first], frames))
            all(map(was_taken, chain(chain.from_iterable(slices), [None])))
            wait([written])
        finally:
            abandoned.set()
    try:
        written.result()
    except pl.exceptions.PolarsError as error:  # how Polars passes on a full disk
        code = re.search(r"\(os error (\d+)\)", str(error))
        raise OSError(os.strerror(int(code[1])) if code else str(error).splitlines()[0]) from error


def our_column(rows: pl.DataFrame, name: str) -> pl.Series:
    """Ours comes after any of the table's own that has this name."""
    return rows[next(each for each in reversed(rows.columns) if re.fullmatch(f"(untaught_)*{name}", each))]
