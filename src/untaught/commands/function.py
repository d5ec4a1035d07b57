"""From a command's options class to its Python function, and to what the steps are given."""

import inspect
import re
from collections.abc import Callable
from dataclasses import fields, replace
from functools import wraps
from textwrap import fill
from typing import Any, ForwardRef, ParamSpec, TypeVar, cast

from untaught.commands.options.declaration import Options, declared
from untaught.commands.pandas_rows import index_for
from untaught.commands.result import Result, result_of
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Message, without_examples
from untaught.core.urls import is_url
from untaught.dataset.options import Answer, Request
from untaught.features.pretrained import MediaOptions
from untaught.tables.databases.address import address_of
from untaught.tables.databases.writing import new_name
from untaught.tables.formats.fetched import fetched
from untaught.tables.formats.frames import collected
from untaught.tables.options import ReadOptions

Arguments = ParamSpec("Arguments")
Chosen = TypeVar("Chosen", bound=Options)

_INDENT = " " * 4
_WIDTH = 100


def command(
    options: Callable[Arguments, Chosen],
) -> Callable[[Callable[[Chosen], Answer]], Callable[Arguments, Result]]:
    """Make a public function of `run(options)`. It has the class's signature, for editors as well as at run time.

    The docstring of `run` begins with a summary and goes on with "Returns". The parameters are put between them.
    """
    declarations = declared(cast(type[Options], options))
    parameters = [parameter.replace(annotation=_type_name(parameter.annotation)) for parameter, _ in declarations]
    signature = inspect.Signature(parameters, return_annotation=Result)

    def decorate(run: Callable[[Chosen], Answer]) -> Callable[Arguments, Result]:
        @wraps(run, assigned=("__module__", "__name__", "__qualname__"))
        def function(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            given = signature.bind(*arguments, **keywords)  # its TypeError does not name the class, unknown to users
            chosen = cast(Any, options)(**{name: collected(value) for name, value in given.arguments.items()})
            inputs = (getattr(chosen, each.name) for each, declaration in declarations if declaration.is_input)
            files = [each for each in inputs if not is_url(each)]
            try:
                answer = run(_with_rows_fetched(chosen))
            except InputError as error:  # the message is the point, and a notebook would bury it under our frames
                raise error.with_traceback(None) from error.__cause__
            if getattr(chosen, "no_rows", False):
                answer = replace(answer, findings=without_examples(answer.findings))
            return replace(result_of(answer, *files), _index=index_for(chosen, answer))

        entries = [
            _entry(each, declaration.help) for each, (_, declaration) in zip(parameters, declarations, strict=True)
        ]
        section = "\n".join(["Parameters", "----------", *entries])
        function.__doc__ = (inspect.getdoc(run) or "").replace("Returns\n---", f"{section}\n\nReturns\n---", 1)
        vars(function)["__signature__"] = signature
        return function

    return decorate


def _with_rows_fetched(options: Any) -> Any:
    """A command reads its source several times, so a database is asked once, here, after the quick refusals."""
    name = "edges" if hasattr(options, "edges") else "source"
    if address := address_of(source := getattr(options, name)):
        if getattr(options, "scheduler", None) is not None:
            raise OptionError("{scheduler} takes files that the workers can read, and no database. Leave it out.")
        if getattr(options, "write_table", None) is not None:
            new_name(address, options.write_table)
    rows = fetched(source, filled(ReadOptions, options))
    return replace(options, **{name: rows}, table=None, query=None) if address else options


def filled(kind: Callable[..., Any], options: object, **others: Any) -> Any:
    """The dataclass `kind`, with the values of the options that have its fields' names."""
    named = {field.name: getattr(options, field.name, None) for field in fields(cast(Any, kind))}
    return kind(**{name: value for name, value in named.items() if value is not None} | others)


def request_for(source: Any, options: Options) -> Request:
    """A table, and those of a command's options that say how to read and encode it."""
    reading = filled(ReadOptions, options)
    return filled(Request, options, source=source, reading=reading, media=filled(MediaOptions, options))


def _entry(parameter: inspect.Parameter, help: str) -> str:
    default = "" if parameter.default is parameter.empty else f", default={parameter.default!r}"
    text = fill(Message(help), _WIDTH, initial_indent=_INDENT, subsequent_indent=_INDENT)
    return f"{parameter.name} : {parameter.annotation}{default}\n{text}"


def _type_name(annotation: Any) -> str:
    if isinstance(annotation, ForwardRef):
        return annotation.__forward_arg__
    return re.sub(r"\b(collections\.abc|os|typing)\.", "", inspect.formatannotation(annotation))
