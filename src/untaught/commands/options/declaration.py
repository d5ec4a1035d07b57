"""How an option is declared: as a field `name: Annotated[type, Option] = default` of a command's options class."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from decimal import Decimal
from functools import cache, partial
from inspect import Parameter, get_annotations
from pathlib import Path
from typing import Any, Literal, get_args

from untaught.core.errors import OptionError, require_choice, require_count, require_number
from untaught.core.messages import option


@dataclass(frozen=True)
class Option:
    """What an option is, beside its name, its type and its default.

    Attributes
    ----------
    help : str
        The template of a `Message`, so it may name other options.
    form : str
        How a value is typed, such as "COL".
    parse : callable
        From typed text to a value. It raises `ValueError` if the text has another form.
    check : callable
        From the option's name and a value to the value that the command uses. It raises `InputError`.
    shape : {"one", "list", "pairs", "switch"}
        A list or a mapping is typed an entry at a time, and a switch has no value.
    is_private : bool
        It is left out of the command that a report shows.
    is_input : bool
        It names a file that saving the result must leave alone.
    """

    help: str
    form: str = ""
    parse: Callable[[str], Any] = str
    check: Callable[[str, Any], Any] = lambda _, value: value
    shape: Literal["one", "list", "pairs", "switch"] = "one"
    is_private: bool = False
    is_input: bool = False


@dataclass(frozen=True)
class Options:
    """The base of the options classes. Values are checked as one is made, and None stands for the default."""

    def __post_init__(self) -> None:
        for parameter, declaration in declared(type(self)):
            value = getattr(self, parameter.name)
            if value is None and parameter.default is not Parameter.empty:
                value = parameter.default
            else:
                value = declaration.check(option(parameter.name), value)
            object.__setattr__(self, parameter.name, value)


@cache
def declared(options: type[Options]) -> tuple[tuple[Parameter, Option], ...]:
    """A class's options: the positional ones, then its own, then those that it shares."""
    order = [name for base in options.__mro__ for name in get_annotations(base)]
    found = []
    for field in sorted(fields(options), key=lambda field: (field.kw_only, order.index(field.name))):
        annotation, declaration = get_args(field.type)
        kind = Parameter.KEYWORD_ONLY if field.kw_only else Parameter.POSITIONAL_OR_KEYWORD
        default = Parameter.empty if field.default is MISSING else field.default
        found.append((Parameter(field.name, kind, default=default, annotation=annotation), declaration))
    return tuple(found)


def switch(help: str) -> Option:
    """On or off."""
    return Option(help, shape="switch")


def count(help: str, least: int = 1, most: int | None = None) -> Option:
    """A whole number."""
    return Option(help, "N", int, partial(require_count, least=least, most=most))


def number(help: str, form: str, least: float, most: float) -> Option:
    """A number in a range."""
    return Option(help, form, float, partial(require_number, least=least, most=most))


def choice(help: str, *choices: str) -> Option:
    """One of some words."""
    return Option(help, "|".join(choices), check=partial(require_choice, choices=choices))


def path(help: str, form: str = "FILE") -> Option:
    """A file or a folder, or in Python what it would hold."""
    return Option(help, form, Path, is_input=True)


def column(help: str) -> Option:
    """A column's name. A table's names are text, though pandas numbers the columns that have none."""
    return Option(help, "COL", check=lambda _, name: str(name))


def columns(help: str) -> Option:
    """One column's name, or several."""
    return Option(help, "COL", check=_names, shape="list")


def rows(help: str) -> Option:
    """One row's number, counted from 1 as in a report, or several."""
    return Option(help, "ROW", int, _row_numbers, "list")


def cells(help: str) -> Option:
    """A column and one of its cells, or several such."""
    return Option(help, "COL=CELL", check=_names, shape="list")


def by_column(help: str, form: str, convert: Callable[[str], Any]) -> Option:
    """A value for each of some columns. A column's name may hold an equals sign."""

    def parse(text: str) -> tuple[str, Any]:
        name, value = text.rsplit("=", 1)
        return name, convert(value)

    return Option(help, form, parse, _by_name, "pairs")


def count_or_share(text: str) -> float:
    """A whole number stays one, as it is a count.

    >>> count_or_share("25"), count_or_share("0.5"), count_or_share("7%")
    (25, 0.5, 0.07)
    """
    if text.isdecimal():
        return int(text)
    amount = Decimal(str(float(text.removesuffix("%"))))
    return float(amount / 100 if text.endswith("%") else amount)


def number_and_name(text: str) -> tuple[str, str]:
    """A group and its name, which may hold an equals sign."""
    group, name = text.split("=", 1)
    return group, name


def words(name: str, given: Any) -> str:
    """A check for words that are not blank."""
    if not isinstance(given, str) or not given.strip():
        raise OptionError("{name} takes a text; got {given!r}.", name=name, given=given)
    return given


def slices(_: str, given: Any) -> tuple[str, ...]:
    """Groups or segments: one, several, or several with commas between.

    >>> slices("", 0), slices("", ["1, group 2", 3])
    (('0',), ('1', 'group 2', '3'))
    """
    entries = given if isinstance(given, list | tuple) else [given]
    return tuple(key.strip() for entry in entries for key in str(entry).split(","))


def sets_of_slices(name: str, given: Any) -> tuple[tuple[str, ...], ...]:
    """One set of `slices`, or several.

    >>> sets_of_slices("", [1, 2]), sets_of_slices("", ["1,2", (3, 4)])
    ((('1', '2'),), (('1', '2'), ('3', '4')))
    """
    entries = given if isinstance(given, list | tuple) else [given]
    sets = tuple(slices(name, entry) for entry in entries)
    return (slices(name, entries),) if sets and all(len(each) == 1 for each in sets) else sets


def _names(_: str, given: Any) -> tuple[str, ...]:
    return tuple(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else (str(given),)


def _row_numbers(name: str, given: Any) -> tuple[int, ...]:
    return tuple(require_count(name, row) for row in (given if isinstance(given, Iterable) else [given]))


def _by_name(_: str, given: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name): value for name, value in given.items()}
