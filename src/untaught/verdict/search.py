"""What a table's rows show, found without any labels. Both `auto_cluster` and `judge` rest on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from untaught.core.arrays import Array, Labels, Matrix
from untaught.core.blas import serial_blas
from untaught.core.seeds import Seed
from untaught.features.origin import Origin
from untaught.findings.verdict import ALPHA
from untaught.tables.roles.panel import NO_DESIGN, Design
from untaught.verdict.class_search import ClassSearch
from untaught.verdict.decide import CLASSES, Grouping, caution_for
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.given_k import describe
from untaught.verdict.gradient import gradient_ends
from untaught.verdict.islands import MANY, MOST_ROWS, UNCOUNTED, find_islands, has_jumps
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare.dependence import Thinning, thinning
from untaught.verdict.prepare.projections import View, make_views
from untaught.verdict.prepare.sample import FEWEST_ROWS, Sample, draw_trusted, without_blanks
from untaught.verdict.small_groups import with_small_groups
from untaught.verdict.view_choice import best_view

BY_CLASSES = "latent classes"
BY_ISLANDS = "dense spots far apart"
FEWEST_IN_GROUP = 5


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
        return _by_islands(evidence, views[0]) or evidence
    if evidence.n_real < MANY:
        return evidence
    islands = find_islands(views[0].rows)
    if islands and islands.n_groups <= evidence.n_real:
        return evidence
    capped = replace(evidence, found=replace(found, is_capped=evidence.n_real >= UNCOUNTED))
    return (_by_islands(evidence, views[0]) if islands else None) or capped


def _by_islands(evidence: Evidence, widest: View) -> Evidence | None:
    """The islands in a larger sample, where they are more than the groups that were found."""
    sample = evidence.sample.enlarged(MOST_ROWS)
    chosen = evidence.rows[sample.chosen]
    view = widest if sample is evidence.sample else make_views(chosen, evidence.origins)[0]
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
    view, grouping = best_view(views, rows, caution)
    model = PieceModel.of(rows.shape[1], view.projection, *grouping.pieces(), view.rows)
    sizes = np.bincount(labels := model.predict(rows), minlength=grouping.n_groups)
    if sizes.min() < FEWEST_IN_GROUP <= sizes.max():
        model = model.only(sizes >= FEWEST_IN_GROUP)
        labels = model.predict(rows)
    return view, Found(grouping, model, labels, view.levels is not None, describe(grouping))
