"""Everything that one command found. A part that does not apply keeps its default."""

from dataclasses import dataclass, field

from untaught.core.messages import Assumption, Speller, in_python
from untaught.findings.advice import Advice
from untaught.findings.anomalies import Anomalies
from untaught.findings.communities import Communities
from untaught.findings.customers import Customers
from untaught.findings.gallery import Gallery
from untaught.findings.groups import Driver, Edit, Group, Grouping, Method, Outcome, SegmentBorders
from untaught.findings.model_use import Classes, Continuity, Drift, SliceRules
from untaught.findings.pictures import Diagram, Elbow, HeatMap, RowMap
from untaught.findings.profile import ProfileTable
from untaught.findings.recommendations import Recommendations
from untaught.findings.reduction import Reduction
from untaught.findings.rules import RuleSet
from untaught.findings.sampling import Sampling
from untaught.findings.scores import Score
from untaught.findings.segment_models import Comparison
from untaught.findings.topics import NearCopies, TopicSummary
from untaught.findings.verdict import Verdict

NOT_IN_SUMMARY = {"summary": False}


@dataclass(frozen=True)
class ColumnReading:
    """How a column was read, and why."""

    role: str
    note: str
    used: bool


@dataclass(frozen=True)
class Findings:
    """summary.json holds these fields under these names, except for those marked otherwise."""

    command: str
    source: str  # the file's name, without its folder
    n_rows: int
    columns: dict[str, ColumnReading] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    advice: tuple[Advice, ...] | None = None
    command_line: str | None = None
    sampling: Sampling | None = None

    verdict: Verdict | None = None
    method: Method | None = None
    groups: tuple[Group, ...] | None = None
    n_noise: int | None = None
    other_groupings: tuple[Grouping, ...] | None = None
    segments: tuple[Group, ...] | None = None
    segment_borders: SegmentBorders | None = None
    edits: tuple[Edit, ...] | None = None
    topics: TopicSummary | None = None
    near_copies: NearCopies | None = None
    slice_rules: SliceRules | None = None
    continuity: tuple[Continuity, ...] | None = None
    classes: Classes | None = None
    class_sizes: dict[str, int] | None = None  # of new rows; "" is no class
    drift: Drift | None = None
    basis: tuple[str, ...] | None = None  # what the groups rest on, a sentence each
    drivers: tuple[Driver, ...] | None = None
    outcome: Outcome | None = None  # the first of `outcomes`
    outcomes: tuple[Outcome, ...] | None = None
    profile: ProfileTable | None = None
    scores: dict[str, Score] | None = None
    agreement: dict[str, Score] | None = None  # with a known truth
    n_flagged: int | None = None
    anomalies: Anomalies | None = None
    rules: RuleSet | None = None
    elbow: Elbow | None = None
    gallery: Gallery | None = None
    reduction: Reduction | None = None
    customers: Customers | None = None
    helps: bool | None = None  # a model for each segment beats one for all
    comparison: Comparison | None = None
    communities: Communities | None = None
    recommendations: Recommendations | None = None
    heat_map: HeatMap | None = field(default=None, metadata=NOT_IN_SUMMARY)
    map: RowMap | None = field(default=None, metadata=NOT_IN_SUMMARY)
    diagram: Diagram | None = field(default=None, metadata=NOT_IN_SUMMARY)
    spell: Speller = field(default=in_python, metadata=NOT_IN_SUMMARY)  # for the options that the report itself names

    @property
    def assumptions(self) -> list[str]:
        """The notes that are shown first."""
        return [note for note in self.notes if isinstance(note, Assumption)]

    @property
    def other_notes(self) -> list[str]:
        """The notes that are no assumptions."""
        return [note for note in self.notes if not isinstance(note, Assumption)]

    @property
    def member(self) -> str:
        """What groups are made of."""
        return "node" if self.communities else "row"

    @property
    def n_members(self) -> int:
        """How many of those there are."""
        return self.communities.n_nodes if self.communities else self.n_rows

    @property
    def is_cut(self) -> bool:
        """Whether the segments are finer than the groups."""
        return len(self.segments or ()) > len(self.groups or ())

    @property
    def slice_noun(self) -> str:
        """What `slices` are called, and so the name of their column of labels."""
        return "segment" if self.is_cut else "group"

    @property
    def shown_continuity(self) -> list[Continuity]:
        """Segments that are the groups, or a lone group that is cut up, need no word of their own."""
        found = list(self.continuity or ())
        if len(found) == 2 and not self.is_cut:
            return found[:1] if found[0].n_kept == found[1].n_kept else found
        return found[1:] if len(found) == 2 and len(self.groups or ()) == 1 and not found[0].vanished else found

    @property
    def stability_note(self) -> str:
        """What the figure on the cards means, if they have one."""
        if len(self.slices) < 2 or all(each.stability is None for each in self.slices):
            return ""
        return (
            "Stability is how well each comes back in resamples of the rows, from 0 to 1; under 0.6, expect it to "
            "change with new data. It is no proof of a gap, as a continuum can be cut stably too."
        )

    @property
    def has_own_cards(self) -> bool:
        """Whether the command shows its segments in a way of its own."""
        return bool(self.customers or self.comparison)

    @property
    def slices(self) -> tuple[Group, ...]:
        """The finest partition: what the map is coloured by."""
        return (self.segments if self.is_cut else self.groups) or ()
