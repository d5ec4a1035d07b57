"""Progress on stderr: bars on a terminal, and one line anywhere when the first run compiles."""

import sys
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from untaught.core.progress import Advance, listening

if TYPE_CHECKING:
    from rich.progress import Progress

COMPILING = "Compiling for this machine. This happens once, and takes under half a minute."


class _Display:
    def __init__(self, bars: "Progress | None") -> None:
        self._bars, self._announced = bars, False

    @contextmanager
    def stage(self, name: str, total: float | None) -> Generator[Advance]:
        if (bars := self._bars) is None:
            yield lambda _: None
            return
        task = bars.add_task(name, total=total)
        try:
            yield lambda done: bars.advance(task, done)
        finally:
            bars.remove_task(task)

    def compiling(self) -> None:
        if not self._announced:
            self._announced = True
            print(COMPILING, file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Generator[None]:
    """Show the progress of whatever runs inside."""
    with ExitStack() as stack:
        stack.enter_context(listening(_Display(stack.enter_context(_bars()) if sys.stderr.isatty() else None)))
        yield


def _bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    name = progress.TextColumn("{task.description}", markup=False)
    columns = name, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    return progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
