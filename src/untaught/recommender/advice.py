"""From a history to a list of items for every user."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from untaught.core.arrays import Labels, Vector
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.recommender.blend import Blend, Signals
from untaught.recommender.company import Company
from untaught.recommender.history import Interactions
from untaught.recommender.holdout import FEWEST_USERS, HoldoutKind, hold_out
from untaught.recommender.reasons import Reasons, reasons_for
from untaught.recommender.trial import ROUTES, Evaluation, gather, n_dense_items, run_trial


@dataclass(frozen=True)
class RankedItems:
    """A row of items for each user, best first and -1 where they run out, and how it was chosen.

    `trial` is None where too few users could be held back; `chosen` is then "blend" or the route, with equal weights.
    """

    items: Labels
    reasons: Reasons
    chosen: str
    trial: Evaluation | None
    held_back: HoldoutKind
    n_held_back: int
    n_dense: int


def advise(
    history: Interactions, companies: Sequence[Company], by: str = "auto", top: int = 10, seed: Seed = 0
) -> RankedItems:
    """Try the methods on held-back events, then learn the chosen one from all events. `by` is "auto" or a route."""
    holdout = hold_out(history, generator(seed), with_newcomers=bool(companies))
    n_dense = n_dense_items(history)
    top = min(top, history.n_items)
    trial = run_trial(holdout, companies, n_dense, top) if len(holdout.users) >= FEWEST_USERS else None
    chosen = _choose(trial, by) if trial else "blend" if by == "auto" else by
    signals = gather(history, companies, n_dense)
    blend = trial.entries[chosen].blend if trial else _evenly(signals, by)
    for_newcomers = trial.newcomers if trial and by == "auto" else blend

    users = np.concatenate(parts := [np.flatnonzero(history.sizes), np.flatnonzero(history.sizes == 0)])
    back = np.argsort(users)
    items = []
    reasons = []
    for own, own_blend in zip(parts, (blend, for_newcomers), strict=True):
        items.append(signals.best(own_blend, own, top, "Recommending"))
        with stage("Finding reasons"):
            reasons.append(reasons_for(signals, own_blend, own, items[-1]))
    joined = Reasons(*(np.vstack([getattr(own, each.name) for own in reasons])[back] for each in fields(Reasons)))
    return RankedItems(np.vstack(items)[back], joined, chosen, trial, holdout.kind, len(holdout.users), n_dense)


def standard_error(values: Vector) -> float:
    """That of their mean."""
    return float(values.std(ddof=1) / np.sqrt(len(values)))


def _choose(trial: Evaluation, by: str) -> str:
    """The blend, unless one method leads it by more than noise. Asked for nothing, popularity needs only to lead."""
    recalls = {name: entry.recalls for name, entry in trial.entries.items()}
    allowed = [name for name in recalls if by == "auto" or name in ROUTES[by]]
    best = max(allowed, key=lambda name: recalls[name].mean())
    if by in ("people", "friends"):
        return best
    blend = "behaviour" if by == "behaviour" and "behaviour" in recalls else "blend"
    lead = recalls[best] - recalls[blend]
    chosen = best if lead.mean() > standard_error(lead) else blend
    return "popular" if by == "auto" and recalls["popular"].mean() > recalls[chosen].mean() else chosen


def _evenly(signals: Signals, by: str) -> Blend:
    is_used = [by == "auto" or signal.method in ROUTES[by] for signal in signals.personal]
    return replace(signals.alone(0), weights=np.array(is_used, float))
