"""What each recommendation owes most to."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from untaught.core.arrays import Array, Indices, Labels
from untaught.recommender.blend import Blend, Signals
from untaught.recommender.signals import SignalName

METHODS: tuple[SignalName, ...] = get_args(SignalName)
RISING = 1.2  # times its overall share, for an item to be called that


@dataclass(frozen=True)
class Reasons:
    """For each item of each user, the signal that adds most to its score.

    Attributes:
        methods: Its method's place in `METHODS`.
        sources: Where that goes by the user's items, the one that adds most; else -1.
        counts: Where it goes by other people, how many of them chose the item, out of `crowds`.
    """

    methods: Array
    sources: Labels
    counts: Labels
    crowds: Labels


def reasons_for(signals: Signals, blend: Blend, users: Indices, items: Labels) -> Reasons:
    """Popularity is the reason where it outweighs all the signals together."""
    shares = signals.shares.values[signals.shares.cohorts[users, None], :, items]
    methods = np.zeros(items.shape, np.int8)
    sources, counts, crowds = (np.full(items.shape, -1, np.int32) for _ in range(3))
    total = np.zeros(items.shape)
    most = np.zeros(items.shape)
    for signal, weight in zip(signals.personal, blend.weights, strict=True):
        if not weight:
            continue
        terms = signal.terms(users, items)
        added = weight * terms.sums.clip(0).astype(float)
        leads = added > most
        total += added
        most = np.maximum(most, added)
        methods[leads] = METHODS.index(signal.method)
        sources[leads] = terms.sources[leads] if signal.crowd is None else -1
        if signal.crowd is not None:
            crowd = np.broadcast_to(signal.crowd[users, None], items.shape)[leads]
            counts[leads] = np.rint(terms.sums[leads] * crowd)
            crowds[leads] = crowd
    is_popular = total <= (shares * blend.share_weights).sum(axis=2)
    methods[is_popular] = METHODS.index("popular")
    sources[is_popular] = -1
    counts[is_popular] = signals.history.counts[items[is_popular]]
    crowds[is_popular] = -1
    if blend.share_weights[1:].any():
        is_rising = shares[:, :, 1:-1].mean(axis=2) > RISING * shares[:, :, 0]
        methods[is_popular & is_rising] = METHODS.index("recent")
    return Reasons(methods, sources, counts, crowds)
