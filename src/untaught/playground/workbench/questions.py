"""The questions that the page can put to a table. Each is a command, and its form follows from its options class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from untaught.commands.options import by_command
from untaught.commands.options.declaration import Option, Options, declared
from untaught.core.errors import OptionError
from untaught.core.messages import option


@dataclass(frozen=True)
class Question:
    """A command, as the page offers it.

    Attributes:
        function: The command's public function.
        leading: The options that its form opens with. The others are folded away.
        by_column: Those of `roles` and `weights` that the list of columns sets for it.
    """

    title: str
    purpose: str
    function: str
    options: type[Options]
    leading: tuple[str, ...]
    by_column: tuple[str, ...] = ()

    @property
    def table(self) -> str:
        """The option that takes the table."""
        return "edges" if self.options is by_command.CommunitiesOptions else "source"

    def among(self, names: Iterable[str]) -> dict[str, tuple[Parameter, Option]]:
        """Those of these options that the command has, other than its table."""
        own = {parameter.name: (parameter, declaration) for parameter, declaration in declared(self.options)}
        return {name: own[name] for name in names if name in own and name != self.table}


_BOTH = ("roles", "weights")
QUESTIONS = {
    "explore": Question(
        "Groups", "Which rows belong together?", "explore", by_command.ExploreOptions, ("k", "outcome"), _BOTH
    ),
    "rfm": Question(
        "Customers",
        "Who buys, how often and how much?",
        "rfm",
        by_command.RfmOptions,
        ("customer", "date", "amount", "quantity", "segments"),
    ),
    "anomalies": Question(
        "Unusual rows",
        "Which rows stand out?",
        "find_anomalies",
        by_command.AnomaliesOptions,
        ("within", "top", "show"),
        _BOTH,
    ),
    "rules": Question(
        "What goes with what",
        "Which things come together?",
        "find_rules",
        by_command.RulesOptions,
        ("basket", "item", "about"),
        ("roles",),
    ),
    "reduce": Question(
        "Fewer columns",
        "What do the columns share?",
        "find_components",
        by_command.ReduceOptions,
        ("n", "rotate"),
        _BOTH,
    ),
    "recommend": Question(
        "Recommendations", "What to offer whom?", "recommend", by_command.RecommendOptions, ("user", "item", "date")
    ),
    "communities": Question(
        "Communities",
        "Who is linked with whom?",
        "find_communities",
        by_command.CommunitiesOptions,
        ("source", "target", "strength"),
    ),
    "apply": Question(
        "Place new rows", "Where does a saved model put them?", "apply", by_command.ApplyOptions, ("model",)
    ),
}


def parsed(name: str, declaration: Option, texts: Sequence[str]) -> Any:
    """An option's value, from the texts of its controls, as the command line would read and check them."""
    if declaration.shape == "switch":
        return True
    try:
        entries = [declaration.parse(text) for text in texts]
    except ValueError:
        form = "a number" if declaration.shape == "one" else declaration.form
        wanted = "a whole number" if declaration.parse is int else form
        raise OptionError(
            '{name} takes {wanted}; got "{got}".', name=option(name), wanted=wanted, got=texts[-1]
        ) from None
    shaped: Mapping[str, Any] = {"one": lambda each: each[0], "list": tuple, "pairs": dict}
    declaration.check(option(name), value := shaped[declaration.shape](entries))
    return value
