"""The commands of the `untaught` program."""

from functools import partial

import click

from untaught.cli.build import command_for
from untaught.cli.name import NameOptions, name
from untaught.cli.play import PlayOptions, play
from untaught.cli.results import OutputOptions, result_command
from untaught.cli.simulate import SimulateOptions, simulate
from untaught.commands.options import by_command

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
