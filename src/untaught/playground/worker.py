"""A process for long work. Unlike a thread it can always be stopped, and a crash in it leaves the server standing."""

import pickle
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from threading import Lock
from typing import Any

from untaught.core.errors import InputError
from untaught.core.progress import listening
from untaught.playground.watching import News, Stopped, Watcher, message_for

Job = Callable[[], Any]

SECONDS_TO_STOP = 0.5  # work that takes longer to reach its next step is killed
CRASHED = "The work ended unexpectedly, perhaps for lack of memory. Try a part of the table."


class Worker:
    """Runs one job at a time. The process outlives a job, so that the next finds the library loaded."""

    def __init__(self, warm_up: Job) -> None:
        self._warm_up = warm_up
        self._turn = Lock()
        self._process: Any = None
        self._pipe: Any = None

    def start(self) -> None:
        """Start the process ahead of the first job."""
        with self._turn:
            self._ensure_process()

    def run(self, job: Job, tell: Callable[[News], object], should_stop: Callable[[], bool]) -> Any:
        """The job's value. Its progress goes to `tell`, and its error comes back as an `InputError`.

        Once `should_stop` says so, the work ends and `Stopped` is raised.
        """
        with self._turn:
            if should_stop():
                raise Stopped
            self._ensure_process()
            try:
                self._pipe.send(job)
                while not should_stop():
                    match self._pipe.recv() if self._pipe.poll(0.02) else None:
                        case "news", news:
                            tell(news)
                        case "value", value:
                            return pickle.loads(value)
                        case "error", message:
                            raise InputError(message)
                self._stop_job()
            except (EOFError, OSError):
                self._kill()
                raise InputError(CRASHED) from None
            raise Stopped

    def close(self) -> None:
        """End the process, once any job has been told to stop."""
        with self._turn:
            self._kill()

    def _ensure_process(self) -> None:
        if self._process and self._process.is_alive():
            return
        context = get_context("spawn")  # Polars hangs after a fork
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=[far_end], daemon=True)
        self._process.start()
        far_end.close()
        self._pipe.send(self._warm_up)  # as an argument, it would be imported before Ctrl-C is set aside

    def _stop_job(self) -> None:
        self._pipe.send(None)
        deadline = time.monotonic() + SECONDS_TO_STOP
        while (left := deadline - time.monotonic()) > 0 and self._pipe.poll(left):
            if self._pipe.recv()[0] != "news":
                return
        self._kill()

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _work(pipe: Any) -> None:
    """Any message stops the work under way, and so does the server's end."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends Ctrl-C to both processes
    with suppress(EOFError, OSError):
        _attempt(pipe.recv(), Watcher(lambda _: None, pipe.poll))
        while True:
            if job := pipe.recv():
                watcher = Watcher(lambda news: pipe.send(("news", news)), pipe.poll)
                pipe.send(_attempt(job, watcher))


def _attempt(job: Job, watcher: Watcher) -> tuple[str, Any]:
    try:
        with listening(watcher):
            return "value", pickle.dumps(job())
    except Stopped:
        return "stopped", None
    except BaseException as error:  # a panic in Polars is no Exception
        return "error", message_for(error)
