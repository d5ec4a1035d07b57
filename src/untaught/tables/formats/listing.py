"""Which files a folder holds, and which of them may be the parts of one table."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from untaught.core.errors import InputError
from untaught.core.wording import clipped, counted, listed

SUFFIXES = {
    "text": {"", ".txt", ".text", ".md", ".markdown", ".rst", ".html", ".htm", ".xml"},
    "image": {
        *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".ppm", ".pgm"),
        ".heic",  # which Pillow cannot read, but must not go unmentioned
    },
}
PACKED = r"(?:\.(?:gz|bz2|xz|zstd?|zip))?$"
# The first of these kinds that a folder holds says what the table's columns are.
TABLE_SUFFIXES = (
    "csv|tsv|tab|parquet|pq|arrows?|feather|ipc",
    "xls[xmb]?|ods|jsonl|ndjson|z?sav|dta|sas7bdat|xpt",
)
TABLE_NAMES = tuple(re.compile(rf"(?i)\.(?:{suffixes}){PACKED}") for suffixes in TABLE_SUFFIXES)
JSON_NAME = re.compile(rf"(?i)\.(?:jsonl?|ndjson){PACKED}")
PART_NAME = re.compile(rf"(?i)\.(?:{'|'.join(TABLE_SUFFIXES)}|json|txt|dat|npy|gz|zst|zip){PACKED}")
RESULTS = re.compile(
    r"report\.html|summary\.json|model\.untaught|(?:rows|rules|loadings|recommendations)\.(?:csv|parquet)"
)
# Hidden files, Excel's lock on an open workbook, and what Hadoop and Spark write beside their parts.
NO_DATA = re.compile(r"\..*|~\$.*|__MACOSX|_SUCCESS|_(?:common_)?metadata|_(?:started|committed)_\w+")
# These keep deleted and replaced rows in their Parquet files, and only a log says which.
LOGGED_TABLES = {"_delta_log": "Delta Lake", "metadata/*.metadata.json": "Iceberg", ".hoodie": "Hudi"}
MOST_LISTED = 50


def is_directory(source: Any) -> bool:
    """Whether a source is the path of a folder."""
    return isinstance(source, str | os.PathLike) and bool(os.fspath(source)) and Path(source).is_dir()


def table_files(source: Any) -> list[Path]:
    """The files that are surely parts of a folder's table; none if it holds more texts or pictures than tables."""
    if not is_directory(source):
        return []
    every = files_in(Path(source))
    paths = [path for path in every if may_be_part(path, Path(source))]
    kinds = [[path for path in paths if name.search(path.name)] for name in TABLE_NAMES]
    suffixes = [path.suffix.lower() for path in every]
    if any(sum(suffix in known for suffix in suffixes) > sum(map(len, kinds)) for known in SUFFIXES.values()):
        return []
    # Spark names JSON Lines .json, but so is a description that lies beside tables, texts or pictures.
    sure = next(filter(None, kinds), []) or [path for path in paths if JSON_NAME.search(path.name)]
    return [path for path in sure if not path.name.startswith("_")] or sure


def may_be_part(path: Path, folder: Path) -> bool:
    """By its name. A folder such as _temporary holds work that was never finished."""
    if not (PART_NAME.search(path.name) and path.is_file()):
        return False
    return not any(name[0] == "_" and "=" not in name for name in path.parts[len(folder.parts) : -1])


def files_in(folder: Path) -> list[Path]:
    """With part-2 before part-10, and without the results of an earlier run."""
    return sorted(_walk(folder), key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(30), path.as_posix()), path))


def _walk(folder: Path) -> Iterator[Path]:
    """A folder that is a link, or cannot be entered, comes as a file, so that it is named as left out."""
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = [name for name in folders if not NO_DATA.fullmatch(name)]
        has_results = "summary.json" in names
        for name in (*names, *(name for name in folders if Path(parent, name).is_symlink())):
            if not (NO_DATA.fullmatch(name) or (has_results and RESULTS.fullmatch(name))):
                yield Path(parent, name)
    yield from (Path(error.filename) for error in closed)


def require_no_log(folder: Path, paths: Sequence[Path]) -> None:
    """Refuse a folder that holds, or is a partition of, a table whose files alone give the wrong rows."""
    inside = {parent for path in paths for parent in path.parents if parent.is_relative_to(folder)}
    partitions = takewhile(lambda each: "=" in each.name or each.name == "data", (folder, *folder.parents))
    for root in sorted(inside | {each.parent for each in partitions}):
        for log, kind in LOGGED_TABLES.items():
            if any(root.glob(log)):
                raise InputError(
                    f'"{readable(root.name)}" is a table in the format of {kind}, whose files still hold deleted '
                    "and replaced rows. Export its present rows as Parquet or CSV, and name that file."
                )


def naming(what: str, names: Sequence[str]) -> list[str]:
    """A note that counts some files at the {} of `what`, and names them; none for no files."""
    shown = listed([clipped(readable(name), 60) for name in names], MOST_LISTED)
    return [f"{what.format(counted(len(names), 'file'))}: {shown}."] if names else []


def readable(name: str) -> str:
    """A file's name may be any bytes."""
    return os.fsencode(name).decode(errors="replace")
