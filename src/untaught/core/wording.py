"""Numbers and lists as a sentence holds them."""

import math
import re
from collections.abc import Sequence


def counted(n: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(share: float) -> str:
    """A share that never rounds to none or to all unless it is.

    >>> [percent(share) for share in (0, 0.0004, 0.004, 0.42, 0.998, 1)]
    ['0%', '<0.1%', '0.4%', '42%', '>99%', '100%']
    """
    if 0 < share < 0.01:
        return "<0.1%" if share < 0.001 else f"{share:.1%}"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def number(value: float, spread: float | None = None) -> str:
    """`value` to about a tenth of `spread`, or else to three digits.

    >>> number(48213.7), number(0.012345), number(57.84, spread=24.5), number(2008.034, spread=0.8)
    ('48,214', '0.0123', '58', '2008.03')
    """
    scale = abs(spread or value / 10)
    if not 1e-6 < scale < 1e15:
        return f"{value:.4g}"
    decimals = decimals_for(scale)
    is_year = 1800 <= value <= 2200 and spread is not None and spread < 60
    text = f"{value:z{'' if is_year else ','}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def decimals_for(spread: float) -> int:
    """The decimal places that show about a tenth of `spread`."""
    return max(1 - math.floor(math.log10(spread)), 0) if spread else 0


def with_unit(text: str, unit: str) -> str:
    """
    >>> with_unit("5", "kg"), with_unit("5", "%"), with_unit("-5", "$")
    ('5 kg', '5%', '-$5')
    """
    if unit in ("$", "£", "€", "¥"):
        return f"-{unit}{text[1:]}" if text.startswith("-") else unit + text
    return text + unit if unit in ("", "%") else f"{text} {unit}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """
    >>> listed(["a"]), listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a', 'a, b and c', 'a, b and 2 more')
    """
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def clipped(text: str, most: int = 60) -> str:
    """One line of at most `most` characters."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def encodable(text: str) -> str:
    """`text` with U+FFFD for each byte of a file's name that is not UTF-8, so that it can be written anywhere."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text)


def printable(text: str) -> str:
    """`text` without the control characters, line ends aside, with which a cell could command a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "?", encodable(text))
