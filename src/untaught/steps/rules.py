"""`rules`: what goes with what."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Message
from untaught.core.progress import stage
from untaught.core.wording import listed
from untaught.dataset.options import Answer, Request
from untaught.findings.sampling import Sampling
from untaught.findings.whole import ColumnReading, Findings
from untaught.rules.read.sources import Form, Reading, read_baskets
from untaught.rules.sifting import Thresholds, mine_in_memory, sift
from untaught.steps.rule_graph import item_graph
from untaught.steps.rule_wording import RuleWording
from untaught.stream.baskets import read_many_baskets
from untaught.stream.first_pass import needs_streaming
from untaught.tables.formats.sources import source_name
from untaught.tables.hints import column_named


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

    shown = sifted.rules if everything else sifted.real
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
