"""Rules for the finest slices, found on a sample and scored on every row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels
from untaught.core.errors import OptionError
from untaught.core.seeds import generator
from untaught.core.wording import counted, percent
from untaught.dataset.dataset import Dataset
from untaught.describe.rules.conditions import Clause, Condition, in_words
from untaught.describe.rules.shortening import Test, picked, shortened, tester, trimmed
from untaught.describe.rules.tree import find_clauses
from untaught.findings.groups import SliceRule
from untaught.findings.model_use import SliceRules
from untaught.metrics.clusters import sample_of_each
from untaught.model.label_map import finest
from untaught.steps.draft import Draft
from untaught.tables.plain import plain_columns
from untaught.tables.table import Column, Table

MOST_ROWS = 4000
MOST_COLUMNS = 20
MOST_LABELS = 30  # of a set
MOST_RULES = 24  # or, for SQL, one for each slice up to MOST_SQL_RULES
MOST_SQL_RULES = 100
SIZE_POWER = 0.7  # below 1, so that a small slice is worth a leaf
ROUGH = 0.8
_NO_RULE = -2


def add_slice_rules(draft: Draft, *, sql: bool | str) -> Draft:
    """A rule for each segment or, where there are none, each group. Texts, pictures and vectors have no part.

    `sql` may name a dialect.
    """
    dataset = replace(draft.dataset, table=draft.dataset.as_read)  # a rule is tried on the cells, and not on shares
    label_map = finest(draft.label_maps)
    labels = draft.placed[label_map.noun]
    noun = label_map.noun
    usable = [at for at, coder in enumerate(dataset.coders) if plain_columns([dataset.table.column(coder.source)], 1)]
    if dataset.per_row and not sql:  # limits on single cells say little of shares and shapes
        usable = [at for at in usable if dataset.coders[at].source not in dataset.per_row.columns]
    n_ruled = min(len(label_map.numbers), MOST_SQL_RULES if sql else MOST_RULES)
    rules, table = _find_rules(dataset, usable, labels, n_ruled) if usable and np.ptp(labels) else ({}, dataset.table)
    if not rules:
        if sql:
            why = f"there is only one {noun}" if not np.ptp(labels) else "no number, date or category tells them apart"
            raise OptionError("There are no rules for {sql} to write, as {why}. Leave it out.", why=why)
        return draft
    holds = tester(table.columns)
    rules = {label: trimmed(clauses, holds) for label, clauses in rules.items()}
    given = _follow(rules, holds, len(labels))
    right = np.bincount(given[(given == labels) & (given >= 0)], minlength=n_ruled)
    n_given = np.bincount(given[given >= 0], minlength=n_ruled)
    slices = list(getattr(draft.findings, f"{noun}s"))
    for label in rules.keys() - {NOISE}:
        precision = right[label] / max(n_given[label], 1)
        recall = right[label] / label_map.sizes[label]
        slices[label] = replace(slices[label], rule=SliceRule(in_words(rules[label]), float(precision), float(recall)))

    accuracy = float(np.mean(given == labels))
    said = [f"The rules give {percent(accuracy)} of these rows their own {noun}."]
    if n_without := sum(each.rule is None for each in slices):
        said.append(f"No short rule was found for {counted(n_without, noun)}.")
    if accuracy < ROUGH:
        said.append("They are a rough guide only: untaught apply places rows exactly.")
    text = None
    if sql:
        from untaught.describe.rules.sql import case_expression

        numbered = {int(label_map.numbered(np.array(label))): clauses for label, clauses in rules.items()}
        remarks = [said[0]]
        if accuracy < 1:
            remarks.append(f"The other {percent(1 - accuracy)} get another {noun} than untaught apply gives, or none.")
        text, cautions = case_expression(numbered, table, remarks, sql if isinstance(sql, str) else None)
        said += cautions
    found: dict[str, Any] = {f"{noun}s": tuple(slices)}
    return draft.add(slice_rules=SliceRules(noun, accuracy, " ".join(said), text), **found)


def _find_rules(
    dataset: Dataset, usable: Sequence[int], labels: Labels, n_ruled: int
) -> tuple[dict[int, list[Clause]], Table]:
    """By label, in the order in which they are tried; and the plain columns that they speak of."""
    labels = np.minimum(labels, n_ruled)  # the smallest slices are one, which gets no rule
    some = sample_of_each(labels, MOST_ROWS, generator(dataset.request.seed))
    found, codes, n_drawn = np.unique(labels[some], return_inverse=True, return_counts=True)
    sizes = np.bincount(labels + 1)[found + 1]
    codes = codes.astype(np.int32)
    columns = [dataset.table.column(dataset.coders[at].source) for at in _telling(dataset, usable, some, codes)]
    table = replace(dataset.table, columns=tuple(plain_columns(columns, MOST_LABELS)))
    sample = [Column(column.spec, column.values.gather(some)) for column in table.columns]
    clauses = shortened(
        find_clauses(sample, codes, sizes**SIZE_POWER / n_drawn), sample, codes, (sizes / n_drawn)[codes]
    )

    def shortest(each: Condition) -> Condition:
        return each.shortest(table.column(each.spec.name))

    return {
        int(found[code]): [tuple(map(shortest, clause)) for clause in clauses[code]]
        for code in sorted(clauses)
        if found[code] < n_ruled
    }, table


def _telling(dataset: Dataset, usable: Sequence[int], some: Indices, codes: Indices) -> list[int]:
    """Of many columns, those in which some slice lies farthest from the average."""
    if len(usable) <= MOST_COLUMNS:
        return list(usable)
    means = np.array([dataset.rows[some[codes == code][:200]].mean(axis=0) for code in range(codes.max() + 1)])
    distances = dataset.by_column((means - dataset.centre) ** 2)[:, usable]
    ranked = np.argsort(-distances, axis=1, kind="stable")
    in_turn = list(dict.fromkeys(ranked.T.ravel().tolist()))  # each slice's best column, then each one's second
    return sorted(usable[at] for at in in_turn[:MOST_COLUMNS])


def _follow(rules: Mapping[int, Sequence[Clause]], holds: Test, n_rows: int) -> Labels:
    """Each row's label by the first rule that holds, as a CASE expression goes."""
    given = np.full(n_rows, _NO_RULE, np.int32)
    for label, clauses in reversed(list(rules.items())):
        given[picked(clauses, holds)] = label
    return given
