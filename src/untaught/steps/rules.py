"""`rules`: what goes with what, and the few strongest rules of a table for `explore`."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Message
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.wording import counted, listed
from untaught.dataset.options import Answer, Request
from untaught.findings.sampling import Sampling
from untaught.findings.whole import ColumnReading, Findings
from untaught.rules.baskets import Baskets
from untaught.rules.read.from_table import from_columns
from untaught.rules.read.sources import Form, Reading, read_baskets
from untaught.rules.sifting import Sifted, Thresholds, mine_in_memory, sift
from untaught.rules.verdict import Judged, RuleStatus
from untaught.steps.draft import Draft
from untaught.steps.rule_graph import item_graph
from untaught.steps.rule_wording import RuleWording
from untaught.stream.baskets import read_many_baskets
from untaught.stream.first_pass import needs_streaming
from untaught.tables.formats.sources import source_name
from untaught.tables.hints import column_named
from untaught.tables.plain import plain_columns

SURPRISING_LIFT = 1.25  # how many times as often as in all rows, for `explore` to show a rule
SAME_ROWS = 0.99  # two sides that share this much of their rows say the same thing

# `explore` bounds its search: the work grows with the rows times the square of the columns.
N_STRONGEST = 5
MOST_CANDIDATES = 2_000
MOST_ROWS = 50_000
MOST_COLUMNS = 500
MOST_CELLS = 1_200_000
MOST_PAIRS_OF_CELLS = 120_000_000
MOST_ITEMSETS = 60_000


def find_rules(
    request: Request,
    asked: Thresholds,
    *,
    basket: str | Sequence[str] | None,
    item: str | None,
    form: Form,
    about: Any,
    everything: bool,
) -> Answer:
    """Read the baskets, find their rules, and keep those worth reading, or `everything`."""
    unweighted = tuple(name for name, weight in request.weights.items() if weight == 0)
    options = replace(request.reading, ignore=(*request.reading.ignore, *unweighted))
    many = None
    if needs_streaming(request.source, options, request.scheduler):
        many = read_many_baskets(
            request.source, options, basket=basket, item=item, form=form, seed=request.seed, scheduler=request.scheduler
        )
        reading = many.reading
    else:
        with stage("Reading"):
            reading = read_baskets(request.source, basket=basket, item=item, form=form, options=options)
    _require_company(reading)
    _require_columns(request.weights.keys() - unweighted, reading)
    baskets = many.totals if many else reading.baskets
    is_table = reading.form == "table"
    code = None if about is None else baskets.code(about)
    sifted = sift(
        baskets,
        asked,
        by_size=not is_table,
        about=code,
        mine=many.mine if many else mine_in_memory,
        owners=reading.owners,
    )

    shown = sifted.rules if everything else _real(sifted)
    wording = RuleWording(baskets, sifted, is_table, code, joins_twins=not everything)
    found = wording.rule_set(shown, asked)
    found = replace(found, graph=item_graph(found.best, wording.counts_by_name()))
    columns = {spec.name: ColumnReading(spec.role, spec.note, spec.role != "ignored") for spec in reading.specs}
    notes = reading.notes
    if len(request.weights) > len(unweighted):
        notes += ("Rules are counts, so weights other than 0 change nothing.",)
    findings = Findings("rules", source_name(request.source), reading.n_rows, columns, notes, rules=found)
    if many and not many.first_pass.is_all:
        findings = replace(findings, sampling=_sampling(reading, len(many.first_pass.rows)))
    return Answer(findings, {"rules": wording.frame(shown)})


def _sampling(reading: Reading, n_sampled: int) -> Sampling:
    sampled = ("the columns' roles", "the cuts of numbers into thirds") if reading.form == "table" else ()
    sentence = f"The file was read in pieces, and every count is exact over all {reading.n_rows:,} rows."
    if sampled:
        sentence += f" A random sample of {n_sampled:,} gave {listed(sampled)}."
    return Sampling(n_sampled, ("every count", "the tests against chance"), sampled, sentence)


def _require_columns(weighted: Collection[str], reading: Reading) -> None:
    """Weights change nothing here, but a name that is no column is a mistake all the same."""
    columns = [spec.name for spec in reading.specs]
    if reading.form == "matrix":
        columns += map(str, reading.baskets.labels)
    for name in sorted(weighted):
        if not columns:
            raise OptionError("These baskets have no columns to weigh. Leave out {weights}.")
        column_named(name, columns)


def _require_company(reading: Reading) -> None:
    if not len(reading.baskets.items):
        raise InputError("There are no items, and so no baskets to find rules in.")
    if reading.baskets.sizes.max() < 2:
        way_out = {
            "lines": Message("If something other than a comma separates the items, pass {separator}."),
            "long": Message("Check that {basket} names the column that the rows of one basket share."),
        }.get(reading.form, "Rules need at least two columns.")
        raise InputError("No basket holds more than one item, so nothing goes with anything. " + way_out)


def _real(sifted: Sifted) -> Judged:
    return sifted.rules.take(sifted.rules.verdicts == RuleStatus.REAL)


def add_rules(draft: Draft) -> Draft:
    """The strongest rules of the table that would surprise, each on columns of its own."""
    table = draft.dataset.table
    random = generator(draft.dataset.request.seed)
    used = {coder.source for coder in draft.dataset.coders}
    columns = plain_columns((column for column in table.columns if column.spec.name in used), MOST_COLUMNS // 2)
    if len(columns) < 2:
        return draft
    sampled = []
    if len(columns) > MOST_COLUMNS:
        columns = [columns[at] for at in np.sort(random.choice(len(columns), MOST_COLUMNS, replace=False))]
        sampled.append(counted(MOST_COLUMNS, "column"))
    n_rows = min(MOST_ROWS, MOST_CELLS // len(columns), MOST_PAIRS_OF_CELLS // math.comb(len(columns), 2))
    rows = None
    if table.n_rows > n_rows:
        rows = np.sort(random.choice(table.n_rows, n_rows, replace=False))
        sampled.append(counted(n_rows, "row"))
    with stage("Finding rules"):
        baskets, column_of = from_columns(columns, rows)
        sifted = sift(baskets, Thresholds(), by_size=False, budget=MOST_ITEMSETS)
    is_amount = np.array([each.spec.role != "category" and each.values.drop_nulls().n_unique() > 2 for each in columns])
    surprising = _surprising(_real(sifted), baskets, is_amount[column_of])
    strongest = _varied(surprising.take(slice(MOST_CANDIDATES)), baskets, column_of)
    found = RuleWording(baskets, sifted, True, None, joins_twins=True).rule_set(strongest, Thresholds())
    if sampled:
        found = replace(found, search=f"{found.search} Counts are from a random {' and '.join(sampled)}.")
    return draft.add(rules=found)


def _surprising(rules: Judged, baskets: Baskets, is_amount: Array) -> Judged:
    """Without the rules that most rows would meet anyway, and those in which one amount follows another."""
    lifts = rules.counts / rules.antecedent_counts * len(baskets) / baskets.counts[rules.consequents]
    follows_amount = is_amount[rules.consequents] & np.append(is_amount, False)[rules.antecedents].any(axis=1)
    return rules.take((lifts >= SURPRISING_LIFT) & ~follows_amount)


def _varied(rules: Judged, baskets: Baskets, column_of: Indices) -> Judged:
    """The best rules, on different columns as far as there are such. One that only restates a column comes last."""
    restates = rules.counts >= SAME_ROWS * np.maximum(rules.antecedent_counts, baskets.counts[rules.consequents])
    items = [set(codes) - {-1} for codes in np.column_stack((rules.antecedents, rules.consequents)).tolist()]
    columns = [{column_of[code] for code in codes} for codes in items]
    chosen: list[int] = []
    for candidates, most_shared in ((~restates, 0), (~restates, 1), (restates, 1)):
        for rule in np.flatnonzero(candidates).tolist():
            if len(chosen) < N_STRONGEST and all(
                items[rule].isdisjoint(items[other]) and len(columns[rule] & columns[other]) <= most_shared
                for other in chosen
            ):
                chosen.append(rule)
    return rules.take(np.array(sorted(chosen, key=lambda rule: (restates[rule], rule)), np.int64))
