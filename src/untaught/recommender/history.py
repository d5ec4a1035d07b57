"""Who chose what, and in which order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.core.order import changes, largest_first


@dataclass(frozen=True)
class Interactions:
    """Each user's first event with each item, sorted by user, and then by time.

    Items are numbered from the most popular, so that the first few thousand are the ones worth a dense table.
    `times` are microseconds, or None in a log with no dates. `dislikes` are events that only keep an item from
    being offered again.
    """

    n_users: int
    n_items: int
    users: Labels
    items: Labels
    times: Indices | None
    dislikes: "Interactions | None" = None
    n_repeats: int = 0  # the later events of a user with the same item, which are left out

    @cached_property
    def sizes(self) -> Indices:
        """How many items each user has."""
        return np.bincount(self.users, minlength=self.n_users)

    @cached_property
    def starts(self) -> Indices:
        """Where each user's events begin, and where the last one's end."""
        return np.concatenate(([0], np.cumsum(self.sizes)))

    @cached_property
    def counts(self) -> Indices:
        """How many users each item has."""
        return np.bincount(self.items, minlength=self.n_items)

    @cached_property
    def by_item(self) -> tuple[Indices, Indices]:
        """Each item's events: where its list begins, and the lists."""
        lists = self.matrix(np.arange(len(self.items)), np.int64).tocsc()
        return lists.indptr.astype(np.int64), lists.data

    @cached_property
    def visits(self) -> tuple[Indices, Indices]:
        """For each event, where those of the same user and time begin and end."""
        assert self.times is not None
        is_first = changes(self.users, self.times)
        bounds = np.append(np.flatnonzero(is_first), len(is_first))
        visit = np.cumsum(is_first)
        return bounds[visit - 1], bounds[visit]

    @cached_property
    def ages(self) -> Vector:
        """For each event, the share of all events that came later: a clock that no stray date can stretch."""
        assert self.times is not None
        _, moment, counts = np.unique(self.times, return_inverse=True, return_counts=True)
        return 1 - np.cumsum(counts)[moment] / len(moment)

    @cached_property
    def seen(self) -> tuple[Indices, Labels]:
        """The items not to offer each user: where their list begins, and the lists."""
        if self.dislikes is None:
            return self.starts, self.items
        order = np.argsort(np.concatenate((self.users, self.dislikes.users)), kind="stable")
        return self.starts + self.dislikes.starts, np.concatenate((self.items, self.dislikes.items))[order]

    def matrix(self, values: Array | None = None, dtype: type = np.float32) -> csr_array:
        """Users by items, with a value an event, or 1."""
        values = np.ones(len(self.items), dtype) if values is None else values.astype(dtype)
        return csr_array((values, self.items.copy(), self.starts.copy()), shape=(self.n_users, self.n_items))

    def only(self, is_kept: Array) -> "Interactions":
        """The same users and items, with some of the events."""
        times = None if self.times is None else self.times[is_kept]
        return replace(self, users=self.users[is_kept], items=self.items[is_kept], times=times)


def history_of(
    users: Labels, items: Labels, times: Indices | None, n_users: int, is_low: Array | None = None
) -> tuple[Interactions, Indices]:
    """The history of events in any order, and for each of its items the number that it was given under.

    An item is disliked by a user whose every event with it `is_low`. One that nobody likes is left out.

    >>> history, given = history_of(np.array([0, 0, 1, 0]), np.array([0, 1, 1, 0]), np.array([9, 5, 5, 2]), 2)
    >>> given[history.items].tolist(), history.times.tolist()
    ([0, 1, 1], [2, 5, 5])
    """
    n_given = int(items.max()) + 1
    pairs = users.astype(np.int64) * n_given + items
    order = np.argsort(pairs)
    firsts = np.flatnonzero(changes(pairs[order]))
    users = users[order[firsts]]
    items = items[order[firsts]]
    is_liked = np.ones(len(firsts), bool) if is_low is None else ~np.logical_and.reduceat(is_low[order], firsts)
    counts = np.bincount(items[is_liked], minlength=n_given)
    given = largest_first(counts)
    ranks = np.full(n_given, -1, np.int32)
    ranks[given] = np.arange(len(given))
    if times is not None:
        times = np.minimum.reduceat(times[order], firsts)
        moments = np.unique(times, return_inverse=True)[1]
        order = np.argsort(users.astype(np.int64) * len(moments) + moments, kind="stable")
        items = items[order]
        times = times[order]
        is_liked = is_liked[order]
    history = Interactions(
        n_users, len(given), users.astype(np.int32), ranks[items], times, n_repeats=len(pairs) - len(firsts)
    )
    if is_liked.all():
        return history, given
    dislikes = history.only(~is_liked & (history.items >= 0))
    return replace(history.only(is_liked), dislikes=dislikes), given
