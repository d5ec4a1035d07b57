"""Every simulation, by name."""

from collections.abc import Callable
from dataclasses import dataclass

from untaught.core.errors import InputError, require_count, require_number, unknown_name
from untaught.core.limits import require_memory
from untaught.core.seeds import generator
from untaught.simulate import grouped, structureless
from untaught.simulate.simulated import Simulated

MOST_GROUPS = 1000
MOST_COLUMNS = 2000


@dataclass(frozen=True)
class Simulation:
    """A kind of data, with its default size. A structureless family has one group.

    Parameters
    ----------
    draw : callable
        Makes a `Simulated`. Call it through `make`.
    n_groups : int, default=1
        The default number of groups.
    n_rows : int, default=600
        The default number of rows.
    n_columns : int, default=2
        The default number of columns.
    fewest_columns : int, default=1
        The fewest columns in which it can be drawn.

    Attributes
    ----------
    description : str
        One line for a listing. The parameters are attributes too.

    Examples
    --------
    >>> from untaught.simulate import SIMULATIONS
    >>> SIMULATIONS["balls"].description
    'Round Gaussians of one size.'
    """

    draw: Callable[..., Simulated]
    n_groups: int = 1
    n_rows: int = 600
    n_columns: int = 2
    fewest_columns: int = 1

    @property
    def description(self) -> str:
        """One line for a listing."""
        return (self.draw.__doc__ or "").partition("\n")[0]


GROUPED = {
    "arrows": Simulation(grouped.arrows, 3, n_rows=90),
    "balls": Simulation(grouped.balls, 4),
    "stretched": Simulation(grouped.stretched, 3),
    "unequal": Simulation(grouped.unequal, 4),
    "rings": Simulation(grouped.rings, 2, fewest_columns=2),
    "moons": Simulation(grouped.moons, 2, fewest_columns=2),
    "spirals": Simulation(grouped.spirals, 2, n_rows=1000, fewest_columns=2),
    "noisy": Simulation(grouped.noisy, 4),
    "mixed": Simulation(grouped.mixed, 3, n_columns=8, fewest_columns=2),
}
STRUCTURELESS = {
    "gaussian": Simulation(structureless.gaussian),
    "stretched-gaussian": Simulation(structureless.stretched_gaussian),
    "correlated-gaussian": Simulation(structureless.correlated_gaussian),
    "box": Simulation(structureless.box),
    "ball": Simulation(structureless.ball),
    "triangle": Simulation(structureless.triangle),
    "lognormal": Simulation(structureless.lognormal),
    "exponential": Simulation(structureless.exponential),
    "student": Simulation(structureless.student),
    "ratings": Simulation(structureless.ratings, n_columns=5),
    "rounded": Simulation(structureless.rounded),
    "heaped": Simulation(structureless.heaped),
    "partly-rounded": Simulation(structureless.partly_rounded),
    "counts": Simulation(structureless.counts),
    "categories": Simulation(structureless.categories, n_columns=5),
    "zero-inflated": Simulation(structureless.zero_inflated),
    "capped": Simulation(structureless.capped),
    "repeated": Simulation(structureless.repeated),
    "bent": Simulation(structureless.bent),
    "flared": Simulation(structureless.flared),
    "band": Simulation(structureless.band),
}
SIMULATIONS = GROUPED | STRUCTURELESS


def make(
    name: str,
    n_rows: int | None = None,
    n_columns: int | None = None,
    *,
    n_groups: int | None = None,
    scale: float = 1.0,
    seed: int = 0,
) -> Simulated:
    """Draw one of `SIMULATIONS`. Sizes that are not given take its defaults.

    Parameters
    ----------
    name : str
        A key of `SIMULATIONS`.
    n_rows : int or None, default=None
        The number of rows.
    n_columns : int or None, default=None
        The number of columns.
    n_groups : int or None, default=None
        The number of groups.
    scale : float, default=1.0
        Below 1 brings the groups together, or blurs them, and above 1 sets them further apart.
    seed : int, default=0
        The same seed gives the same rows.

    Returns
    -------
    Simulated
        The rows, and their true groups.

    Examples
    --------
    >>> from untaught.simulate import make
    >>> moons = make("moons", 200, seed=1)
    >>> moons.rows.shape, moons.n_groups
    ((200, 2), 2)
    """
    if name not in SIMULATIONS:
        raise unknown_name("simulation", name, SIMULATIONS)
    kind = SIMULATIONS[name]
    n_groups = require_count("The number of groups", kind.n_groups if n_groups is None else n_groups, most=MOST_GROUPS)
    n_rows = require_count("The number of rows", kind.n_rows if n_rows is None else n_rows, n_groups)
    n_columns = kind.n_columns if n_columns is None else n_columns
    require_count("The number of columns", n_columns, kind.fewest_columns, MOST_COLUMNS)
    require_number("scale", scale, 0.001, 1000)
    require_memory(64 * n_rows * n_columns, f"Simulating {n_rows:,} rows", "Ask for fewer rows or columns.")
    if name in STRUCTURELESS:
        if n_groups != 1 or scale != 1:
            raise InputError(f'"{name}" has no groups, so it takes neither a number of groups nor a scale.')
        return kind.draw(generator(seed), n_rows, n_columns)
    if name == "arrows":
        if (n_columns, n_groups) != (2, 3) or n_rows % 3:
            raise InputError("The arrows have 2 columns and 3 kinds of equal size: ask for a multiple of 3 rows.")
        return grouped.arrows(scale, each=n_rows // 3, seed=seed)
    return kind.draw(generator(seed), n_rows, n_columns, n_groups, scale)
