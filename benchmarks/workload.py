"""What a benchmark is made of."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Contender = Callable[[Any], Any]


class MissingDataError(Exception):
    """The workload needs the public data sets, and is skipped without them."""


def public_data() -> Path:
    """The folder of public data sets."""
    if not (folder := os.getenv("UNTAUGHT_DATA")):
        raise MissingDataError("UNTAUGHT_DATA is not set")
    return Path(folder)


class Cases(list):
    """Several inputs for one workload. Each is timed, and medians are reported."""


@dataclass(frozen=True)
class Quality:
    """How good a result is. It is scored outside the timing, the same way for every contender."""

    name: str
    score: Callable[[Any, Any], float]  # (data, result)
    higher_is_better: bool = False
    tolerance: float = 0.005  # a peer that is worse than us by less than this share counts as equal


@dataclass(frozen=True)
class Workload:
    """One row of a table: the same job for us and for each peer. A contender imports its library when called."""

    name: str
    data: Callable[[], Any]
    ours: Contender
    peers: Mapping[str, Contender]
    quality: Quality
    target: float | None = None  # the ratio to reach
    warm_up: Callable[[], Any] | None = None  # small data that imports and compiles; by default the data itself
