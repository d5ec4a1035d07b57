"""The `untaught` program."""

import gc
import io
import sys
from typing import Annotated

import typer

from untaught.cli.anomalies import anomalies
from untaught.cli.apply import apply
from untaught.cli.cluster import cluster
from untaught.cli.communities import communities
from untaught.cli.explore import explore
from untaught.cli.flags import flag
from untaught.cli.name import name
from untaught.cli.play import play
from untaught.cli.recommend import recommend
from untaught.cli.reduce import reduce
from untaught.cli.rfm import rfm
from untaught.cli.rules import rules
from untaught.cli.segment_models import segment_models
from untaught.cli.simulate import simulate
from untaught.cli.validate import validate
from untaught.core.errors import InputError
from untaught.core.wording import printable

COMMANDS = (
    explore,
    cluster,
    validate,
    anomalies,
    rules,
    reduce,
    rfm,
    segment_models,
    recommend,
    communities,
    apply,
    name,
    simulate,
    play,
)

app = typer.Typer(
    description="Find groups, oddities and rules in a table with no labels, and learn whether they are real.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in COMMANDS:
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"untaught {version('untaught')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, description="Print the version.")
    ] = False,
) -> None:
    """A callback also keeps each command a subcommand."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake gets its plain message, and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="untaught")
    except InputError as error:
        print(f"Error: {printable(error.worded(flag))}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: The memory ran out. Use fewer rows or columns, or a machine with more.", file=sys.stderr)
        sys.exit(2)


def program() -> None:
    """`main` as a whole process. Searching the imported modules for cycles, as they load and at exit, is wasted."""
    gc.set_threshold(200_000)
    try:
        main()
    finally:
        gc.freeze()
