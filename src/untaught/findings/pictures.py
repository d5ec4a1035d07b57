"""The data behind the charts. It goes to the report, and not into summary.json."""

from dataclasses import dataclass

from untaught.core.arrays import Array

TORN = "neighbours torn away"  # the name of a colouring that is no column


@dataclass(frozen=True)
class Colouring:
    """A column's values for the map's rows: numbers or, where there are `levels`, places in them. NaN is `blank`."""

    column: str
    values: Array
    levels: tuple[str, ...] = ()
    is_ordered: bool = True
    unit: str = ""
    blank: str = "blank"
    limits: tuple[float, float] | None = None  # of the colour scale, where the values do not set them


@dataclass(frozen=True)
class RowMap:
    """Rows, or a sample of them, in two dimensions. `shown` is the share of all variation that those hold."""

    x: Array
    y: Array
    labels: Array
    rows: Array  # counted from 1
    is_unusual: Array
    cells: dict[str, list[str]]  # the shown columns and the texts, by which a row is known and found
    colourings: tuple[Colouring, ...]
    hovered: tuple[str, ...] = ()  # the colourings that a row always shows beside its cells
    axes: tuple[str, str] = ("", "")
    shown: float | None = None  # None for a map of neighbours, which is not to scale
    n_neighbours: int = 0
    kept: float | None = None  # on a map of neighbours: the share of a row's nearest that are its nearest there too
    n_measured: int = 0  # the rows of which that is known
    has_topics: bool = False  # whose names are written on it


@dataclass(frozen=True)
class Elbow:
    """For each k, the share of the spread that is left inside the groups, and the score by which k is compared."""

    ks: tuple[int, ...]
    left: Array
    scores: Array
    score_name: str
    chosen: int
    note: str


@dataclass(frozen=True)
class KDistances:
    """Each row's distance to its k-th nearest row, in rising order, and the `eps` that was used."""

    distances: Array
    k: int
    eps: float
    title = "The k-distance curve"
    caption = "Rows below the line have enough neighbours within eps to be the core of a group. A knee is a good eps."


@dataclass(frozen=True)
class Reachability:
    """OPTICS's rows in its own order: each one's reachability and group."""

    distances: Array
    labels: Array
    title = "The reachability plot"
    caption = "Each valley is a dense region, and the peaks are the gaps between them. Grey rows are in no group."


@dataclass(frozen=True)
class Dendrogram:
    """The top of a hierarchy: four corners [link, 4] for each link, and each leaf's size and group."""

    x: Array
    heights: Array
    sizes: Array
    labels: Array
    cut: float | None  # the height at which the groups were cut, if there is one
    title = "The dendrogram"
    caption = "Each dot is a bundle of rows. A long stem means that its rows stay apart from the rest for long."


Diagram = KDistances | Reachability | Dendrogram


@dataclass(frozen=True)
class HeatMap:
    """Some of a wide table's cells, [column, row], in standard deviations. Like columns and like rows are adjacent."""

    values: Array
    columns: tuple[str, ...]
    rows: Array  # counted from 1
    labels: Array
