"""`rfm`, step by step."""

from dataclasses import replace
from typing import cast

from untaught.commands.function import command, filled, request_for
from untaught.commands.log_columns import refuse_column_options
from untaught.commands.options.by_command import RfmOptions
from untaught.commands.publish_options import publish_options
from untaught.commands.rfm.bookkeeping import Bookkeeping
from untaught.commands.rfm.editor import Clientele
from untaught.commands.rfm.ledger import Accounts, Ledger
from untaught.commands.rfm.period import as_of_day, window_days
from untaught.commands.rfm.segments import figure_weights, segment_customers
from untaught.commands.rfm.slicing import LEAST_SHARE, CustomerPart
from untaught.core.errors import OptionError
from untaught.core.messages import Message
from untaught.core.progress import stage
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import counted, percent
from untaught.dataset.options import Answer, Request
from untaught.model.recipe import Recipe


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
    as_of = as_of_day(options.as_of, reading.dates or log.values[ledger.date].spec.date_order or None)
    accounts = ledger.accounts(log, reading, as_of, window)
    figures = accounts.figures
    expect_rows(len(figures))
    period = accounts.period
    like = publishing.like
    cautions = ()
    if like:
        if not isinstance(like.preparer, Ledger):
            raise OptionError("The model for {like} was not made by rfm. Pass one that was.")
        cautions = period.cautions(like.preparer.period or period)
    k = options.segments
    if like and k in (None, len(like.label_maps[0].numbers)):  # any edits are made again afterwards
        with like.blaming_the_file():
            k = len(cast(CustomerPart, like.parts[0]).centroids.centres)
    recipe = filled(Recipe, options, command="rfm", segments=k)
    clientele = Clientele.of(request, recipe, ledger.fitted(log, accounts), log, accounts, options.people)
    with stage("Cutting segments"):
        now = segment_customers(request, figures, accounts.sales.names, clientele.unit, k, like)
    remarks = (*accounts.remarks, *_remarks(accounts, options.segments and k, len(now.segments)), *cautions)
    return replace(clientele, accounts=replace(accounts, remarks=remarks)).editor(now, publishing).answer()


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
