"""Progress on stderr: bars on a terminal, and one line anywhere when the first run compiles."""

import sys
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from untaught.commands.compiling_ahead import CompilingAhead
from untaught.core.progress import Advance, RowCount, listening

if TYPE_CHECKING:
    from rich.progress import Progress

COMPILING = "Compiling for this machine. This happens once, and takes under half a minute."


class _Display:
    def __init__(self, bars: "Progress | None", ahead: CompilingAhead) -> None:
        self._bars = bars
        self._ahead = ahead
        self._announced = False

    @contextmanager
    def stage(self, name: str, total: float | None) -> Generator[Advance]:
        # What runs inside a batch of rows would only make bars flicker under the one that counts the rows.
        if (bars := self._bars) is None or threading.current_thread() is not threading.main_thread():
            yield lambda _: None
            return
        task = bars.add_task(name, total=total, count="")
        done = 0.0

        def advance(more: float) -> None:
            nonlocal done
            done += more
            bars.update(task, advance=more, count=f"{done:,.0f} rows" if isinstance(total, RowCount) else "")

        try:
            yield advance
        finally:
            bars.remove_task(task)

    def compiling(self) -> None:
        if not self._announced:
            self._announced = True
            print(COMPILING, file=sys.stderr, flush=True)
            self._ahead.start()


@contextmanager
def showing_progress(later_steps: Sequence[str] = ()) -> Generator[None]:
    """Show the progress of whatever runs inside. If that has to compile, spare cores compile the `later_steps`."""
    with ExitStack() as stack:
        bars = stack.enter_context(_bars()) if sys.stderr.isatty() else None
        stack.enter_context(listening(_Display(bars, stack.enter_context(CompilingAhead(later_steps)))))
        yield


def _bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    name = progress.TextColumn("{task.description}", markup=False)
    count = progress.TextColumn("{task.fields[count]}", markup=False)
    columns = name, progress.BarColumn(20), progress.TaskProgressColumn(), count, progress.TimeRemainingColumn()
    return progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
