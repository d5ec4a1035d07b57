"""The `untaught` program."""

import gc
import io
import os
import sys
from typing import Annotated, Any, cast

import typer

from untaught.cli.build import typer_command
from untaught.cli.flags import flag
from untaught.cli.name import NameOptions, name
from untaught.cli.play import PlayOptions, play
from untaught.cli.results import OutputOptions, result_command
from untaught.cli.simulate import SimulateOptions, simulate
from untaught.commands.options import by_command
from untaught.core.errors import InputError
from untaught.core.urls import without_passwords
from untaught.core.wording import printable

COMMANDS = {
    "explore": result_command("explore", by_command.ExploreOptions),
    "cluster": result_command("find_groups", by_command.ClusterOptions),
    "validate": result_command("validate", by_command.ValidateOptions, OutputOptions),
    "anomalies": result_command("find_anomalies", by_command.AnomaliesOptions),
    "rules": result_command("find_rules", by_command.RulesOptions),
    "reduce": result_command("find_components", by_command.ReduceOptions),
    "rfm": result_command("rfm", by_command.RfmOptions),
    "segment-models": result_command("segment_models", by_command.SegmentModelsOptions),
    "recommend": result_command("recommend", by_command.RecommendOptions),
    "communities": result_command("find_communities", by_command.CommunitiesOptions),
    "apply": result_command("apply", by_command.ApplyOptions),
    "edit": result_command("edit", by_command.EditOptions),
    "name": typer_command(name, NameOptions),
    "simulate": typer_command(simulate, SimulateOptions),
    "play": typer_command(play, PlayOptions),
}

app = typer.Typer(
    description="Find groups, oddities and rules in a table with no labels, and learn whether they are real.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for title, command in COMMANDS.items():
    app.command(title)(command)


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
        sys.exit(app(arguments, prog_name="untaught", standalone_mode=False) or 0)
    except typer.TyperException as error:  # its message may quote a URL that was typed in the wrong place
        shown = io.StringIO()
        cast(Any, error).show(shown)
        print(without_passwords(shown.getvalue()), end="", file=sys.stderr)
        sys.exit(2)
    except InputError as error:
        print(f"Error: {printable(error.worded(flag))}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: The memory ran out. Use fewer rows or columns, or a machine with more.", file=sys.stderr)
        sys.exit(2)


def program() -> None:
    """`main` as a whole process. Searching the imported modules for cycles, as they load and at exit, is wasted."""
    # The power of two of the cycles for which idle BLAS threads spin. Their usual 28 takes cores from the pool.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    gc.set_threshold(1_000_000)
    try:
        main()
    finally:
        gc.freeze()
