"""The guesses about meaning that the cells cannot prove, each said once for all the columns that it is about."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from untaught.core.messages import Assumption
from untaught.core.wording import clipped, listed
from untaught.tables.roles.scaled import shown_steps
from untaught.tables.table import Column
from untaught.tables.wishes import USED, Wish

UNLIKE_SPREADS = 10  # times, between the widest coordinate of a vector and the median one
SPREAD_ROWS = 1000


def assumptions(columns: Sequence[Column], wishes: Mapping[str, Wish]) -> tuple[Assumption, ...]:
    """None is about a role that the user gave, unless its period had to be guessed."""
    alike: dict[str, list[tuple[str, dict[str, object]]]] = {}
    for column in columns:
        for template, facts in _guesses(column, wishes.get(column.spec.name, Wish())):
            alike.setdefault(template, []).append((column.spec.name, facts))
    return tuple(
        Assumption(template, columns=_named([name for name, _ in own]), name=own[0][0], **own[0][1])
        for template, own in alike.items()
    )


def _named(names: Collection[str]) -> str:
    return listed([f'"{clipped(name)}"' for name in names])


def _guesses(column: Column, wish: Wish) -> Iterator[tuple[str, dict[str, object]]]:
    spec = column.spec
    is_guessed = wish.role in ("", USED)
    if spec.no_answer_codes and not spec.period:
        codes = listed([f"{code:g}" for code in spec.no_answer_codes[:2]])
        yield (
            f'In {{columns}}, codes such as {codes} were read as "no answer". '
            f"To keep them, pass {{roles:{{name}}=number}}.",
            {},
        )
    if spec.role == "ordered" and is_guessed:
        yield (
            "The labels of {columns} were read as even steps of a scale{steps}. If they have no order, pass "
            "{roles:{name}=category}; for another, {roles:{name}=ordered:LOW,MIDDLE,HIGH}.",
            {"steps": shown_steps(spec)},
        )
    if spec.role == "cyclic" and not spec.places and not wish.period and (is_guessed or not spec.is_clock):
        what = "times of day, so 23:59 is next to 00:00" if spec.is_clock else f"coming round after {spec.period:g}"
        other = "" if spec.is_clock else "; for another period, {roles:{name}=cyclic:PERIOD}"
        yield (
            f"The cells of {{columns}} were read as {what}. If they are amounts, "
            f"pass {{roles:{{name}}=number}}{other}.",
            {},
        )
    if spec.role == "set" and is_guessed and spec.delimiter == ",":
        yield (
            "The cells of {columns} were split into labels at their commas. To keep them whole, pass "
            "{roles:{name}=category} or {roles:{name}=text}.",
            {},
        )
    if spec.role == "vector" and len(top := column.values.drop_nulls().head(SPREAD_ROWS).to_numpy()):
        top = np.nan_to_num(top)
        if is_guessed and (top == np.floor(top)).all() and np.diff(np.sort(top)).all():
            yield (
                "The lists in {columns} were read as vectors. If their numbers are codes, pass {roles:{name}=set}.",
                {},
            )
        if (spreads := np.ptp(top, axis=0)).max() > UNLIKE_SPREADS * np.quantile(spreads, 0.5, method="lower") > 0:
            yield (
                "The numbers in {columns} were taken to be in one unit, so the widest count the most. If they are "
                "separate measurements, give each a column of its own.",
                {},
            )
