"""Groups of any shape, their number, and whether they are real."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Labels, Matrix, Vector, as_matrix
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError, require_count
from untaught.core.order import rank_by_size
from untaught.core.seeds import Seed
from untaught.features.origin import Origin
from untaught.findings.verdict import ALPHA, Verdict
from untaught.neighbors.distinct import distinct_rows
from untaught.reduce.pca import pca
from untaught.tables.roles.panel import NO_DESIGN, Design
from untaught.verdict.embeddings import N_STARTS, find_themes, has_axes
from untaught.verdict.given_k import GroupedMixture, best_guess, centroids, with_k
from untaught.verdict.judge import verdict_on
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare.dither import coordinates
from untaught.verdict.search import BY_CLASSES, Evidence, gather_evidence


@dataclass(frozen=True)
class AutoFit:
    """Groups are numbered by size. Under "none", `labels` is all zeros and `guess` is the best partition on offer."""

    labels: Labels
    guess: Labels
    confidence: Vector
    verdict: Verdict
    method: str
    model: PieceModel
    evidence: Evidence = field(repr=False)
    draws_themes: bool = False  # of texts, pictures or vectors
    topics: Matrix | None = field(default=None, repr=False)  # the directions of those inside the themes

    def judge(self, labels: Any) -> Verdict:
        """The verdict on other labels for the same rows, such as segments, without a second search."""
        return verdict_on(self.evidence, labels)


def auto_cluster(
    data: Any,
    *,
    k: int | None = None,
    seed: Seed = 0,
    origins: Sequence[Origin] | None = None,
    trusted: Any = None,
    design: Design = NO_DESIGN,
    alpha: float = ALPHA,
) -> AutoFit:
    """Find the groups that the evidence supports or, with `k`, that many by the model that suits the rows.

    >>> from untaught import simulate
    >>> fit = auto_cluster(simulate.make("rings").rows)
    >>> fit.verdict.kind, np.bincount(fit.labels)
    ('distinct', array([400, 200]))
    """
    rows = as_matrix(data)
    if k is not None:
        require_count("The number of groups (k)", k)
    evidence = gather_evidence(rows, origins, seed, trusted, design, alpha)
    is_proven = k is None and evidence.found is not None and evidence.found.grouping.real
    # Independent rows decide what is real. A partition that claims nothing is better drawn from all rows.
    drawn_from = evidence if is_proven else evidence.unthinned or evidence
    with serial_blas():
        themes = find_themes(drawn_from, origins or (), k) if has_axes(origins) else None
        model, method = (themes.model, "k-means") if themes else _best_model(drawn_from, k)
    model, guess, confidence = _by_size(model, rows)
    verdict = verdict_on(evidence, guess if is_proven or k else np.zeros_like(guess))
    if k is None and verdict.kind == "none":
        model = model.renamed(np.zeros(model.groups.max() + 1))
        return AutoFit(np.zeros_like(guess), guess, np.ones(len(rows)), verdict, "one group", model, evidence)
    topics = themes.topics if themes else None
    return AutoFit(guess, guess.copy(), confidence, verdict, method, model, evidence, themes is not None, topics)


def _best_model(evidence: Evidence, k: int | None) -> tuple[PieceModel, str]:
    """The model, and its name."""
    found = evidence.found
    if k is not None:
        return _model_with_k(evidence, k)
    if found is None:
        return _model(evidence, centroids(evidence.view.rows, min(2, len(evidence.view.rows)))), "k-means"
    if found.grouping.real:
        return found.model, found.method
    if (classes := evidence.classes) and classes.best.k > 1:
        return classes.model(classes.best, np.arange(classes.best.k)), "a guess"
    return _model(evidence, best_guess(found.grouping)), "a guess"


def _model(evidence: Evidence, pieces: GroupedMixture) -> PieceModel:
    return PieceModel.of(evidence.rows.shape[1], evidence.view.projection, *pieces, evidence.view.rows)


def _model_with_k(evidence: Evidence, k: int) -> tuple[PieceModel, str]:
    """Rows that were spread to break their ties may leave a group with no real row: then k-means on the real ones."""
    chosen = evidence.rows[evidence.sample.chosen]
    placed = evidence.view.projection.transform(chosen)
    if k > (n_distinct := len(distinct_rows(placed).first)):
        raise InputError(f"Cannot make {k:,} groups of {n_distinct:,} different rows. Ask for fewer groups.")
    if found := evidence.found:
        if found.grouping.real and len(np.unique(found.labels)) == k:
            return found.model, found.method
        by_density = found.grouping.real and found.method != BY_CLASSES
        if not by_density and evidence.classes and (model := evidence.classes.with_k(k)):
            return model, BY_CLASSES
        n_axes = evidence.view.rows.shape[1]
        if 2 * evidence.n_real <= k and n_axes < min(k - 1, evidence.view.columns.shape[1]):
            return _on_more_axes(evidence, k), "k-means"
        pieces, method = with_k(found.grouping, k, chosen)
        if len(np.unique((model := _model(evidence, pieces)).predict(chosen))) == k:
            return model, method
    return _model(evidence, centroids(placed, k)), "k-means"


def _on_more_axes(evidence: Evidence, k: int) -> PieceModel:
    """The centres of k groups span k - 1 axes, where a view has only as many as its rows can fill.

    It is for a `k` far above the groups that were found, which are otherwise cut further.
    """
    chosen = evidence.rows[evidence.sample.chosen]
    projection = evidence.view.projection
    table = coordinates(projection.maps, chosen)
    projection = replace(projection, axes=np.ascontiguousarray(pca(table, min(2 * k, *table.shape)).components.T))
    rows = projection.transform(chosen)
    return PieceModel.of(chosen.shape[1], projection, *centroids(rows, k, N_STARTS), rows)


def _by_size(model: PieceModel, rows: Matrix) -> tuple[PieceModel, Labels, Vector]:
    labels, confidence = model.place(rows)
    sizes = np.bincount(labels, minlength=model.groups.max() + 1)
    names = rank_by_size(sizes)[:-1]
    return model.renamed(names), names[labels], confidence
