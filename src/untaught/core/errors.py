"""The errors that a user can cause. The command line prints them plainly and exits with status 2."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from untaught.core.messages import Message, Speller, worded
from untaught.core.urls import without_passwords


class InputError(ValueError):
    """A mistake in the data or the options. The message names the cause and the way out.

    Examples
    --------
    >>> from untaught import simulate
    >>> simulate.make("moons", n_rows=0)
    Traceback (most recent call last):
    untaught.core.errors.InputError: The number of rows must be a whole number of at least 2; got 0.
    """

    def __str__(self) -> str:
        return without_passwords(super().__str__())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def worded(self, spell: Speller) -> str:
        """The message, with its options as an interface spells them."""
        return without_passwords(str(worded(self.args[0], spell)))


class OptionError(InputError):
    """An error that names options. The arguments are those of `Message`."""

    def __init__(self, template: str, /, **facts: Any) -> None:
        super().__init__(template if isinstance(template, Message) else Message(template, **facts))


class LimitError(InputError):
    """A job past a stated limit, refused before it starts.

    Examples
    --------
    >>> from untaught import simulate
    >>> simulate.make("moons", n_rows=10**13)
    Traceback (most recent call last):
    untaught.core.errors.LimitError: Simulating 10,000,000,000,000 rows needs ...
    """


def require_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return a parameter that must be one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(name + f" must be one of {', '.join(choices)}; got {value!r}.")
    return value


def require_count(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    """Return a parameter that must be a whole number from `least` to `most`, both included."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(name + f" must be a whole number of at least {least}; got {value!r}.")
    if most is not None and int(value) > most:
        raise InputError(name + f" must be from {least} to {most}; got {value!r}.")
    return int(value)


def require_number(name: str, value: object, least: float = 0.0, most: float = float("inf")) -> float:
    """Return a parameter that must be a number from `least` to `most`, both included."""
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        span = f"of at least {least:g}" if most == float("inf") else f"from {least:g} to {most:g}"
        raise InputError(name + f" must be a number {span}; got {value!r}.")
    return float(value)


def require_enough_rows(n_rows: int, name: str, k: int) -> None:
    """Refuse more groups than rows. scikit-learn's estimator checks look for "n_samples=1"."""
    if n_rows < k:
        raise InputError(f"There are too few rows (n_samples={n_rows:,}) for {name}={k:,}. Ask for fewer.")


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest ones that do."""
    by_folded = {other.casefold(): other for other in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.5)
    listed = ", ".join(f'"{by_folded[other]}"' for other in nearest or list(by_folded)[:10])
    more = f" and {len(by_folded) - 10:,} more" if len(by_folded) > 10 else ""
    hint = f"Did you mean {listed}?" if nearest else f"There are {listed}{more}."
    return InputError(f'There is no {kind} "{name}". {hint}')
