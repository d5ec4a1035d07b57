"""From options classes to a Typer command."""

from collections import Counter
from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from untaught.cli.flags import ALIASES, flag, is_argument
from untaught.commands.options.declaration import Option, Options, count_or_share, declared
from untaught.core.errors import InputError
from untaught.core.messages import Message
from untaught.core.urls import is_url

_WANTED = {int: "a whole number", float: "a number", count_or_share: "a number such as 0.05 or 5%"}


def typer_command(run: Callable[..., None], *classes: type[Options]) -> Callable[..., None]:
    """A command with the options of `classes`. `run` gets, for each class, the values that were typed, by name."""

    def command(**typed: Any) -> None:
        run(*(_values(options, typed) for options in classes))

    parameters = [_typer_parameter(*each) for options in classes for each in declared(options)]
    vars(command)["__signature__"] = Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = classes[0].__doc__
    return command


def _typer_parameter(parameter: Parameter, declaration: Option) -> Parameter:
    """Every option with a value collects its repeats, since Typer would keep the last one in silence."""
    is_required = parameter.default is Parameter.empty
    description = Message(declaration.help).worded(flag)
    if not is_required and parameter.default:
        description += f" Default: {parameter.default}."
    is_repeatable = declaration.shape in ("list", "pairs")
    if is_argument(parameter, declaration):
        kind = list[str] | None if is_repeatable else str | None
        form = declaration.form if is_required else f"[{declaration.form}]{'...' * is_repeatable}"
        info = typer.Argument(metavar=form, description=description)
    else:
        kind = bool | None if declaration.shape == "switch" else list[str] | None
        flags = flag(parameter.name), *ALIASES.get(parameter.name, ())
        description += " Repeatable." * is_repeatable
        info = typer.Option(*flags, metavar=declaration.form or None, description=description)
    default = Parameter.empty if is_required else None
    return Parameter(parameter.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info])


def _values(options: type[Options], typed: dict[str, Any]) -> dict[str, Any]:
    return {
        parameter.name: _value(parameter, declaration, given)
        for parameter, declaration in declared(options)
        if (given := typed[parameter.name]) is not None
    }


def _value(parameter: Parameter, declaration: Option, given: Any) -> Any:
    if isinstance(given, bool):
        return given
    name = "The command" if is_argument(parameter, declaration) else flag(parameter.name)
    entries = [_parsed(name, declaration, text) for text in (given if isinstance(given, list) else [given])]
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
