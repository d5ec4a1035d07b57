"""A folder of results: written whole or not at all, and never over an input."""

import os
import platform
import re
import shutil
import time
import zlib
from collections.abc import Callable, Collection, Generator, Iterable, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

from untaught.core.errors import OptionError

Writer = Callable[[Path], object]
Writers = Mapping[str, Writer]

FORMATS = ("csv", "parquet", "xlsx")  # of the tables

_RESULT = re.compile(
    r"report\.html|summary\.json|segments\.sql|model\.untaught|(rows|rules|recommendations)\.(csv|parquet|xlsx)"
)
_ASIDE = re.compile(r"\.untaught-(?:(?P<host>[0-9a-f]{8})-(?P<pid>\d{1,9})-)?[0-9a-f]{32}")
_REPORT_LEAD_NS = 2 * 10**9  # the finest step that FAT keeps
_ABANDONED_SECONDS = 24 * 3600  # for a run that cannot be asked after, as it is on another machine


def require_folder(folder: Path) -> Path:
    """The nearest folder that exists, from `folder` up. Refuses a file in the way, and a place that takes no files."""
    with _explained(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if existing.is_dir():
            TemporaryFile(dir=existing).close()
    if not existing.is_dir():
        raise OptionError('"{path}" is a file, so results cannot go in it. Pass another {out}.', path=existing)
    return existing


def earlier_results(folder: Path) -> list[Path]:
    """The files that the last run wrote in `folder`, and that nobody has changed since.

    A run gives all its files one time of modification, so the folder needs no list of them. The report's is a
    little earlier, which tells a run from a checkout or a copy that gave the user's files the same time too.
    """
    try:
        stamp = (folder / "summary.json").stat().st_mtime_ns
        times = {path: path.lstat().st_mtime_ns for path in folder.iterdir() if _RESULT.fullmatch(path.name)}
    except OSError:
        return []
    unchanged = [path for path, modified in times.items() if modified == _time_of(path.name, stamp) and path.is_file()]
    return unchanged if folder / "report.html" in unchanged else []


def _time_of(name: str, stamp: int) -> int:
    return stamp - _REPORT_LEAD_NS if name == "report.html" else stamp


def write_folder(folder: Path, writers: Writers, inputs: Iterable[Path] = (), stale: Iterable[Path] = ()) -> None:
    """Write every file aside, then move them all in, and those of `stale` that are no input out."""
    inputs = [path for path in inputs if path.exists()]

    def is_input(path: Path) -> bool:
        return path.exists() and any(map(path.samefile, inputs))

    nearest = require_folder(folder)
    for target in (folder / name for name in writers):
        if target.is_dir() or is_input(target):
            what = "a folder" if target.is_dir() else "the input"
            raise OptionError('Writing "{path}" would replace {what}. Pass another {out}.', path=target, what=what)
    removed = [] if is_input(folder) else [path.name for path in stale if not is_input(path)]
    with _explained(folder), _written_aside(nearest, writers) as new:
        folder.mkdir(parents=True, exist_ok=True)
        _swap(new, folder, {*writers, *removed})


def write_new_folder(name: str, writers: Writers) -> Path:
    """Write to the folder `name`, or to `name-2` and so on: a run never replaces another, even one under way."""
    with _explained(Path(name)), _written_aside(Path(), writers) as new:
        folder = _claim(name, "", Path.mkdir)
        _swap(new, folder, writers)
    return folder


def write_new_file(path: Path, write: Writer) -> Path:
    """As `write_new_folder`, for one file."""
    with _explained(path.parent), _written_aside(path.parent, {path.name: write}) as new:
        claimed = _claim(str(path.with_suffix("")), path.suffix, partial(Path.touch, exist_ok=False))
        return (new / path.name).replace(claimed)


def _claim(stem: str, suffix: str, create: Writer) -> Path:
    """The first free name. Creating it is the test, since only one of several runs can do that."""
    for number in count(1):
        path = Path(f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}")
        with suppress(FileExistsError):
            create(path)
            break
    return path


@contextmanager
def _written_aside(parent: Path, writers: Writers) -> Generator[Path]:
    """A hidden folder in `parent` that holds the new files. Its name says which process it belongs to."""
    from untaught.core.pool import run_tasks  # it loads NumPy, which `--help` does without

    _sweep(parent)
    aside = parent / f".untaught-{_host()}-{os.getpid()}-{uuid4().hex}"
    new = aside / "new"
    try:
        new.mkdir(parents=True)
        # A table takes longest, so it goes to this thread, which hears Ctrl-C.
        names = sorted(writers, key=lambda name: not name.endswith(FORMATS))
        run_tasks([partial(writers[name], new / name) for name in names])
        now = time.time_ns()
        for name in writers:
            with suppress(OSError):  # some network drives refuse
                os.utime(new / name, ns=(now, _time_of(name, now)))
        yield new
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def _swap(new: Path, folder: Path, names: Collection[str]) -> None:
    """Move the old files of these names out, and the new ones in. A locked file, or Ctrl-C, undoes every move."""
    old = new.with_name("old")
    old.mkdir()
    leaving = [(folder / name, old / name) for name in sorted(names) if os.path.lexists(folder / name)]
    arriving = [(path, folder / path.name) for path in sorted(new.iterdir())]
    if len(names) == 1:  # one move is whole by itself, even if the process is killed
        (name,) = names
        (new / name).replace(folder / name)
        return
    with ExitStack() as undo:
        for source, target in leaving + arriving:
            undo.callback(_move_back, source, target)
            source.replace(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.replace(source)


def _sweep(parent: Path) -> None:
    """Remove the hidden folders of runs that were killed."""
    for path in parent.glob(".untaught-*"):
        with suppress(OSError):  # another run may be sweeping too
            if (owner := _ASIDE.fullmatch(path.name)) and _is_abandoned(path, owner):
                shutil.rmtree(path)


def _is_abandoned(aside: Path, owner: re.Match[str]) -> bool:
    import psutil

    if owner["host"] == _host() and not psutil.pid_exists(int(owner["pid"])):
        return True
    last_written = max(path.lstat().st_mtime for path in (aside, *aside.rglob("*")))
    return time.time() - last_written > _ABANDONED_SECONDS


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


@contextmanager
def _explained(folder: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        way_out = "Close any file there that is open, or pass" if isinstance(error, PermissionError) else "Pass"
        raise OptionError(
            'Cannot write to "{folder}": {why}. {way_out} another {out}.',
            folder=folder,
            why=error.strerror or error,
            way_out=way_out,
        ) from error
