"""How the command line spells each option, and a whole command."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from untaught.commands.options.declaration import Option, Options, declared
from untaught.core.messages import SEVERAL, worded
from untaught.core.urls import without_passwords
from untaught.core.wording import encodable

if TYPE_CHECKING:
    from untaught.findings.whole import Findings

IRREGULAR = {"k": "-k", "n": "-n", "roles": "--as", "weights": "--weight", "names": "--name", "everything": "--all"}
ALIASES = {"groups": ("-k",)}


def flag(option: str, value: str = "") -> str:
    """An option, and its value if there is one, as they are typed.

    >>> flag("min_size"), flag("k", "3"), flag("roles", "post code=category")
    ('--min-size', '-k 3', "--as 'post code=category'")
    """
    name = IRREGULAR.get(option, "--" + option.replace("_", "-"))
    return " ".join(f"{name} {shlex.quote(each)}" for each in value.split(SEVERAL)) if value else name


def is_argument(parameter: Parameter, declaration: Option) -> bool:
    """Whether it is typed with no flag. A column always has one, though Python may take it by position."""
    return parameter.kind is not Parameter.KEYWORD_ONLY and declaration.form != "COL"


def as_typed(options: type[Options], findings: "Findings", values: Mapping[str, Any], *more: str) -> "Findings":
    """The findings with their options as flags, and with the command that repeats them, which ends in `more`."""
    command_line = shlex.join(["untaught", findings.command, *typed(options, values), *more])
    return replace(worded(findings, flag), command_line=command_line, spell=flag)


def typed(options: type[Options], values: Mapping[str, Any]) -> list[str]:
    """The words that repeat a run. Reports get passed around, so files go by name, without their folders."""
    words = []
    for parameter, declaration in declared(options):
        value = values.get(parameter.name)
        if value is None or value == parameter.default or declaration.is_private:
            continue
        if declaration.shape == "switch":
            words.append(flag(parameter.name))
            continue
        for text in _texts(declaration, value):
            words += [text] if is_argument(parameter, declaration) else [flag(parameter.name), text]
    return words


def _texts(declaration: Option, value: Any) -> list[str]:
    if declaration.shape == "pairs":
        return [f"{key}={each:.15g}" if isinstance(each, float) else f"{key}={each}" for key, each in value.items()]
    entries = value if declaration.shape == "list" else [value]
    return [encodable(each.name) if isinstance(each, Path) else without_passwords(str(each)) for each in entries]
