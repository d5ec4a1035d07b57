"""A tree's leaves carry every turn on the way to them. Most rules can do with less."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce

import numpy as np

from untaught.core.arrays import Array, Labels, Vector
from untaught.describe.rules.conditions import Choice, Clause, Condition
from untaught.describe.rules.tree import binned
from untaught.tables.table import Column

LONG = 6  # conditions
# times as many as the tree's rule makes, so a perfect rule stays perfect
MORE_ERRORS = 1.1
MORE_IF_LONG = 1.6
MOST_SHARED = 0.01  # of a slice: rows that another rule picks too, and so depend on the order of the rules
MOST_LEVELS = 3

Test = Callable[[Condition], Array]


def tester(columns: Sequence[Column]) -> Test:
    """For a condition on one of these columns, the rows in which it holds."""
    by_name = {column.spec.name: column for column in columns}
    return cache(lambda condition: condition.holds(by_name[condition.spec.name]))


def picked(clauses: Sequence[Clause], holds: Test) -> Array:
    """The rows in which any clause holds."""
    return reduce(np.logical_or, (reduce(np.logical_and, map(holds, clause)) for clause in clauses))


def shortened(
    rules: Mapping[int, list[Clause]], columns: Sequence[Column], labels: Labels, weights: Vector
) -> dict[int, list[Clause]]:
    """Each rule in the fewest conditions that do about as well. A row of `columns` stands for `weights` rows."""
    rules = dict(rules)
    holds = tester(columns)
    singles = list(_by_levels(columns, labels, weights))
    rows = {label: picked(clauses, holds) for label, clauses in rules.items()}
    for label, clauses in rules.items():
        own = weights * (labels == label)
        taken = weights * (sum(rows.values()) > rows[label])
        at_first = _errors(rows[label], own, weights)
        while (length := _length(clauses)) > 1:
            allowed = at_first * (MORE_IF_LONG if length > LONG else MORE_ERRORS)
            fitting = []
            alone: list[list[Clause]] = [[(single,)] for each, single in singles if each == label]
            for option in (*alone, *_shorter(clauses)):
                errors = _errors(theirs := picked(option, holds), own, weights)
                if (errors <= allowed).all() and taken @ theirs <= MOST_SHARED * own.sum():
                    fitting.append((errors[0], _length(option), option, theirs))
            if not fitting:
                break
            *_, clauses, rows[label] = min(fitting, key=lambda each: each[:2])
        rules[label] = clauses
    return rules


def trimmed(clauses: list[Clause], holds: Test) -> list[Clause]:
    """Without the conditions that change no row, so "a or (not a and b)" becomes "a or b"."""
    rows = picked(clauses, holds)
    for at in reversed(range(len(clauses))):
        for condition in clauses[at]:
            rest = tuple(each for each in clauses[at] if each != condition)
            if rest and not (picked([rest], holds) > rows).any():
                clauses = [*clauses[:at], rest, *clauses[at + 1 :]]
    return list(dict.fromkeys(clauses))


def _errors(rows: Array, own: Vector, weights: Vector) -> Vector:
    """All of a rule's errors, and its misses alone: fewer wrong picks do not make up for those in SQL."""
    missed = own @ ~rows
    return np.array([missed + (weights - own) @ rows, missed])


def _length(clauses: Sequence[Clause]) -> int:
    """What all clauses ask is said once."""
    shared = set(clauses[0]).intersection(*clauses)
    return len(shared) + sum(len(clause) - len(shared) for clause in clauses)


def _shorter(clauses: list[Clause]) -> Iterator[list[Clause]]:
    """With one clause fewer, or without one condition."""
    if len(clauses) > 1:
        yield from (clauses[:at] + clauses[at + 1 :] for at in range(len(clauses)))
    for condition in dict.fromkeys(each for clause in clauses for each in clause):
        if all(rest := [tuple(each for each in clause if each != condition) for clause in clauses]):
            yield list(dict.fromkeys(rest))


def _by_levels(columns: Sequence[Column], labels: Labels, weights: Vector) -> Iterator[tuple[int, Choice]]:
    """For each category and label, the few levels in which that label has the majority."""
    for column in columns:
        if column.spec.role == "category":
            levels, bins = binned(column)
            counts = np.zeros((bins.max() + 1, labels.max() + 1))
            np.add.at(counts, (bins, labels), weights)
            for label, leads in enumerate((2 * counts > counts.sum(axis=1, keepdims=True))[: len(levels)].T):
                if 0 < leads.sum() <= MOST_LEVELS:
                    yield label, Choice(column.spec, frozenset(levels[at] for at in np.flatnonzero(leads)))
