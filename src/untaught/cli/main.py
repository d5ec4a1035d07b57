"""The `untaught` program."""

import gc
import io
import os
import sys
from functools import partial

import click

from untaught.cli.build import command_for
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
    "explore": partial(result_command, "explore", by_command.ExploreOptions),
    "cluster": partial(result_command, "find_groups", by_command.ClusterOptions),
    "validate": partial(result_command, "validate", by_command.ValidateOptions, OutputOptions),
    "anomalies": partial(result_command, "find_anomalies", by_command.AnomaliesOptions),
    "rules": partial(result_command, "find_rules", by_command.RulesOptions),
    "reduce": partial(result_command, "find_components", by_command.ReduceOptions),
    "rfm": partial(result_command, "rfm", by_command.RfmOptions),
    "segment-models": partial(result_command, "segment_models", by_command.SegmentModelsOptions),
    "recommend": partial(result_command, "recommend", by_command.RecommendOptions),
    "communities": partial(result_command, "find_communities", by_command.CommunitiesOptions),
    "apply": partial(result_command, "apply", by_command.ApplyOptions),
    "edit": partial(result_command, "edit", by_command.EditOptions),
    "name": partial(command_for, name, NameOptions),
    "simulate": partial(command_for, simulate, SimulateOptions),
    "play": partial(command_for, play, PlayOptions),
}


class _Program(click.Group):
    """The commands in their order. Each is built only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for title in [cmd_name] if cmd_name in COMMANDS else COMMANDS:  # all, to suggest one for a misspelling
            self.add_command(COMMANDS[title](), title)
        return self.commands.get(cmd_name)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="untaught", message="%(prog)s %(version)s", help="Print the version.")
def app() -> None:
    """Find groups, oddities and rules in a table with no labels, and learn whether they are real."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake gets its plain message, and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(arguments, prog_name="untaught", standalone_mode=False) or 0)
    except click.Abort as error:
        if not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        sys.exit(130)
    except click.ClickException as error:  # its message may quote a URL that was typed in the wrong place
        shown = io.StringIO()
        error.show(shown)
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
