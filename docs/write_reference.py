"""Write docs/reference.md from the commands' options and the public names' docstrings."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill
from types import ModuleType
from typing import Any

import untaught
from untaught.cli.app import COMMANDS

PAGE = Path(__file__).with_name("reference.md")
HEAD = """# Reference

Every command and public name. `untaught COMMAND --help` and Python's `help` say more, with examples. `make reference`
writes this page."""


def reference() -> str:
    """The page's text."""
    return "\n\n".join([HEAD, *_commands(), *_names(untaught)]) + "\n"


def _commands() -> Iterator[str]:
    commands: dict[str, Any] = {name: build() for name, build in COMMANDS.items()}
    lines = {name: [_option(each) for each in command.params] for name, command in commands.items()}
    shared = [line for line in lines["explore"] if line in lines["validate"] and "`--" in line]
    yield from ("## Commands", "### Options for a table", _table(shared))
    for name, command in commands.items():
        lacking = [line.split("`")[1].split()[0] for line in shared if line not in lines[name]]
        takes_shared = len(lacking) < len(shared) / 2
        own = [line for line in lines[name] if not (takes_shared and line in shared)]
        lacking = [flag for flag in lacking if not any(line.startswith(f"| `{flag} ") for line in own)]
        but = f", except {', '.join(f'`{flag}`' for flag in lacking)}" if lacking else ""
        also = f" It takes the options for a table{but}." if takes_shared else ""
        yield from (f"### `untaught {name}`", fill(_summary(command.help) + also, 120), _table(own))


def _option(parameter: Any) -> str:
    flag = parameter.opts[0] if parameter.param_type_name == "option" else ""
    form = f"{flag} {parameter.metavar or ''}".strip() or parameter.name.upper()
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{form}`", parameter.help)) + " |"


def _table(lines: list[str]) -> str:
    return "\n".join(["| Argument | Meaning |", "|---|---|", *lines])


def _names(module: ModuleType) -> Iterator[str]:
    members = {name: getattr(module, name) for name in module.__all__}
    yield f"## `{module.__name__}`"
    if borrowed := [name for name in members if getattr(members[name], "__module__", "").startswith("sklearn")]:
        yield fill(f"These are scikit-learn's own: {', '.join(f'`{name}`' for name in borrowed)}.", 120)
    for name, member in sorted(members.items(), key=lambda item: (inspect.isclass(item[1]), item[0].lower())):
        if name not in borrowed and (inspect.isfunction(member) or inspect.isclass(member)):
            yield from _entry(name, member)
    for member in filter(inspect.ismodule, members.values()):
        yield from _names(member)


def _entry(name: str, member: Any) -> Iterator[str]:
    yield f"### `{name}`"
    if not (inspect.isclass(member) and issubclass(member, Exception)):
        signature = inspect.signature(member)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        call = f"{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"
        yield f"```text\n{fill(call, 116, subsequent_indent='    ')}\n```"
    methods = [f"`{each}`" for each in dir(member) if inspect.isclass(member) and _is_ours(member, each)]
    yield fill(_summary(member.__doc__) + (f" It has {', '.join(methods)}." if methods else ""), 120)


def _is_ours(kind: type, name: str) -> bool:
    """Whether it is a public method or property that we wrote, or one of scikit-learn's ways to fit."""
    member = inspect.getattr_static(kind, name)
    member = getattr(member, "fget", None) or getattr(member, "fn", member)
    return not name.startswith("_") and (name.startswith("fit") or "untaught" in getattr(member, "__module__", ""))


def _summary(docstring: str) -> str:
    return " ".join(inspect.cleandoc(docstring).split("\n\n")[0].split())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
