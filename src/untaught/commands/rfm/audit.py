"""Before a total is trusted: what the columns that were not named, and the customers' IDs, say of a log's lines."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.commands.rfm.bookkeeping import Bookkeeping, Lines, Mark
from untaught.core.arrays import Array
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Assumption
from untaught.core.wording import counted, percent
from untaught.tables import log_names
from untaught.tables.log_names import bare_words, mentioning, mentions
from untaught.tables.logs.placeholders import placeholders
from untaught.tables.logs.statuses import (
    KIND_NAMES,
    OTHER_TOPICS,
    WORDS,
    Status,
    has_two_sides,
    spellings_of,
    status_of,
    statuses_in,
)
from untaught.tables.orders import EXAMINED_LINES, NEARLY_ALL, is_constant_within

FEWEST_CASES = 5  # fewer orders or customers agree by luck
MOST_RETURNED = 10  # whole numbers up to this are flags or counts of items, and not money
MOST_CODES = 4
DOMINANT_SHARE = 0.1
DOMINANT_TIMES = 5
CODES = (
    "usd eur gbp jpy cny cad aud nzd chf sek nok dkk pln czk huf ron inr brl mxn ars clp cop zar krw sgd hkd twd thb "
    "idr myr php vnd rub uah ils aed sar ngn kes egp $ € £ ¥"
)
CONVERTED = f"{CODES} base home converted reporting settlement"
OF_ANY_AMOUNT = f"{log_names.CURRENCIES} {log_names.ORDERS} {log_names.KEY_ENDINGS} iso payment original local de"
OF_A_REFUND = f"{log_names.AMOUNTS} {CODES} order value"
SIDES = {"debit", "credit"}, {"soll", "haben"}, {"debito", "credito"}, {"debe", "haber"}


def audited(books: Bookkeeping, lines: Lines, notes: list[str]) -> Bookkeeping:
    """`books`, with what this log shows beyond them. What the user or an earlier log settled stays."""
    if not books.is_literal:
        settled = {(mark.column, mark.cell) for mark in books.marks}
        refunded = books.refunded or _refund_column(lines)
        guessed = (*_status_marks(books, lines, bool(refunded), notes), *_guests(lines, books, notes))
        marks = (*books.marks, *(mark for mark in guessed if (mark.column, mark.cell) not in settled))
        books = replace(books, marks=marks, refunded=refunded, order=books.order or _repeated_total(lines))
    return _with_currency(books, lines) if books.currencies or not books.is_literal else books


def _status_marks(books: Bookkeeping, lines: Lines, has_refunds: bool, notes: list[str]) -> Iterator[Mark]:
    settled = {(mark.column, mark.cell) for mark in books.marks}
    is_unsigned = not has_refunds and not lines.is_return.any()
    for name in lines.unused:
        cells = lines.cells[name]
        statuses = statuses_in(cells)
        if is_unsigned and not any(statuses.values()) and all(name != column for column, _ in settled):
            _refuse_unknown_direction(lines, name)
        for cell, status in statuses.items():
            if status in ("", "sale") or (name, cell) in settled or (status == "partial" and has_refunds):
                continue
            is_marked = lines.marked(name, cell)
            is_signed = np.count_nonzero(lines.amounts[is_marked] <= 0) >= NEARLY_ALL * is_marked.sum()
            if is_signed and (lines.amounts[is_marked] < 0).any():
                continue
            if status == "void" and "sale" not in statuses.values() and _describes_customers(lines, is_marked):
                continue
            if status in ("open", "partial") or is_marked.all():
                template = (
                    'Counted {n} with "{cell}" in "{name}" as sales, in full. {skip:{name}={cell}} leaves them out.'
                )
                notes.append(Assumption(template, n=counted(int(is_marked.sum()), "line"), cell=cell, name=name))
            else:
                yield Mark(name, cell, "refund" if _is_own_line(lines, name, status, is_marked) else "skip")


def _refuse_unknown_direction(lines: Lines, name: str) -> None:
    """Debit or credit may each be the sale. So may the codes of a type, if one's lines only repeat the others'."""
    cells = lines.cells[name]
    if has_two_sides(cells):
        cell = min(spellings_of(cells).drop_nulls())
    elif not mentions(name, KIND_NAMES) or mentions(name, OTHER_TOPICS) or not (cell := _repeating_code(lines, name)):
        return
    raise OptionError(
        'Column "{name}" seems to say which way the money went, and all amounts are positive. Say which lines are '
        "refunds, as in {refund:{name}={cell}}, or leave them out with {skip}. If all are sales, pass {literal}.",
        name=name,
        cell=cell,
    )


def _repeating_code(lines: Lines, name: str) -> str | None:
    codes = lines.cells[name].head(EXAMINED_LINES)
    if codes.dtype.is_nested() or not 2 <= codes.n_unique() <= MOST_CODES:
        return None
    codes = spellings_of(codes)
    payments = lines.frame(None).head(EXAMINED_LINES).select("customer", "amount")
    for code in codes.drop_nulls().unique().sort():
        own = payments.filter(codes.eq_missing(code))
        others = payments.filter(codes.ne_missing(code))
        if FEWEST_CASES <= own.height < others.height and _twin_share(own, others) >= NEARLY_ALL:
            return code
    return None


def _twin_share(own: pl.DataFrame, others: pl.DataFrame) -> float:
    """The share of lines that repeat one of `others`. It is 0 where those often repeat, as subscriptions do."""
    if others.is_duplicated().sum() > others.height / 4:
        return 0.0
    return own.join(others, on=own.columns, how="semi").height / own.height


def _describes_customers(lines: Lines, is_marked: Array) -> bool:
    """Whether a status is on all the lines of those who have it, as that of a cancelled membership is."""
    frame = lines.frame(None).with_columns(is_marked=is_marked).head(10 * EXAMINED_LINES)
    each = frame.group_by("customer").agg(share=pl.mean("is_marked"), n_times=pl.n_unique("time"))
    shares = each.filter(pl.col("share") > 0, pl.col("n_times") > 1)["share"]
    return len(shares) >= FEWEST_CASES and bool((shares == 1).all()) and not is_marked.all()


def _is_own_line(lines: Lines, name: str, status: Status, is_marked: Array) -> bool:
    """Whether the marked lines pay back sales that have lines of their own, rather than being those sales."""
    if status == "void":
        return False
    if status == "refund" and not mentions(name, "status"):
        return True
    frame = lines.frame(lines.order).drop("time").with_columns(pl.col("amount").abs())
    sales = frame.filter(~is_marked)
    has_twins = _twin_share(frame.filter(is_marked), sales.unique() if lines.order else sales) > 0.5
    return has_twins or (status == "refund" and "sale" in set(lines.filled(name).unique()))


def _refund_column(lines: Lines) -> str | None:
    """A column such as "Refunded Amount", or Credit beside Debit."""
    amount = set(bare_words(lines.log.spelled[lines.amount]))
    if "net" in amount or status_of(" ".join(amount)) in ("refund", "undone"):
        return None
    for name in sorted(lines.unused, key=lambda name: -len(amount.intersection(bare_words(name)))):
        words = set(bare_words(name)) - set(OF_A_REFUND.split()) - amount
        is_other_side = len(words) == 1 and any(words < pair <= words | amount for pair in SIDES)
        is_refund = len(words) == 1 and mentions(name, f"{WORDS['refund']} {WORDS['undone']}")
        if is_other_side or is_refund:
            try:
                values = lines.numbers(name)
            except InputError:  # a flag or a remark
                continue
            is_count = values.max() <= MOST_RETURNED and (values % 1 == 0).all()
            if values.any() and (mentions(name, OF_A_REFUND) or not is_count):
                return name
    return None


def _repeated_total(lines: Lines) -> str | None:
    """The column within which the amount repeats, though it differs from order to order."""
    name = lines.log.spelled[lines.amount]
    is_total = mentions(name, f"{log_names.TOTALS} {log_names.ORDERS}")
    is_of_a_line = mentions(name, "line lineitem item unit" if is_total else f"line item {log_names.PRICES}")
    if is_of_a_line or len(lines.log.values) > 2 or not lines.unused or not (is_total or lines.order):
        return None
    is_new = lines.cells.head(EXAMINED_LINES).hash_rows().is_first_distinct()  # a line entered twice shows nothing
    frame = lines.frame(lines.order).head(EXAMINED_LINES).filter(is_new).drop_nulls()
    keys = ["customer", "order", "time"]
    if lines.order:
        frame = frame.with_columns(pl.col("time").dt.date())
    several = frame.filter(pl.len().over(keys) > 1).unique(keys)
    is_varied = several.height >= FEWEST_CASES and several["amount"].n_unique() > 2
    if is_varied and is_constant_within(frame, keys, "amount"):
        return lines.order or lines.log.spelled[lines.date]
    return None


def _guests(lines: Lines, books: Bookkeeping, notes: list[str]) -> Iterator[Mark]:
    """Placeholders are left out. Any other ID with an implausible share of the lines is pointed out."""
    name = lines.log.spelled[lines.customer]
    ids = lines.log.ids[lines.customer]
    counts = np.bincount(ids.codes + 1, minlength=len(ids.names) + 1)[1:]
    for place in placeholders(ids.names, counts):
        counts[place] = 0
        yield Mark(name, ids.names[place].lower(), "skip")
    if len(counts) > 1 / DOMINANT_SHARE and all(mark.column != name for mark in books.marks):
        second, first = np.partition(counts, -2)[-2:]
        if first > max(DOMINANT_SHARE * counts.sum(), DOMINANT_TIMES * second):
            template = (
                "The customer of row {row:,} has {share} of the lines, and is taken for one buyer. If guests or "
                "walk-in buyers share that ID, pass {skip:{name}=ID}."
            )
            row = int(np.argmax(ids.codes == counts.argmax())) + 1
            notes.append(Assumption(template, row=row, share=percent(first / counts.sum()), name=name))


def _with_currency(books: Bookkeeping, lines: Lines) -> Bookkeeping:
    """With the column of the amounts' currency. Where one currency has no rate, the others are given in it."""
    name = books.currency or _currency_column(lines, is_asked=bool(books.currencies))
    if name is None or books.currency:
        return books
    is_kept = np.ones(len(lines.amounts), bool)
    for mark in books.marks:
        if mark.effect == "skip":
            is_kept &= ~lines.marked(mark.column, mark.cell)
    present = lines.filled(name).filter(is_kept).drop_nulls().value_counts().rows()
    lacking = [code for code, _ in sorted(present, key=lambda row: (-row[1], row[0])) if code not in books.currencies]
    main = tuple(lacking[:1]) if 1.0 not in books.rates else ()
    return replace(books, currency=name, currencies=books.currencies + main, rates=books.rates + (1.0,) * len(main))


def _currency_column(lines: Lines, is_asked: bool) -> str | None:
    """The column whose name fits the amount's best, as "Converted Currency" does "Converted Amount"."""
    amount = lines.log.spelled[lines.amount]
    coded = [own.name for own in lines.cells.head(EXAMINED_LINES) if own.dtype == pl.String and _holds_codes(own)]
    names = [name for name in (*mentioning(lines.unused, log_names.CURRENCIES), *coded) if name in lines.unused]
    names = [name for name in names if not mentions(name, "rate")]
    qualifiers = {name: set(bare_words(name)) - set(OF_ANY_AMOUNT.split()) for name in names}
    if own := [name for name in names if qualifiers[name] and qualifiers[name] <= set(bare_words(amount))]:
        return own[0]
    if not is_asked and (mentions(amount, CONVERTED) or re.search("[$€£¥]", amount)):
        return None
    return min(names, key=lambda name: len(qualifiers[name]), default=None)


def _holds_codes(cells: pl.Series) -> bool:
    return bool(cells.count()) and all(
        spellings_of(own).drop_nulls().is_in(CODES.split()).all() for own in (cells.head(9), cells)
    )
