"""What the user chose for an uploaded table, as arguments of `explore`, and what the page calls each option."""

from dataclasses import dataclass, field
from typing import Any

from untaught.core.messages import SEVERAL
from untaught.playground.fields import Fields

MOST_GROUPS = 12
MOST_WEIGHT = 4
# No option that names a file or a model may be among them.
READING = ("encoding", "separator", "decimal", "dates", "sheet")
LABELS = {
    "k": "Number of groups",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "dates": "Dates",
    "sheet": "Sheet",
    "header": "Header row",
}
_BY_COLUMN = {"roles": "a role", "use": "a role", "ignore": 'the role "ignored"', "weights": "the slider"}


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
    def options(self) -> dict[str, Any]:
        """The keyword arguments of `explore`."""
        return {"k": self.k, "roles": self.roles, "weights": self.weights, **self.reading}


def control(option: str, value: str = "") -> str:
    """An option, and its value if there is one, by the page's control for it.

    >>> control("dates", "dmy"), control("roles", "zip=category"), control("ignore", "id")
    ('"Dates: dmy"', 'the role "category" for "zip"', 'the role "ignored" for "id"')
    """
    value = value.replace(SEVERAL, ", ")
    if option == "roles" and value:
        column, _, role = value.rpartition("=")
        return f'the role "{role}" for "{column}"'
    if option in _BY_COLUMN:
        return f'{_BY_COLUMN[option]} for "{value}"' if value else _BY_COLUMN[option]
    if option in LABELS:
        return f'"{LABELS[option]}: {value}"' if value else f'"{LABELS[option]}"'
    in_words = f"{option.replace('_', ' ')} {value}".strip()
    return f'the option "{in_words}" (not on this page)'
