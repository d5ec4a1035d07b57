"""Following work as it runs, and stopping it at its next step."""

import re
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from untaught.core.errors import InputError
from untaught.core.progress import Advance
from untaught.core.wording import clipped
from untaught.playground.controls import on_the_page

News = dict[str, Any]

SECONDS_BETWEEN_NEWS = 0.1
_FOLDERS = re.compile(r'[^"]*untaught-play-\w+[/\\][0-9a-f]{32}[/\\]')  # users know their files by name alone


class Stopped(BaseException):
    """Like Ctrl-C, it passes through the library's own handling of errors."""


@dataclass
class Watcher:
    """A progress listener. It tells the innermost stage and the share of it that is done, if that is known."""

    tell: Callable[[News], object]
    should_stop: Callable[[], bool]
    _open: list[str] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock)

    @contextmanager
    def stage(self, name: str, total: float | None) -> Generator[Advance]:
        done = 0.0
        told_at = time.monotonic()

        def advance(more: float) -> None:
            nonlocal done, told_at
            done += more
            if time.monotonic() > told_at + SECONDS_BETWEEN_NEWS:
                told_at = time.monotonic()
                self._pass_on({"stage": name, "share": done / total if total else None})

        self._pass_on({"stage": name, "share": None})
        self._open.append(name)
        try:
            yield advance
        finally:
            self._open.remove(name)
        self._pass_on({"stage": ["Working", *self._open][-1], "share": None})

    def compiling(self) -> None:
        self._pass_on({"compiling": True})

    def _pass_on(self, news: News) -> None:
        with self._lock:
            if self.should_stop():
                raise Stopped
            self.tell(news)


def message_for(error: BaseException) -> str:
    """A user's mistake is worded for the page. Anything else is ours, and gets one line."""
    if isinstance(error, InputError):
        return _FOLDERS.sub("", str(InputError(on_the_page(error.args[0]))))
    if isinstance(error, Stopped):
        return "The playground was stopped."
    detail = error.strerror if isinstance(error, OSError) else str(error)  # an OSError also names a path
    return f"untaught could not finish this ({type(error).__name__}: {clipped(detail or 'no reason given', 200)})."
