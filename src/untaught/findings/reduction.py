"""What `reduce` found."""

from dataclasses import dataclass

from untaught.core.arrays import Array


@dataclass(frozen=True)
class Component:
    """One component. Its `loadings` are its correlations with the columns, or levels, that follow it most closely."""

    column: str  # in rows.csv
    name: str
    share: float
    above_chance: bool
    loadings: dict[str, float]


@dataclass(frozen=True)
class KeyColumn:
    """An original column, and the share of the table that it rebuilds together with those before it."""

    column: str
    rebuilds: float


@dataclass(frozen=True)
class Scree:
    """The leading components' shares of the variation, beside the shares that they had to beat."""

    shares: Array
    chance: Array
    above_chance: Array
    note: str


@dataclass(frozen=True)
class Reduction:
    """`n_real` components stand above chance. `reconstruction_error` is the share of the variation that is lost."""

    n_real: int
    sentence: str
    components: tuple[Component, ...]
    reconstruction_error: float
    loss: str  # the same in words
    key_columns: tuple[KeyColumn, ...]
    scree: Scree
