"""The scores of a trial, and the reason for each recommendation, in words."""

import numpy as np
import polars as pl

from untaught.core.messages import Message
from untaught.core.order import largest_first
from untaught.core.wording import counted
from untaught.findings.recommendations import MethodScore
from untaught.recommender.advice import RankedItems, standard_error
from untaught.recommender.holdout import FEWEST_USERS
from untaught.recommender.reasons import METHODS

ERRORS_A_MARGIN = 2

TITLES = {
    "popular": "plain popularity",
    "recent": "recent popularity",
    "ease": "behaviour (EASE)",
    "neighbours": "behaviour (neighbours)",
    "next": "behaviour (what comes next)",
    "people": "similar people",
    "friends": "friends",
    "group": "friends (same group)",
    "behaviour": "a blend of behaviour",
    "blend": "a blend of all methods",
}
HELD_BACK = {
    "day": "the whole last day",
    "moment": "the last events",
    "random": "a random fifth of the items, and at least one,",
}
LEAK = Message(" Items chosen together can give each other away; {date} makes it a forecast.")


def because(reasons: pl.DataFrame) -> pl.Series:
    """A phrase for each row of `method`, `source` (an item's name), `count` and `crowd`."""
    count = pl.col("count")
    source = pl.col("source")
    users = pl.format("chosen by {} user{}", count, pl.when(count == 1).then(pl.lit("")).otherwise(pl.lit("s")))
    phrases = {
        "popular": users,
        "recent": "rising lately, and " + users,
        "ease": "goes with " + source,
        "neighbours": "goes with " + source,
        "next": "has been chosen after " + source,
        "people": pl.format("chosen by {} of the {} most similar people", count, "crowd"),
        "friends": pl.format("chosen by {} of their friends", count),
        "group": pl.format("chosen by {} in their group", count),
    }
    places = reasons.with_row_index().partition_by("method", as_dict=True)
    parts = [part.select("index", because=phrases[METHODS[method]]) for (method,), part in places.items()]
    return pl.concat(parts).sort("index")["because"] if parts else pl.Series("because", [], pl.String)


def scores_of(advice: RankedItems) -> tuple[MethodScore, ...]:
    """Best first."""
    if advice.trial is None:
        return ()
    scores = []
    for name, entry in advice.trial.entries.items():
        leads = entry.recalls - advice.trial.entries["popular"].recalls
        lead = float(leads.mean())
        margin = ERRORS_A_MARGIN * standard_error(leads)
        standing = "beats" if lead > margin else "loses" if lead < -margin else "matches"
        recall = float(entry.recalls.mean()), ERRORS_A_MARGIN * standard_error(entry.recalls)
        scores.append(MethodScore(name, TITLES[name], *recall, lead, margin, standing, name == advice.chosen))
    return tuple(sorted(scores, key=lambda score: -score.recall))


def verdict_of(advice: RankedItems, scores: tuple[MethodScore, ...], n_items: int) -> tuple[str, tuple[str, ...]]:
    """A sentence on what was used, and remarks on the rest."""
    if advice.trial is None:
        too_few = f"a test takes {FEWEST_USERS} users with events to hold back, and there are too few"
        how = "The methods were blended evenly." if advice.chosen == "blend" else f"They go by {TITLES[advice.chosen]}."
        return f"These recommendations are untested: {too_few}.", (how,)
    by_name = {score.method: score for score in scores}
    top = advice.trial.top
    used = by_name[advice.chosen]
    popular = by_name["popular"]
    found = f"the top {top} holds {used.recall:.1%} of held-back items"
    relation = {"beats": "beats", "matches": "is no clear gain on", "loses": "loses to"}[used.standing]
    sentence = f"Going by {used.title} {relation} popularity: {found}, against {popular.recall:.1%}."
    if used is popular:
        sentence = f"Nothing clearly beats offering the most popular items, so they are what is recommended: {found}."
    remarks = [
        f"Going by {score.title} loses to popularity, {score.recall:.1%} to {popular.recall:.1%}."
        for score in scores
        if score.standing == "loses" and not score.is_used and score.method in ("people", "friends", "group")
    ]
    if used.standing == "beats" and used.method != "recent" and "recent" in by_name:
        leads = advice.trial.entries[used.method].recalls - advice.trial.entries["recent"].recalls
        if leads.mean() <= ERRORS_A_MARGIN * standard_error(leads):
            remarks.append("Recent popularity does about as well, so the gain is from timing and not from taste.")
    if advice.n_dense < n_items:
        covered = f"the {advice.n_dense:,} most popular" if advice.n_dense else "too few"
        remarks.append(f"EASE has room for {covered} of the {counted(n_items, 'item')}; neighbours cover them all.")
    return sentence, tuple(remarks)


def trial_in_words(advice: RankedItems) -> str:
    """What was held back."""
    if advice.trial is None:
        return ""
    leak = LEAK if advice.held_back == "random" else ""
    users = counted(advice.n_held_back, "user")
    return f"We hid {HELD_BACK[advice.held_back]} of {users}, and learned from the rest." + leak


def reason_shares(advice: RankedItems) -> dict[str, float]:
    """The share of recommendations that owe most to each method, largest first."""
    counts = np.bincount(advice.reasons.methods[advice.items >= 0], minlength=len(METHODS))
    return {TITLES[METHODS[at]]: counts[at] / counts.sum() for at in largest_first(counts)}
