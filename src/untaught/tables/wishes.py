"""What a user says that a column is: a role and, after a colon, its order, its period or its delimiter."""

import math
from dataclasses import dataclass
from typing import Any, get_args

from untaught.core.errors import InputError, require_choice
from untaught.tables.table import Role

ROLES = tuple(role for role in get_args(Role) if role != "image")  # pictures come from folders alone
USED = "used"  # asked for by name, in whatever role fits
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
FEWEST_ON_CIRCLE = 3


@dataclass(frozen=True)
class Wish:
    """`role` is empty where the user said nothing.

    >>> Wish.of("size", "ordered:S,M,L").order, Wish.of("hour", "cyclic:24").period
    (('S', 'M', 'L'), 24.0)
    """

    role: str = ""
    order: tuple[str, ...] = ()
    period: float = 0.0
    delimiter: str = ""

    @property
    def allows_numbers(self) -> bool:
        """Whether cells that look like numbers may be read as such."""
        return self.role in ("", USED, "cyclic") and not self.order

    @classmethod
    def of(cls, name: str, given: Any) -> "Wish":
        """From what `roles` holds for the column `name`."""
        role, colon, detail = given.partition(":") if isinstance(given, str) else (given, "", "")
        require_choice(f'The role of "{name}"', role, ROLES)
        if not colon:
            return cls(role)
        if role == "set" and detail:
            return cls(role, delimiter=DELIMITER_NAMES.get(detail, detail))
        between = next((mark for mark in "|,<" if mark in detail), "")
        order = tuple(label.strip() for label in detail.split(between)) if between else ()
        is_order = all(order) and len(set(map(str.casefold, order))) == len(order)
        if role == "ordered" and order and is_order:
            return cls(role, order)
        if role == "cyclic" and len(order) >= FEWEST_ON_CIRCLE and is_order:
            return cls(role, order, float(len(order)))
        if role == "cyclic" and 0 < (period := _number(detail)) < math.inf:
            return cls(role, period=period)
        takes = {
            "ordered": "its labels from low to high, each once, as in ordered:low,medium,high",
            "cyclic": "a period above 0, as in cyclic:24, or its labels in turn, as in cyclic:early,late,night",
            "set": "what stands between the labels, as in set:/",
        }
        raise InputError(
            f'The role of "{name}" is {given!r}, but after its colon {role} takes {takes.get(role, "nothing")}.'
        )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
