"""The steps of `recommend`."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np
import polars as pl

from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import RecommendOptions
from untaught.commands.recommend import wording
from untaught.commands.recommend.audience import Audience, read_audience
from untaught.core.arrays import Indices
from untaught.core.errors import OptionError, require_choice
from untaught.core.limits import require_memory
from untaught.core.messages import Message, option
from untaught.core.order import largest_first
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import clipped
from untaught.dataset.options import Answer
from untaught.findings.recommendations import Example, Recommendations, Suggestion
from untaught.recommender.advice import RankedItems, advise
from untaught.recommender.trial import ROUTES
from untaught.tables.logs.events import spellings

N_EXAMPLES = 3
N_SHOWN = 5
N_MOST_RECOMMENDED = 8
BYTES_A_RECOMMENDATION = 250


@command(RecommendOptions)
def recommend(options: RecommendOptions) -> Answer:
    """Items that each user does not have yet, with a reason for each, and whether they beat plain popularity.

    Returns
    -------
    Result
        Its `tables["recommendations"]` holds the lists, and its `recommendations` the scores.

    Examples
    --------
    >>> import polars as pl
    >>> log = pl.DataFrame({"who": ["Al", "Al", "Bo", "Cy", "Di"], "what": ["tea", "milk", "tea", "jam", "jam"]})
    >>> recommend(log, user="who", item="what", top=1).tables["recommendations"].row(1)
    ('Bo', 'milk', 1, 'goes with tea')
    """
    request = request_for(options.source, options)
    top = options.top
    by = "behaviour" if options.by == "behavior" else options.by
    require_choice(option("by"), by, ("auto", *ROUTES))
    if {"people": options.people, "friends": options.friends}.get(by, by) is None:
        raise OptionError("{by:{route}} needs to know them. Pass {needed} too.", route=by, needed=option(by))
    audience = read_audience(request, options)
    history = audience.history
    labels, shows_users = _item_labels(audience, request.show, options.user, options.item)
    n_bytes = BYTES_A_RECOMMENDATION * history.n_users * min(top, history.n_items)
    require_memory(n_bytes, f"Listing {top:,} items for each user", Message("Pass a smaller {top}."))
    expect_rows(history.n_users * min(top, history.n_items))
    advice = advise(history, audience.companies, by, top, request.seed)

    scores = wording.scores_of(advice)
    sentence, remarks = wording.verdict_of(advice, scores, history.n_items)
    counts = np.bincount(advice.items[advice.items >= 0], minlength=history.n_items)
    most = largest_first(counts)[:N_MOST_RECOMMENDED]
    found = Recommendations(
        beats_popularity=any(score.is_used and score.standing == "beats" for score in scores),
        sentence=sentence,
        remarks=remarks,
        by=by,
        used=advice.chosen,
        top=advice.items.shape[1],
        n_users=history.n_users,
        n_newcomers=int(np.count_nonzero(history.sizes == 0)),
        n_items=history.n_items,
        n_items_recommended=int(np.count_nonzero(counts)),
        test=wording.trial_in_words(advice),
        tested_top=advice.trial.top if advice.trial else None,
        n_held_back=advice.n_held_back,
        scores=scores,
        reasons=wording.reason_shares(advice),
        most_recommended=tuple(zip(labels.gather(most), counts[most].tolist(), strict=True)),
        examples=() if request.no_rows else _examples(audience, advice, labels, shows_users),
    )
    table = _table(advice, np.arange(history.n_users), audience.users, audience.items)
    return Answer(replace(audience.findings, recommendations=found), {"recommendations": table})


def _table(advice: RankedItems, users: Indices, user_names: pl.Series, item_names: pl.Series) -> pl.DataFrame:
    places, ranks = np.nonzero(advice.items[users] >= 0)
    at = (users[places], ranks)
    reasons = advice.reasons
    parts = {"method": reasons.methods[at], "count": reasons.counts[at], "crowd": reasons.crowds[at]}
    because = wording.because(pl.DataFrame(parts | {"source": item_names.gather(reasons.sources[at])}))
    names = {"user": user_names.gather(at[0]), "item": item_names.gather(advice.items[at])}
    return pl.DataFrame(names | {"rank": ranks + 1, "because": because})


def _item_labels(audience: Audience, show: tuple[str, ...], user: str, item: str) -> tuple[pl.Series, bool]:
    """What the report calls each item, and whether it may name users. A shown column describes the items."""
    log = audience.log
    shown = list(spellings(list(dict.fromkeys(show)), log.table.cells.columns).values())
    labels = audience.items
    codes = log.ids[item].codes
    for name in shown:
        if name not in (log.spelled[user], log.spelled[item]):
            pairs = pl.DataFrame({"item": codes, "text": log.table.cells[name].cast(pl.String)}).drop_nulls()
            usual = pairs.group_by("item").agg(pl.col("text").mode().min())
            own = pl.Series(log.ids[item].places(audience.items))
            labels = labels + (" " + own.replace_strict(usual["item"], usual["text"], default=None)).fill_null("")
    return labels, log.spelled[user] in shown


def _examples(audience: Audience, advice: RankedItems, labels: pl.Series, shows_users: bool) -> tuple[Example, ...]:
    """Users with a short, a middling and a long history; or in place of the first, one with none."""
    history = audience.history
    served = np.flatnonzero(advice.items[:, 0] >= 0)
    if not len(served):
        return ()
    by_size = served[np.argsort(history.sizes[served], kind="stable")]
    users = by_size[np.arange(1, N_EXAMPLES + 1) * len(served) // (N_EXAMPLES + 1)]
    if history.sizes[by_size[0]] == 0:
        users[0] = by_size[0]
    examples = []
    for letter, user in zip(ascii_uppercase, dict.fromkeys(users.tolist()), strict=False):
        own = history.items[history.starts[user] : history.starts[user + 1]]
        rows = _table(advice, np.array([user]), audience.users, labels)[:N_SHOWN]
        suggestions = tuple(Suggestion(clipped(row[1]), clipped(row[3], 90)) for row in rows.rows())
        name = audience.users[user] if shows_users else letter
        examples.append(Example(name, len(own), tuple(map(clipped, labels.gather(own[::-1][:N_SHOWN]))), suggestions))
    return tuple(examples)
