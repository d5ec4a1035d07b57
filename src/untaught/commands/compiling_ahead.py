"""Compiling on the spare cores during a first run.

Numba compiles one kernel at a time in a process. So other processes put the kernels that a command needs later into
the cache, by running those steps on a toy table. Nothing waits for them: what they have not reached, the command
compiles itself. Only the program and the playground start them, and never a function of the library.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from threading import Lock, Thread
from typing import TYPE_CHECKING

from untaught.core.machine import n_cores

if TYPE_CHECKING:
    from untaught.core.arrays import Matrix

# In an order that keeps one spare core ahead of the command. What the command needs first is left to it.
VERDICT = ("neighbours", "means", "mixture")
STEPS_OF = {"explore": ("neighbours", "means", "rules", "mixture"), "find_groups": VERDICT, "validate": VERDICT}


class CompilingAhead:
    """A context in which `start` shares the `steps` out among the spare cores. No process outlasts it."""

    def __init__(self, steps: Sequence[str]) -> None:
        self._waiting = steps
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = Lock()

    def __enter__(self) -> "CompilingAhead":
        return self

    def start(self) -> None:
        """Any thread may call this, and only the first call counts."""
        with self._lock, suppress(OSError):  # a machine that has no process to spare only takes longer
            steps, self._waiting = self._waiting, ()
            n_processes = min(n_cores() - 1, len(steps))
            for first in range(n_processes):
                line = [sys.executable, "-P", "-m", __name__, *steps[first::n_processes]]  # -P: no user's modules
                unseen = subprocess.DEVNULL
                self._processes.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=unseen, stderr=unseen))

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._waiting = ()
        for process in self._processes:
            with process:
                process.kill()


def _neighbours(rows: "Matrix") -> None:
    from untaught.verdict.evidence.knn_graph import neighbour_graph

    neighbour_graph(rows)


def _means(rows: "Matrix") -> None:
    from untaught.cluster.kmeans import kmeans

    kmeans(rows, 3, seed=0)


def _mixture(rows: "Matrix") -> None:
    import numpy as np

    from untaught.verdict.evidence.components import pieces_of

    pieces_of(rows, (rows[:, 0] > 0).astype(np.int32))


def _rules(rows: "Matrix") -> None:
    from untaught import find_rules

    find_rules(rows.cumsum(axis=1) > 0)


STEPS = {"neighbours": _neighbours, "means": _means, "mixture": _mixture, "rules": _rules}


def run_steps(names: Sequence[str]) -> None:
    """On a toy table."""
    import numpy as np

    for name in names:
        STEPS[name](np.random.default_rng(0).normal(size=(300, 4)))


def _end_with_parent() -> None:
    """The pipe closes however the parent ends, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    Thread(target=_end_with_parent, daemon=True).start()
    run_steps(sys.argv[1:])
