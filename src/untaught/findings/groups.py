"""Groups and segments, as an analyst reads them."""

from dataclasses import dataclass, field

from untaught.core.wording import listed
from untaught.findings.verdict import Border, BorderKind


@dataclass(frozen=True)
class Difference:
    """One way in which a group differs from the table, or a segment from its group, in the column's own units."""

    column: str
    label: str  # "high tenure"
    text: str  # "tenure 58 months, against 32 overall"


@dataclass(frozen=True)
class TypicalRow:
    """The row nearest to a group's average. `row` counts data rows from 1; `cells` starts with the telling columns."""

    row: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Estimate:
    """A mean or a share, with its 95% interval."""

    value: float
    low: float
    high: float
    text: str

    @property
    def figure(self) -> str:
        """`text` without the interval."""
        return self.text.rpartition(" (")[0]


@dataclass(frozen=True)
class SliceRule:
    """A short rule. `precision` is the share of its rows that are in the slice, and `recall` that of the slice's rows
    which it finds.
    """

    text: str
    precision: float
    recall: float


@dataclass(frozen=True)
class Group:
    """A group or, where `group` names the one it lies in, a segment.

    Each kind is listed by size, and numbered so from 0 unless it follows an earlier model: never index by `id`.
    """

    id: int
    name: str
    size: int
    share: float
    differences: tuple[Difference, ...] = field(repr=False)
    typical: TypicalRow | None = field(repr=False)
    group: int | None = None
    outcome: Estimate | None = field(default=None, repr=False)
    rule: SliceRule | None = field(default=None, repr=False)
    description: str | None = field(default=None, repr=False)  # the automatic name, where `name` is one that was given
    share_before: float | None = field(default=None, repr=False)  # at the fit, where these are new rows
    shape: dict[str, float] | None = field(default=None, repr=False)  # by period, where rows are compared by shape
    stability: float | None = None  # the mean Jaccard index with its best match in resamples
    outcomes: dict[str, Estimate] | None = field(default=None, repr=False)  # by column; `outcome` is the first


@dataclass(frozen=True)
class Share:
    """A group of another grouping."""

    name: str
    share: float


@dataclass(frozen=True)
class Grouping:
    """Groups that the rows also form, in the columns that the option `use` would pick. `kind` is their verdict."""

    use: tuple[str, ...]
    kind: str
    groups: tuple[Share, ...]
    sentence: str


@dataclass(frozen=True)
class SegmentBorders:
    """Which borders between neighbouring segments are gaps, and which are cuts through a continuum."""

    sentence: str
    pairs: tuple[Border, ...]

    @classmethod
    def of(cls, pairs: tuple[Border, ...]) -> "SegmentBorders":
        """The borders, with their sentence."""

        def between(kind: BorderKind) -> str:
            return listed([f"{pair.first} from {pair.second}" for pair in pairs if pair.kind == kind], most=4)

        said = ["Segments are slices to work with."]
        if gaps := between("gap"):
            said.append(f"A gap parts segment {gaps}.")
        if blends := between("blend"):
            said.append(f"A real but blurred border parts segment {blends}.")
        if not (gaps or blends):
            said.append("Their borders are cuts through a continuum, with no evidence of a gap.")
        elif between("cut"):
            said.append("The other borders are cuts through a continuum.")
        return cls(" ".join(said), pairs)


@dataclass(frozen=True)
class Edit:
    """A "merge" or a "split", from the numbers `before` to those `after`. `border` is a real one that it removed."""

    kind: str
    noun: str
    before: tuple[int, ...]
    after: tuple[int, ...]
    sentence: str
    border: str | None = None


@dataclass(frozen=True)
class Method:
    """How the groups were found. `chosen` says, a sentence each, what was picked on the user's behalf."""

    name: str
    description: str
    parameters: dict[str, float | int | str]
    chosen: tuple[str, ...] = ()


@dataclass(frozen=True)
class Driver:
    """A column, and the share of its variation that the groups explain."""

    column: str
    explained: float


@dataclass(frozen=True)
class Outcome:
    """A column that was kept out of the clustering, and what comparing it across the groups shows."""

    column: str
    measure: str  # "mean spend", "share with Churn Yes"
    overall: Estimate
    sentence: str
    is_date: bool = False  # its estimates are in days since 1970
