"""Whether groups are real, and the evidence for each border between them."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["distinct", "overlapping", "real", "none", "untested"]
BorderKind = Literal["gap", "blend", "cut"]

ALPHA = 0.01  # the default bound on the share of tables with one population in which groups are reported
LEAST_ALPHA = 0.001  # the simulations are too few to vouch for less
MOST_ALPHA = 0.5


@dataclass(frozen=True)
class Profile:
    """Rows counted in equal bins on the way from one group to the other: each group's own, and any others there."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    others: tuple[int, ...]


@dataclass(frozen=True)
class Border:
    """Between two neighbouring groups: a `gap`, a `blend` of two populations, or a `cut` through one.

    `strength` says by about how many standard errors rows are sparser on the border than on both sides of it, and
    `depth` is the density there as a share of the lower side's. A cut has strength 0 and depth 1.
    """

    first: int | str
    second: int | str
    kind: BorderKind
    strength: float
    depth: float
    profile: Profile


@dataclass(frozen=True)
class Verdict:
    """Whether groups, or whatever else a command looks for, are real.

    Its parameters are its attributes.

    Parameters
    ----------
    kind : {"distinct", "overlapping", "real", "none", "untested"}
        Groups with gaps between them; several populations that blend, or labels that follow real groups only in part;
        or no evidence of groups, which is not proof that there are none. Any other finding, such as unusual rows, rules
        or a drift, is "real" if it passed its test, "none" if it did not, and "untested" if the data allowed no test.
    sentence : str
        The same in plain words.
    pairs : tuple of Border, default=()
        The evidence for each pair of neighbouring groups.
    notes : tuple of str, default=()
        What else bears on it.
    n_rows : int, default=0
        The number of rows that it rests on.

    Examples
    --------
    >>> from untaught import judge, simulate
    >>> moons = simulate.make("moons")
    >>> judge(moons.rows, moons.labels).sentence
    'The 2 groups are distinct: there are gaps between them.'
    """

    kind: Kind
    sentence: str
    pairs: tuple[Border, ...] = ()
    notes: tuple[str, ...] = ()
    n_rows: int = 0

    def __str__(self) -> str:
        return " ".join((self.sentence, *self.notes))
