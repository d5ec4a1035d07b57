"""What the user chose for an uploaded table, as arguments of `explore` and as the command line that repeats it."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from untaught.playground.fields import Fields

MOST_GROUPS = 12
MOST_WEIGHT = 4
# In the command's own order. No option that names a file or a model may be among them.
READING = ("encoding", "separator", "decimal", "dates", "sheet")


@dataclass(frozen=True)
class Choices:
    """Each is the option of `untaught explore` with its name."""

    k: int | None = None
    roles: dict[str, str] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, fields: Fields) -> "Choices":
        """As the page sends them."""
        roles = fields.part("roles")
        weights = fields.part("weights")
        reading = fields.part("reading")
        return cls(
            fields.count("k", 1, MOST_GROUPS) if fields.has("k") else None,
            {name: roles.text(name) for name in roles.given},
            {name: weights.number(name, 0, MOST_WEIGHT) for name in weights.given},
            {name: reading.text(name) for name in READING if reading.has(name)}
            | ({"header": reading.count("header", 0, 10**9)} if reading.has("header") else {}),
        )

    @property
    def table_options(self) -> Any:
        """All but `k`, as `TableOptions`."""
        return {"roles": self.roles, "weights": self.weights, **self.reading}

    def command_line(self, file_name: str, names: dict[str, str]) -> str:
        """The command that writes the same files."""
        options = [
            *([("-k", self.k)] if self.k else []),
            *(("--name", f"{which}={name}") for which, name in names.items()),
            *(("--as", f"{column}={role}") for column, role in self.roles.items()),
            *(("--weight", f"{column}={weight:.15g}") for column, weight in self.weights.items()),
            *((f"--{name}", value) for name, value in self.reading.items()),
        ]
        return shlex.join(["untaught", "explore", file_name, *(str(word) for option in options for word in option)])
