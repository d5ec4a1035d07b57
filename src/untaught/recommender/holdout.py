"""Holding events back, and counting how many of them a list of recommendations finds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.recommender.history import Interactions

HoldoutKind = Literal["day", "moment", "random"]

# with fewer, a trial would say nothing
FEWEST_USERS = 20
MOST_USERS = 5000
ENOUGH_USERS = 300
ENOUGH_SHARE = 0.25
RANDOM_SHARE = 0.2
DAY = 86_400_000_000


@dataclass(frozen=True)
class Holdout:
    """`hidden` holds the last day, the last moment or a random part of the events of `users`, and `rest` the others."""

    kind: HoldoutKind
    users: Indices
    hidden: Interactions
    rest: Interactions

    def hits(self, items: Labels) -> Array:
        """For a row of items for each of `users`, the share of that user's hidden events that each one is."""
        n_items = self.hidden.n_items
        keys = np.sort(self.hidden.users.astype(np.int64) * n_items + self.hidden.items)
        asked = self.users[:, None] * n_items + items
        is_hit = (keys[np.searchsorted(keys[:-1], asked)] == asked) & (items >= 0)
        return is_hit / self.hidden.sizes[self.users, None]

    def recalls(self, items: Labels) -> Vector:
        """For each of `users`, the chance that a hidden item picked at random is in their row of `items`."""
        return self.hits(items).sum(axis=1)


def hold_out(history: Interactions, random: np.random.Generator, *, with_newcomers: bool) -> Holdout:
    """Hide whole days where there are dates: one item of a basket is easily guessed from the rest of it.

    `with_newcomers` says that users can be served without a history, so if few have two events, single ones will do.
    """
    enough = np.clip(ENOUGH_SHARE * np.count_nonzero(history.sizes), FEWEST_USERS, ENOUGH_USERS)
    lasts = history.starts[history.users + 1] - 1
    kinds: tuple[tuple[HoldoutKind, int], ...] = ("day", DAY), ("moment", 1)
    for kind, unit in kinds:
        if history.times is not None:
            is_hidden = history.times // unit == history.times[lasts] // unit
            users = np.flatnonzero(np.bincount(history.users, ~is_hidden))
            if len(users) >= enough:
                return _split(history, kind, users, is_hidden, random)
    order = np.argsort(history.users + random.random(len(lasts)))
    is_hidden = np.empty(len(lasts), bool)
    is_hidden[order] = lasts - np.arange(len(lasts)) < np.maximum(RANDOM_SHARE * history.sizes // 1, 1)[history.users]
    users = np.flatnonzero(history.sizes > 1)
    if len(users) < enough and with_newcomers:
        users = np.flatnonzero((history.sizes > 0) & (random.random(history.n_users) < 2 * RANDOM_SHARE))
    return _split(history, "random", users, is_hidden, random)


def _split(
    history: Interactions, kind: HoldoutKind, users: Indices, is_hidden: Array, random: np.random.Generator
) -> Holdout:
    users = np.sort(random.permutation(users)[:MOST_USERS])
    is_hidden = is_hidden & np.isin(history.users, users)
    return Holdout(kind, users, history.only(is_hidden), history.only(~is_hidden))
