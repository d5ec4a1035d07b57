"""What the order of the rows shows: evidence for each row, and the episodes in which it passes 1."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.wording import counted

MINUTE = 60
HOUR = 3600
DAY = 86_400
_UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE}


@dataclass(frozen=True)
class Incident:
    """The rows of an episode, counted from 0. `total` is the sum of their amounts."""

    kind: str
    rows: Indices
    evidence: float
    text: str
    total: float | None = None


@dataclass(frozen=True)
class Signals:
    """Only the rows of `episodes` have `evidence` above 1. `hint` says what there is against any other row."""

    evidence: Vector
    episodes: tuple[Incident, ...]
    hint: Callable[[int], str]

    def describe(self, row: int) -> str:
        """The words of a row's episode, or else its hint."""
        return self._texts.get(row) or self.hint(row)

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {row: episode.text for episode in self.episodes for row in episode.rows.tolist()}


def gathered(n_rows: int, found: Sequence[tuple[Indices, Signals]]) -> Signals:
    """The signals of a table, from several of some of its rows. A row numbered -1 is of an earlier table."""
    evidence = np.zeros(n_rows)
    sources = np.zeros((2, n_rows), np.int64)  # which of `found` has the most against a row, and its place there
    episodes = []
    for at, (rows, signals) in enumerate(found):
        places = np.flatnonzero((rows >= 0) & (signals.evidence > evidence[rows]))
        evidence[rows[places]] = signals.evidence[places]
        sources[0, rows[places]] = at
        sources[1, rows[places]] = places
        for episode in signals.episodes:
            if len(members := rows[episode.rows][rows[episode.rows] >= 0]):
                episodes.append(replace(episode, rows=members))
    episodes = tuple(merged(sorted(episodes, key=lambda episode: -episode.evidence), n_rows))
    return Signals(evidence, episodes, lambda row: found[sources[0, row]][1].hint(sources[1, row]))


def merged(found: Sequence[Incident], n_rows: int) -> Iterator[Incident]:
    """Episodes that share a row are one. It has the words of the first that holds a fair part of it."""
    homes = np.full(n_rows, -1)
    groups: dict[int, list[int]] = {}
    for at, episode in enumerate(found):
        earlier = set(homes[episode.rows].tolist()) - {-1}
        groups[at] = sorted([at, *(member for home in earlier for member in groups.pop(home))])
        for member in groups[at]:
            homes[found[member].rows] = at
    for members in ([found[at] for at in group] for group in sorted(groups.values())):
        rows = np.unique(np.concatenate([each.rows for each in members]))
        longest = max(len(each.rows) for each in members)
        lead = next(each for each in members if 2 * len(each.rows) >= longest)
        more = f" (and {counted(len(rows) - len(lead.rows), 'row')} nearby)" if len(rows) > len(lead.rows) else ""
        yield replace(lead, rows=rows, evidence=max(each.evidence for each in members), text=lead.text + more)


def duration(seconds: float) -> str:
    """In the largest unit that it holds twice, or exactly once.

    >>> [duration(seconds) for seconds in (45, 660, 3600, 5400, 900_000)]
    ['45 seconds', '11 minutes', '1 hour', '90 minutes', '10 days']
    """
    for unit, size in _UNITS.items():
        if seconds >= 2 * size or seconds == size:
            return counted(round(seconds / size), unit)
    return counted(round(seconds), "second")
