"""Reading a log, its people and their friends as one numbered set of users."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.commands.log_columns import log_findings, refuse_column_options
from untaught.commands.options.by_command import RecommendOptions
from untaught.core.arrays import Array, Indices
from untaught.core.errors import OptionError
from untaught.core.messages import Message
from untaught.core.progress import stage
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Request
from untaught.findings.whole import ColumnReading, Findings
from untaught.recommender.company import Company, friends_of, groups_of, similar_people
from untaught.recommender.history import Interactions, history_of
from untaught.tables.logs.events import Log, read_log
from untaught.tables.logs.friends import read_friends
from untaught.tables.logs.people import read_people
from untaught.tables.logs.ratings import read_dislikes
from untaught.tables.parse.ids import Ids


@dataclass(frozen=True)
class Audience:
    """Everyone to recommend to. `users` and `items` name the numbers of `history`, and `findings` say what was read."""

    log: Log
    users: pl.Series
    items: pl.Series
    history: Interactions
    companies: tuple[Company, ...]
    findings: Findings


def read_audience(request: Request, options: RecommendOptions) -> Audience:
    """The log's users come first, then those who are only among the people or the friends."""
    user = options.user
    item = options.item
    date = options.date
    people = options.people
    friends = options.friends
    if people is None:
        refuse_column_options(request.reading)
        if request.weights:
            raise OptionError("{weights} says which columns of {people} count most. Pass {people}, or leave it out.")
    with stage("Reading"):
        log = read_log(request.source, request.reading, ids=[user, item], date=date)
        known = log.ids[user]
        persons = None if people is None else read_people(people, user, known, request.reading)
        tables = [(known, log.table.cells)]
        if persons:
            tables.insert(0, (Ids(persons.names, np.arange(len(persons.names), dtype=np.int32)), persons.table.cells))
        circle = None if friends is None else read_friends(friends, user, known, tables)
        names = pl.concat(each.names for each in (known, persons, circle) if each).unique(maintain_order=True)
        everyone = Ids(names, known.codes)
        notes = []
        rating, is_low = read_dislikes(log, options.rating, options.liked_from, request.reading, notes) or (None, None)
        history, given = _history(log, known, log.ids[item], date, is_low, len(names), notes)

    companies = []
    of_people = None
    if persons:
        with stage("Comparing people"):
            dataset = Dataset.of(request, persons.table)
            of_people = dataset.findings("recommend")
            companies += similar_people(dataset.rows, everyone.places(persons.names), history)
    if circle:
        places = everyone.places(circle.names)
        make, others = (groups_of, circle.others) if circle.are_groups else (friends_of, places[circle.others])
        companies.append(make(places[circle.users], others, len(names)))
        notes += circle.notes
    findings = log_findings("recommend", log, of_people)
    columns = dict(findings.columns)
    if rating:
        columns[rating] = ColumnReading("number", "Ratings.", True)
    if circle and circle.column and not columns[circle.column].used:
        columns[circle.column] = ColumnReading("category", Message("The groups of {friends}."), True)
    findings = replace(findings, columns=columns, notes=(*findings.notes, *notes))
    return Audience(log, names, log.ids[item].names.gather(given), history, tuple(companies), findings)


def _history(
    log: Log, users: Ids, items: Ids, date: str | None, is_low: Array | None, n: int, notes: list[str]
) -> tuple[Interactions, Indices]:
    kept = (users.codes >= 0) & (items.codes >= 0)
    if not kept.any():
        raise OptionError("No row has both a user and an item. Check {user} and {item}.")
    if n_blank := int(np.count_nonzero(~kept)):
        notes.append(f"Left out {counted(n_blank, 'row')} with no user or no item.")
    times = None if date is None else _times(log.values[date].values.filter(kept), notes)
    history, given = history_of(
        users.codes[kept], items.codes[kept], times, n, None if is_low is None else is_low[kept]
    )
    if history.n_items < 2:
        raise OptionError("The log has only one item, so there is nothing to choose from. Check {item}.")
    if history.n_repeats:
        repeats = counted(history.n_repeats, "repeat")
        notes.append(f"Left out {repeats}: a user's first event with an item is what counts.")
    return history, given


def _times(dates: pl.Series, notes: list[str]) -> Array | None:
    times = dates.to_physical()
    if times.drop_nulls().n_unique() < 2:
        notes.append("The dates are all alike, so they were not used.")
        return None
    if n_blank := times.null_count():
        notes.append(f"{counted(n_blank, 'row')} with no date counted as the oldest.")
    return times.fill_null(strategy="min").to_numpy()
