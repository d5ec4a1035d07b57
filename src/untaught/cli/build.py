"""From options classes to a Click command."""

from collections import Counter
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Any

import click

from untaught.cli.flags import ALIASES, flag, is_argument
from untaught.commands.options.declaration import Option, Options, count_or_share, declared
from untaught.core.errors import InputError
from untaught.core.messages import Message
from untaught.core.urls import is_url

_WANTED = {int: "a whole number", float: "a number", count_or_share: "a number such as 0.05 or 5%"}


def command_for(run: Callable[..., None], *classes: type[Options]) -> click.Command:
    """A command with the options of `classes`. `run` gets, for each class, the values that were typed, by name."""

    def callback(**typed: Any) -> None:
        run(*(_values(options, typed) for options in classes))

    parameters = [_click_parameter(*each) for options in classes for each in declared(options)]
    return click.Command(None, callback=callback, params=parameters, help=classes[0].__doc__)


def _click_parameter(parameter: Parameter, declaration: Option) -> click.Parameter:
    """Every option with a value collects its repeats, since Click would keep the last one in silence."""
    is_required = parameter.default is Parameter.empty
    description = Message(declaration.help).worded(flag)
    if not is_required and parameter.default:
        description += f" Default: {parameter.default}."
    is_repeatable = declaration.shape in ("list", "pairs")
    if is_argument(parameter, declaration):
        form = declaration.form if is_required else f"[{declaration.form}]{'...' * is_repeatable}"
        n_values = -1 if is_repeatable else 1
        return click.Argument([parameter.name], is_required, description, metavar=form, nargs=n_values)
    return click.Option(
        [parameter.name, flag(parameter.name), *ALIASES.get(parameter.name, ())],
        required=is_required,
        help=description + " Repeatable." * is_repeatable,
        metavar=declaration.form or None,
        is_flag=declaration.shape == "switch" or None,  # False would make the value optional
        multiple=declaration.shape != "switch",
    )


def _values(options: type[Options], typed: dict[str, Any]) -> dict[str, Any]:
    return {
        parameter.name: _value(parameter, declaration, given)
        for parameter, declaration in declared(options)
        if (given := typed[parameter.name]) not in (None, False, ())
    }


def _value(parameter: Parameter, declaration: Option, given: Any) -> Any:
    if isinstance(given, bool):
        return given
    name = "The command" if is_argument(parameter, declaration) else flag(parameter.name)
    entries = [_parsed(name, declaration, text) for text in (given if isinstance(given, tuple) else [given])]
    if declaration.shape == "list":
        return tuple(entries)
    if declaration.shape == "pairs":
        if repeated := [key for key, times in Counter(key for key, _ in entries).items() if times > 1]:
            raise InputError(f'{name} was given "{repeated[0]}" more than once. Keep one.')
        return dict(entries)
    if len(entries) > 1:
        raise InputError(f"{name} takes one value, and was given {len(entries)} times. Keep one.")
    return entries[0]


def _parsed(name: str, declaration: Option, text: str) -> Any:
    if declaration.is_input and is_url(text):
        return text
    try:
        if declaration.parse is not Path:
            text.encode()  # only a path may hold bytes that are no text
        return declaration.parse(text)
    except ValueError:
        form = _WANTED.get(declaration.parse, declaration.form)
        raise InputError(f'{name} takes {form}; got "{text}".') from None
