"""A command that gives a result: its Python function is called, and the result written and printed."""

import re
import signal
import sys
import threading
from collections.abc import Generator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import click

import untaught
from untaught.cli.build import command_for
from untaught.cli.flags import as_typed, typed
from untaught.cli.next_step import next_step
from untaught.cli.piped import piped_names, pipes_as_files
from untaught.cli.progress import showing_progress
from untaught.commands.compiling_ahead import STEPS_OF
from untaught.commands.options.declaration import Option, Options, choice
from untaught.core.progress import stage
from untaught.core.sheet_size import bound_for_sheet
from untaught.core.urls import without_passwords
from untaught.core.wording import encodable, listed
from untaught.report.lines import Verbatim
from untaught.store.folder import FORMATS, require_folder, write_new_folder

if TYPE_CHECKING:
    from untaught.commands.result import Result

MOST_STEM_LETTERS = 50  # at four bytes each, still within a file name's 255


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    """Where a result goes."""

    out: Annotated[
        Path | None, Option("Where to write. Default: a new STEM-COMMAND/.", "DIR", Path, is_private=True)
    ] = None
    json: Annotated[bool, Option("Print summary.json, and nothing else.", shape="switch", is_private=True)] = False
    verbose: Annotated[bool, Option("Print all that was found, and not 25 lines.", shape="switch", is_private=True)] = (
        False
    )


@dataclass(frozen=True, kw_only=True)
class TableOutputOptions(OutputOptions):
    """Where a result with tables goes."""

    format: Annotated[
        str, choice("How to write the rows. A workbook also has the profile and the unusual rows.", *FORMATS)
    ] = "csv"


def result_command(
    function: str, options: type[Options], outputs: type[OutputOptions] = TableOutputOptions
) -> click.Command:
    """A command that calls the public `function` of this name, which is imported only then."""

    def run(values: dict[str, Any], output_values: dict[str, Any]) -> None:
        output = outputs(**output_values)
        require_folder(output.out or Path())
        with _tidy_on_termination() if piped_names(values) else nullcontext(), pipes_as_files(values) as inputs:
            with showing_progress(STEPS_OF.get(function, ())), bound_for_sheet(output_values.get("format") == "xlsx"):
                result = getattr(untaught, function)(**inputs)
            findings = as_typed(options, result.findings, values, *typed(outputs, output_values))
            file = inputs.get("edges") or inputs["source"]
            result = replace(result, findings=findings)
            folder, names = _write(result, _stem(file, values.get("table")), output)
        if output.json:
            print(result.to_json(), end="")
            return
        from untaught.report.terminal import render_text

        closing: list[str] = [Verbatim(f"Wrote {listed(names)} to {folder}")]
        closing += [] if output.verbose else next_step(result, options, values, folder, output_values.get("format"))
        print(render_text(findings, closing, verbose=output.verbose))

    return command_for(run, options, outputs)


def _stem(source: Path | str, table: str | None) -> str:
    """What the folder of results is named for. A URL is not, and a table's name may hold anything."""
    if table is None and isinstance(source, Path) and source.exists():
        return Path(re.sub(r"\.(gz|bz2|xz|zstd?)$", "", encodable(source.resolve().name))).stem
    table = table or without_passwords(str(source)).partition("#")[2]
    return "_".join(re.findall(r"\w+", table))[:MOST_STEM_LETTERS] or "database"


def _write(result: "Result", stem: str, output: OutputOptions) -> tuple[Path, list[str]]:
    """The folder, and the names of the files."""
    format = getattr(output, "format", "csv")
    with showing_progress(), stage("Writing"), _tidy_on_termination():
        writers = result.writers(format)
        if folder := output.out:
            result.save(folder, format=format)
        else:
            folder = write_new_folder(f"{stem}-{result.command}", writers)
    return folder, list(writers)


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
