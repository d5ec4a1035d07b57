"""The options that commands on a table share, and what they all do with a result."""

from __future__ import annotations

import inspect
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Collection, Generator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from untaught.cli.flags import flag
from untaught.cli.progress import showing_progress
from untaught.core.errors import InputError, require_choice
from untaught.core.messages import worded
from untaught.core.progress import stage
from untaught.core.wording import listed, printable
from untaught.store.folder import FORMATS, free_path, require_folder

if TYPE_CHECKING:
    from untaught.commands.result import Result

Repeated = list[str] | None


def _shared(
    context: Context,
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            description="CSV, TSV, gzip, Parquet, Excel, JSON Lines, or a folder of those, texts or pictures.",
        ),
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", description="Where to write. Default: a new STEM-COMMAND/.")
    ] = None,
    as_json: Annotated[bool, Option("--json", description="Print summary.json, and nothing else.")] = False,
    format: Annotated[str, Option(metavar="csv|parquet", description="How to write the rows.")] = "csv",
    seed: Annotated[int, Option(metavar="N", description="Seed of every random choice.")] = 0,
    use: Annotated[Repeated, Option(metavar="COL", description="Use only these columns. Repeatable.")] = None,
    ignore: Annotated[Repeated, Option(metavar="COL", description="Leave a column out. Repeatable.")] = None,
    roles: Annotated[
        Repeated,
        Option("--as", metavar="COL=ROLE", description="Read a column as number, category, date, text or ignored."),
    ] = None,
    weights: Annotated[
        Repeated, Option("--weight", metavar="COL=W", description="Let a column count W times as much.")
    ] = None,
    show: Annotated[
        Repeated, Option(metavar="COL", description="Show an ignored column, such as a name, in the report.")
    ] = None,
    no_rows: Annotated[
        bool, Option("--no-rows", description="Keep individual rows out of the report and summary.")
    ] = False,
    encoding: Annotated[str | None, Option(metavar="NAME", description="The file's encoding, such as cp1252.")] = None,
    separator: Annotated[
        str | None, Option(metavar="CHAR", description="What separates cells: a character, or tab.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar=".|,", description="The decimal mark.")] = None,
    dates: Annotated[
        str | None, Option(metavar="dmy|mdy", description="Whether the day or the month comes first.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", description="A workbook's sheet, by name or number.")] = None,
    header: Annotated[int | None, Option(metavar="ROW", description="The row of column names; 0 for none.")] = None,
    transpose: Annotated[
        bool, Option("--transpose", description="Compare the columns, not the rows: for genes in rows.")
    ] = False,
    text: Annotated[
        str,
        Option(
            metavar="auto|words|model",
            description="Compare texts by word counts or a sentence model; auto goes by length.",
        ),
    ] = "auto",
    text_model: Annotated[Path | None, Option(metavar="NAME|DIR", description="Another ONNX sentence model.")] = None,
    image_model: Annotated[Path | None, Option(metavar="NAME|DIR", description="Another DINOv2 picture model.")] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", description="A Dask scheduler, whose workers read the file and do the work."),
    ] = None,
) -> None:
    """Only the signature is used."""


def table_command(
    run: Callable[..., Result], without: Collection[str] = (), streams: bool = False
) -> Callable[..., None]:
    """Make a command of `run(file, own options..., **table options)`, which calls its Python function.

    Shared options that could have no effect on it are named in `without`, and are not offered. One that `streams`
    large files takes --scheduler.
    """
    without = without if streams else (*without, "scheduler")
    offered = inspect.signature(_shared, eval_str=True).parameters
    context, file, *shared = (parameter for name, parameter in offered.items() if name not in without)
    given = list(inspect.signature(run).parameters.values())
    at = [parameter.name for parameter in given].index("file")
    ordered = [context, *given[:at], file, *given[at + 1 : -1], *shared]

    def command(context: Context, file: Path, out: Path | None, as_json: bool, **options: Any) -> None:
        command_line = command_line_of(context, {"file": file, **options, "scheduler": None})
        require_choice("--format", format := options.pop("format", "csv"), FORMATS)
        if out:
            require_folder(out)
        options |= {name: tuple(options[name] or ()) for name in ("use", "ignore", "show") if name in options}
        if "roles" in options:
            options["roles"] = _pairs("--as", "COL=ROLE", options["roles"], str.lower)
        if "weights" in options:
            options["weights"] = _pairs("--weight", "COL=NUMBER", options["weights"], float)
        with showing_progress():
            result = run(file=file, **options)
        stem = Path(file.resolve().name.removesuffix(".gz")).stem
        write_and_print(result, command_line, out or free_path(f"{stem}-{context.info_name}"), as_json, format)

    keywords = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in ordered]
    vars(command)["__signature__"] = inspect.Signature(keywords)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in ordered}
    command.__name__ = getattr(run, "__name__", "")
    command.__doc__ = run.__doc__
    return command


streaming_command = partial(table_command, streams=True)


def write_and_print(result: Result, command_line: str, folder: Path, as_json: bool, format: str = "csv") -> None:
    """Write the files, then print the summary."""
    result = replace(result, findings=replace(worded(result.findings, flag), command_line=command_line))
    with showing_progress(), stage("Writing"), _tidy_on_termination():
        names = result.save(folder, format=format)
    if as_json:
        print(result.to_json(), end="")
        return
    print(f"{result}\n\n{printable(f'Wrote {listed(names)} to {folder}')}")
    if result.model and result.model.keeps_rows:
        print("The model holds the encoded features of training rows, which it needs to place new ones.")


@contextmanager
def _tidy_on_termination() -> Generator[None]:
    """Being told to stop unwinds the program, as Ctrl-C does, so that half-written files are removed."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    fatal = [each for each in signal.Signals if each.name in names and signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _pairs(option: str, form: str, given: Repeated, convert: Callable[[str], Any]) -> dict[str, Any]:
    pairs = {}
    for text in given or ():
        try:
            name, value = text.rsplit("=", 1)
            pairs[name] = convert(value)
        except ValueError:
            raise InputError(f'{option} takes {form}; got "{text}".') from None
    return pairs


def command_line_of(context: Context, values: dict[str, Any]) -> str:
    """The command that repeats the run. Reports get passed around, so files go by name, without their folders."""
    words = ["untaught", str(context.info_name)]
    for parameter in context.command.params:
        value = values.get(str(parameter.name))
        if value is None or value == parameter.default:
            continue
        name = parameter.opts[:1] if parameter.param_type_name == "option" else []
        for each in value if isinstance(value, list | tuple) else [value]:
            text = each.name if isinstance(each, Path) else str(each)
            words += name if each is True else [*name, text]
    return shlex.join(words)
