"""Answering one request of each kind at start, so that no control has to wait for a kernel."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Thread

from untaught.commands.compiling_ahead import VERDICT, CompilingAhead
from untaught.core.progress import listening
from untaught.playground import archery, shapes
from untaught.playground.fields import Fields
from untaught.playground.watching import News, Stopped, Watcher

AIM = {"direction": 0, "tension": 50}


class Warming:
    """Warms the range and the shapes in a thread, and calls `then` when they are done."""

    def __init__(self, then: Callable[[], None]) -> None:
        self._then = then
        self._thread = Thread(target=self._warm)
        self._news: News = {"compiling": False, "share": 0}
        self._is_stopped = False
        self._ahead = CompilingAhead(VERDICT)

    def start(self) -> None:
        """Begin."""
        self._thread.start()

    def stop(self) -> None:
        """Stop at the next step, and wait for that."""
        self._is_stopped = True
        if self._thread.is_alive():
            self._thread.join()

    def status(self) -> News:
        """The share that is done, and whether any kernel had to be compiled, as on a first run."""
        return {"ready": self._news["share"] == 1 or not self._thread.is_alive(), **self._news}

    def _warm(self) -> None:
        steps: list[Callable[[], None]] = [partial(_range, 90), partial(_range, archery.MOST_ARROWS)]
        steps += [partial(_shape, name) for name in ("rings", "balls", "box")]
        with suppress(Stopped), self._ahead, listening(Watcher(self._hear, lambda: self._is_stopped)):
            for done, step in enumerate(steps, 1):
                step()
                self._news["share"] = done / len(steps)
            self._then()

    def _hear(self, news: News) -> None:
        if "compiling" in news:
            self._news["compiling"] = True
            self._ahead.start()


def _range(n_arrows: int) -> None:
    asked = AIM | {"shots": [AIM | {"count": n_arrows}], "together": 0, "seed": 0, "k": 3}
    archery.show_field(Fields(asked | {"start": 0, "move": 3}))
    archery.judge_field(Fields(asked))
    archery.draw_elbow(Fields(asked))


def _shape(name: str) -> None:
    drawn = shapes.draw_shape(Fields({"shape": name, "n": 600, "blur": 0, "seed": 0}))
    shapes.judge_points(Fields(drawn | {"k": 2}))
