"""`rfm`, step by step."""

from dataclasses import replace

import numpy as np

from untaught.commands.function import command, request_for
from untaught.commands.log_columns import log_findings, refuse_column_options
from untaught.commands.options.by_command import RfmOptions
from untaught.commands.publish_options import publish_options
from untaught.commands.rfm.back_test import back_test
from untaught.commands.rfm.best_customers import shown_columns, top_customers
from untaught.commands.rfm.bookkeeping import Bookkeeping
from untaught.commands.rfm.demographics import people_dataset, with_people
from untaught.commands.rfm.figures import Figures
from untaught.commands.rfm.ledger import Accounts, Ledger
from untaught.commands.rfm.naming import money
from untaught.commands.rfm.period import as_of_day, window_days
from untaught.commands.rfm.segments import figure_weights, segment_customers
from untaught.commands.rfm.slicing import LEAST_SHARE
from untaught.core.arrays import Labels
from untaught.core.days import spelled
from untaught.core.errors import OptionError
from untaught.core.messages import Message
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import counted, percent
from untaught.dataset.options import Answer, Request
from untaught.describe.profiles import Profiler
from untaught.findings.customers import CustomerCloud, Customers
from untaught.metrics.clusters import members_of
from untaught.steps.draft import Draft
from untaught.steps.publish import publish
from untaught.tables.logs.people import read_people

MOST_DRAWN = 4000


@command(RfmOptions)
def rfm(options: RfmOptions) -> Answer:
    """Segment the customers of a sales log by recency, frequency and amount, and back-test the segments.

    Returns
    -------
    Result
        Its `rows` has a row a customer, and its `customers` has the back-test.

    Examples
    --------
    >>> import polars as pl
    >>> log = pl.DataFrame({"who": ["a", "a", "a", "b"], "day": [20240105, 20240105, 20240301, 20240310]})
    >>> result = rfm(log.with_columns(paid=pl.Series([30, 10, -5, 8])), customer="who", date="day", amount="paid")
    >>> result.rows.rows()
    [('a', 65, 1, 35.0, 35.0, 0), ('b', 0, 1, 8.0, 8.0, 0)]
    """
    request = request_for(options.source, options)
    books = Bookkeeping.asked(options.refund, options.skip, options.order, options.rate or {}, options.literal)
    ledger = Ledger(options.customer, options.date, options.amount, options.quantity, books=books)
    publishing = publish_options(options)
    _check(request, options)
    request = figure_weights(request)
    window = window_days(options.window)
    reading = request.reading
    with stage("Reading"):
        log = ledger.read(request.source, reading)
        ids = log.ids[ledger.customer]
        people = (
            None if options.people is None else read_people(options.people, log.spelled[ledger.customer], ids, reading)
        )
    shown = shown_columns(request, log, ledger.customer, people)
    as_of = as_of_day(options.as_of, reading.dates or log.values[ledger.date].spec.date_order or None)
    accounts = ledger.accounts(log, reading, as_of, window)
    unit = log.values[ledger.amount].spec.unit
    figures = accounts.figures
    expect_rows(len(figures))
    period = accounts.period
    like = publishing.like
    cautions = ()
    if like:
        if not isinstance(like.preparer, Ledger):
            raise OptionError("The model for {like} was not made by rfm. Pass one that was.")
        cautions = period.cautions(like.preparer.period or period)
    k = options.segments or (len(like.label_maps[0].numbers) if like and like.label_maps else None)
    with stage("Cutting segments"):
        now = segment_customers(request, figures, ids.names, unit, k, like)

    segments = now.segments
    of_people = None
    theirs = None
    beside = None
    if people:
        dataset = people_dataset(request, people, figures)
        beside = dataset, now.labels[people.rows[figures.customers] >= 0]
        segments, of_people = with_people(segments, beside[1], dataset)
        theirs = dataset.findings("rfm")
    if shown:
        segments = tuple(
            replace(segment, top_customers=top_customers(members, figures, shown, unit))
            for segment, members in zip(segments, members_of(now.labels), strict=True)
        )
    findings = log_findings("rfm", log, theirs, accounts.books.columns)
    draft = Draft(now.dataset, Profiler(now.dataset), replace(findings, notes=(*findings.notes, *accounts.notes)))
    answer = publish(draft.add(now.part, {"segment": now.labels}, segments=segments), publishing, beside).finish()
    with stage("Testing on the past"):
        tested = back_test(accounts, now, answer.findings.segments or (), unit, k)

    revenue = float(figures.amount.sum())
    customers = Customers(
        len(figures),
        spelled(period.since),
        spelled(period.as_of),
        revenue,
        unit,
        f"{counted(len(figures), 'customer')} spent a net {money(revenue, unit)} from {spelled(period.since)} to "
        f"{spelled(period.as_of)}.",
        accounts.counts,
        (*accounts.remarks, *_remarks(accounts, options.segments, len(segments)), *cautions),
        now.glossary,
        tested,
        of_people,
        None if request.no_rows else _cloud(figures, now.labels, request.seed),
    )
    model = answer.model and replace(answer.model, preparer=ledger.fitted(log, accounts))
    return Answer(replace(answer.findings, customers=customers), answer.tables, model)


def _check(request: Request, options: RfmOptions) -> None:
    if options.people is None:
        refuse_column_options(request.reading)
    if request.show and request.no_rows:
        raise OptionError("{show} lists customers, and {no_rows} keeps them out. Drop one of the two options.")


def _remarks(accounts: Accounts, n_asked: int | None, n_found: int) -> list[str]:
    remarks = []
    period = accounts.period
    if period.as_of > period.last:
        remarks.append(Message("The log ends {gap} before {as_of}.", gap=counted(period.as_of - period.last, "day")))
    if n_asked and n_found < n_asked:
        remarks.append(
            f"{counted(n_found, 'segment')}, not {n_asked}: the customers are too few or too alike for more that "
            f"each hold {percent(LEAST_SHARE)} of them."
        )
    return remarks


def _cloud(figures: Figures, labels: Labels, seed: int) -> CustomerCloud:
    some = np.sort(generator(seed).permutation(len(figures))[:MOST_DRAWN])
    recency, frequency = (values[some].astype(float) for values in (figures.recency_days, figures.frequency))
    return CustomerCloud(recency, frequency, figures.amount[some], labels[some])
