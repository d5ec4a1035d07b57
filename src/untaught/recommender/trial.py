"""Trying every method on held-back events, and choosing what to recommend by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Labels, Vector
from untaught.core.progress import stage
from untaught.recommender.behaviour import memories, neighbour_signals
from untaught.recommender.blend import Blend, Signals
from untaught.recommender.company import Company
from untaught.recommender.ease import MOST_ITEMS, ease, shared_users
from untaught.recommender.fitting import Contest
from untaught.recommender.history import Interactions
from untaught.recommender.holdout import Holdout
from untaught.recommender.signals import Signal

N_CANDIDATES = 30  # from each signal
MOST_LISTED = 0.25  # of the items: a list with most of them holds the hidden ones, whatever its order
LEAST_COVERED = 0.5  # of the events, by the items that EASE has room for

ROUTES = {
    "behaviour": ("ease", "neighbours", "next"),
    "people": ("people",),
    "friends": ("friends", "group"),
}


@dataclass(frozen=True)
class Entry:
    """A way to recommend, and its recall for each held-back user. A blend is not fitted on those it is scored on."""

    blend: Blend
    recalls: Vector


@dataclass(frozen=True)
class Evaluation:
    """The entries by method, "blend" for all of them, and "behaviour" where there are others to leave out.

    `newcomers` is the blend for users with no history, and `top` the length of the lists that were scored.
    """

    entries: dict[str, Entry]
    newcomers: Blend
    top: int


def gather(history: Interactions, companies: Sequence[Company], n_dense: int) -> Signals:
    """Every signal, always in the same order. EASE covers the first `n_dense` items."""
    lefts = memories(history)
    dense = []
    if n_dense:
        # Recall is flat over a wide range of ridges, and each try would cost an inverse.
        table = ease(shared_users(history, n_dense), float(np.sqrt(len(history.items))))
        dense = [Signal("ease", left[:, :n_dense], table) for left in lefts]
    others = [company.signal(history) for company in companies]
    return Signals(history, (*dense, *neighbour_signals(history, lefts), *others))


def n_dense_items(history: Interactions) -> int:
    """How many items EASE covers: the most popular, or none where those are a small part of the log."""
    n_items = min(history.n_items, MOST_ITEMS)
    return n_items if history.counts[:n_items].sum() >= LEAST_COVERED * len(history.items) else 0


def run_trial(holdout: Holdout, companies: Sequence[Company], n_dense: int, top: int) -> Evaluation:
    """Score lists of up to `top` items by each method alone, and by blends."""
    top = min(top, max(int(MOST_LISTED * holdout.rest.n_items), 1))
    users = holdout.users
    depth = max(N_CANDIDATES, top)
    signals = gather(holdout.rest, companies, n_dense)
    methods = [signal.method for signal in signals.personal]
    singles = [("recent" if at else "popular", signals.alone(share=at)) for at in range(signals.shares.n_kinds)]
    singles += [(method, signals.alone(at)) for at, method in enumerate(methods)]
    entries: dict[str, Entry] = {}
    lists = []
    with stage("Trying methods", len(singles)) as advance:
        for method, blend in singles:
            lists.append(signals.best(blend, users, depth))
            entry = Entry(blend, holdout.recalls(lists[-1][:, :top]))
            if method not in entries or entry.recalls.sum() > entries[method].recalls.sum():
                entries[method] = entry
            advance(1)
    with stage("Blending"):
        lists = [each[:, :N_CANDIDATES] for each in lists]
        contest = Contest.of(signals, holdout, lists)
        is_behaviour = np.isin(methods, ROUTES["behaviour"])
        importance = _importance(holdout)
        entries["blend"] = _blended(contest, signals, holdout, np.ones(len(methods), bool), importance, top)
        newcomers = entries["popular"].blend
        if companies:
            entries["behaviour"] = _blended(contest, signals, holdout, is_behaviour, importance, top)
            theirs = [own for own, (method, _) in zip(lists, singles, strict=True) if method not in ROUTES["behaviour"]]
            newcomers = Contest.of(signals, holdout, theirs).fit(~is_behaviour, importance)
    return Evaluation(entries, newcomers, top)


def _importance(holdout: Holdout) -> Vector:
    """Recommendations are for now, so users who were held back lately have more say in a blend."""
    hidden = holdout.hidden
    return np.ones(len(holdout.users)) if holdout.kind == "random" else 1.1 - hidden.ages[hidden.starts[holdout.users]]


def _blended(
    contest: Contest, signals: Signals, holdout: Holdout, is_used: Array, importance: Vector, top: int
) -> Entry:
    """Fit on every other user and score on the rest, both ways; then fit on all."""
    items: Labels = np.empty((len(importance), top), np.int32)
    for half in range(2):
        is_scored = np.arange(len(importance)) % 2 == half
        items[is_scored] = signals.best(contest.fit(is_used, importance * ~is_scored), holdout.users[is_scored], top)
    return Entry(contest.fit(is_used, importance), holdout.recalls(items))
