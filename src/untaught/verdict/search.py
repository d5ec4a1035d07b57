"""What a table's rows show, found without any labels. Both `auto_cluster` and `judge` rest on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from untaught.core.arrays import Array, Labels, Matrix
from untaught.core.blas import serial_blas
from untaught.core.pool import run_tasks
from untaught.core.seeds import Seed
from untaught.features.origin import Origin
from untaught.findings.verdict import ALPHA
from untaught.tables.roles.panel import NO_DESIGN, Design
from untaught.verdict.border_profiles import neighbouring
from untaught.verdict.class_search import ClassSearch
from untaught.verdict.correlation_check import is_only_correlation
from untaught.verdict.decide import CLASSES, Grouping, caution_for, find_groups
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.given_k import describe
from untaught.verdict.gradient import gradient_ends
from untaught.verdict.islands import MANY, MOST_ROWS, UNCOUNTED, find_islands, has_jumps
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare.dependence import Thinning, thinning
from untaught.verdict.prepare.projections import MOST_DIMENSIONS, View, make_views
from untaught.verdict.prepare.sample import FEWEST_ROWS, Sample, draw_trusted, without_blanks
from untaught.verdict.projection_check import is_projection_artefact
from untaught.verdict.small_groups import with_small_groups

BY_CLASSES = "latent classes"
BY_ISLANDS = "dense spots far apart"
FEWEST_IN_GROUP = 5
LEVELS_EXPLAINED = 0.03
BLEND_COST = 0.2  # nats: a narrow view of categories may cut one group by a level, and lose a real gap for it
BLEND_DEPTH = 0.4
WIDE_BONUS = 0.2  # nats: fewer axes lose what keeps many curved sheets whole, and then cut them


@dataclass(frozen=True)
class Found:
    """The groups in the best view, a model of them, and the group in which it places each row of the sample."""

    grouping: Grouping
    model: PieceModel
    labels: Labels
    with_levels: bool
    method: str
    is_capped: bool = False  # there may be more groups than can be counted


@dataclass(frozen=True)
class Evidence:
    """`found` is None where the rows are too few, or all the same; `classes` where they do not suit the table.

    Where rows depend on each other, `thinning` says which were kept, and `unthinned` what all of them would show.
    """

    rows: Matrix
    origins: Sequence[Origin] | None
    sample: Sample
    view: View
    found: Found | None
    classes: ClassSearch | None = None
    thinning: Thinning | None = None
    unthinned: "Evidence | None" = None

    @cached_property
    def n_real(self) -> int:
        """How many groups the rows themselves form."""
        return len(np.unique(self.found.labels)) if self.found and self.found.grouping.real else 1

    @cached_property
    def gradient(self) -> tuple[str, str] | None:
        """The ends of the axis along which the rows mostly vary, if there is one."""
        return gradient_ends(self.rows[self.sample.chosen], self.origins)


def gather_evidence(
    rows: Matrix,
    origins: Sequence[Origin] | None,
    seed: Seed,
    trusted: Array | None = None,
    design: Design = NO_DESIGN,
    alpha: float = ALPHA,
) -> Evidence:
    """Look for groups in each view of a sample of the `trusted` rows, and keep the view that shows them best."""
    caution = caution_for(alpha)
    sample = without_blanks(draw_trusted(rows, seed, trusted), rows, origins or ())
    with serial_blas():
        if len(sample.chosen) < len(sample.pool):
            sample = with_small_groups(rows, sample, origins)
        evidence = search(rows, sample, origins, caution)
        found = evidence.found
        sample = evidence.sample
        chosen = sample.chosen
        if found is None or not found.grouping.real or not np.ptp(found.labels):
            return evidence
        measured = [not origin.is_date and origin.kind == "number" for origin in origins] if origins else slice(None)
        if not (thinned := thinning(rows[chosen][:, measured], chosen, found.labels, design)):
            return evidence
        kept = chosen[thinned.kept]
        independent = search(rows, replace(sample, chosen=kept, pool=kept), origins, caution)
        return replace(independent, sample=replace(sample, chosen=kept), thinning=thinned, unthinned=evidence)


def search(rows: Matrix, sample: Sample, origins: Sequence[Origin] | None, caution: float) -> Evidence:
    """Among rows that count as independent, with `caution` as the factor on the critical values."""
    chosen = rows[sample.chosen]
    views = make_views(chosen, origins)
    if len(chosen) < FEWEST_ROWS or not views[0].projection.maps:
        return Evidence(rows, origins, sample, views[-1], None)
    classes = ClassSearch.of(chosen, origins)
    # Where classes tell all, they place rows better than a dithered view can. Otherwise gaps in density go first.
    if classes and classes.tell_all and (model := classes.proven(caution * CLASSES)):
        return Evidence(rows, origins, sample, *_by_classes(model, views, chosen), classes)
    view, found = _by_density(views, chosen, caution)
    if classes and not found.grouping.real and not classes.tell_all and (model := classes.proven(caution * CLASSES)):
        view, found = _by_classes(model, views, chosen)
    evidence = Evidence(rows, origins, sample, view, found, classes)
    if has_jumps(found.grouping.measured.graph):
        return _by_islands(evidence) or evidence
    if evidence.n_real < MANY:
        return evidence
    islands = find_islands(views[0].rows)
    if islands and islands.n_groups <= evidence.n_real:
        return evidence
    capped = replace(evidence, found=replace(found, is_capped=evidence.n_real >= UNCOUNTED))
    return (_by_islands(evidence) if islands else None) or capped


def _by_islands(evidence: Evidence) -> Evidence | None:
    """The islands in a larger sample, where they are more than the groups that were found."""
    sample = evidence.sample.enlarged(MOST_ROWS)
    chosen = evidence.rows[sample.chosen]
    view = make_views(chosen, evidence.origins)[0]
    if not (islands := find_islands(view.rows)) or islands.n_groups <= evidence.n_real:
        return None
    model = PieceModel.of(chosen.shape[1], view.projection, islands.mixture, islands.groups, view.rows)
    labels = model.predict(chosen)
    grouping = Grouping.of_labels(Measurements(view.rows), labels.astype(np.int64), islands.n_groups)
    found = Found(grouping, model, labels, view.levels is not None, BY_ISLANDS, islands.is_capped)
    return replace(evidence, sample=sample, view=view, found=found)


def _by_classes(model: PieceModel, views: Sequence[View], rows: Matrix) -> tuple[View, Found]:
    """Their borders are measured along the fewest axes of all columns that have room for them."""
    n_groups = int(model.groups.max()) + 1
    whole = [view for view in views if view.columns.shape == views[-1].columns.shape]
    view = next((view for view in whole[::-1] if view.rows.shape[1] >= n_groups - 1), whole[0])
    labels = model.predict(rows)
    grouping = Grouping.of_labels(Measurements(view.rows), labels.astype(np.int64), n_groups)
    return view, Found(grouping, model, labels, view.levels is not None, BY_CLASSES)


def _by_density(views: Sequence[View], rows: Matrix, caution: float) -> tuple[View, Found]:
    searches = [partial(find_groups, Measurements(view.rows), caution) for view in views]
    groupings = run_tasks(searches, "Looking for groups")
    view, grouping = _best(views, groupings, rows, caution)
    model = PieceModel.of(rows.shape[1], view.projection, *grouping.pieces(), view.rows)
    sizes = np.bincount(labels := model.predict(rows), minlength=grouping.n_groups)
    if sizes.min() < FEWEST_IN_GROUP <= sizes.max():
        model = model.only(sizes >= FEWEST_IN_GROUP)
        labels = model.predict(rows)
    return view, Found(grouping, model, labels, view.levels is not None, describe(grouping))


def _best(views: Sequence[View], groupings: list[Grouping], rows: Matrix, caution: float) -> tuple[View, Grouping]:
    """A check for an artefact can be a search of its own, so only a view that would win takes it."""
    merits = list(map(_merit, views, groupings))
    while True:
        at = merits.index(max(merits))
        view = views[at]
        grouping = groupings[at]
        if not (is_projection_artefact(view, grouping, caution) or is_only_correlation(view, grouping, rows, caution)):
            return view, grouping
        groupings[at] = replace(grouping, real=False)
        merits[at] = _merit(view, groupings[at])


def _merit(view: View, grouping: Grouping) -> tuple[bool, bool, float]:
    """Real groups first; then those that the categories take part in; then the view that tells the most apart."""
    sizes = np.bincount(grouping.labels)
    shares = sizes[sizes > 0] / sizes.sum()
    with_levels = False
    if view.levels is not None:
        levels = view.levels - view.levels.mean(axis=0)
        sums = np.array([np.bincount(grouping.labels, column) for column in levels.T])
        explained = (sums**2 / np.maximum(sizes, 1)).sum() / (levels**2).sum()
        with_levels = bool(explained > LEVELS_EXPLAINED + 2 * len(sizes) / sizes.sum())
    bonus = WIDE_BONUS * (view.rows.shape[1] > MOST_DIMENSIONS and grouping.n_groups > 3)
    if with_levels and grouping.real and _some_blend(grouping):
        bonus -= BLEND_COST
    return grouping.real, with_levels, float(bonus - shares @ np.log(shares))


def _some_blend(grouping: Grouping) -> bool:
    measured = grouping.measured
    if np.bincount(grouping.labels, minlength=grouping.n_groups).min() == 0:
        return True
    pairs = neighbouring(measured.rows, measured.graph, grouping.labels)
    return any(grouping.valley(*pair).depth > BLEND_DEPTH for pair in pairs)
