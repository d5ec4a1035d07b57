"""The methods that must be told k. Where the user did not tell them, each k is tried."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from untaught.cluster.gaussians import COVARIANCES
from untaught.cluster.hierarchy import agglomerate
from untaught.cluster.kmeans import kmeans
from untaught.cluster.medoids import kmedoids
from untaught.cluster.mixture import gaussian_mixture
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.errors import require_choice
from untaught.core.messages import option
from untaught.dataset.metric import Geometry
from untaught.findings.groups import Method
from untaught.findings.pictures import Elbow
from untaught.metrics.silhouette import mean_silhouettes
from untaught.steps.methods.choose_k import choose_k, kmeans_elbow, scored_rows, some_rows
from untaught.steps.methods.clustering import Clustering, described
from untaught.steps.methods.diagrams import dendrogram
from untaught.steps.methods.settings import Settings
from untaught.stream.kmeans import kmeans_in_parts
from untaught.stream.mixture import mixture_in_parts
from untaught.verdict.embeddings import N_STARTS, has_axes

MOST_MEDOID_ROWS = 2000  # on which to try each k


def by_kmeans(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    elbow = kmeans_elbow(geometry.rows, settings.k, geometry.metric, seed)
    n_init = N_STARTS if has_axes(geometry.origins) else 1
    asked = {"k": elbow.chosen, "metric": geometry.metric, "n_init": n_init, "seed": seed}
    adds_up = geometry.metric != "manhattan"  # medians do not
    at_once = partial(kmeans, weights=geometry.weights, **asked)
    model = geometry.whole.fit(at_once, partial(kmeans_in_parts, **asked) if adds_up else None).model
    method = _told("k-means", geometry, settings, elbow)
    return Clustering(model.predict(geometry.rows), model, method, elbow, refit=partial(_refit, geometry, at_once))


def by_kmedoids(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    some = scored_rows(geometry.rows, settings.k, seed, MOST_MEDOID_ROWS)
    sample = geometry.space.subset(some)
    elbow = _by_silhouette(geometry, some, lambda k: kmedoids(sample, k, seed=seed).labels, settings.k)
    fit = kmedoids(geometry.space, elbow.chosen, seed=seed)

    def refit(some: Indices) -> Labels:
        return kmedoids(geometry.space.subset(some), elbow.chosen, seed=seed).labels

    return Clustering(fit.labels, fit.model, _told("k-medoids", geometry, settings, elbow), elbow, refit=refit)


def by_mixture(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    sample = geometry.rows[some_rows(len(geometry.rows), seed)]
    # A full covariance takes more rows to measure than a wide table has.
    covariance = settings.covariance or ("full" if len(sample) >= 10 * sample.shape[1] else "diag")
    require_choice(option("covariance"), covariance, COVARIANCES)
    floor = rounding_variances(sample)

    def scorer(ks: range) -> tuple[list[Labels], Vector]:
        fits = [gaussian_mixture(sample, k, covariance=covariance, floor=floor, seed=seed) for k in ks]
        return [fit.labels for fit in fits], np.array([fits[0].bic - fit.bic for fit in fits])

    elbow = choose_k(sample, scorer, "Gain in BIC", settings.k)
    at_once = partial(gaussian_mixture, k=elbow.chosen, covariance=covariance, floor=floor, n_init=3, seed=seed)
    fit = at_once(geometry.rows, weights=geometry.weights)
    method = _told(
        f"a Gaussian mixture with {covariance} covariances", geometry, settings, elbow, covariance=covariance
    )
    in_parts = partial(mixture_in_parts, k=elbow.chosen, covariance=covariance, start=fit.model, floor=floor)
    model = geometry.whole.fit(lambda _: fit, in_parts if geometry.weights is None else None).model
    return Clustering(model.predict(geometry.rows), model, method, elbow, refit=partial(_refit, geometry, at_once))


def by_hierarchical(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    linkage = settings.linkage or ("ward" if geometry.metric == "euclidean" else "average")
    hierarchy = agglomerate(geometry.space, linkage)
    some = scored_rows(geometry.rows, settings.k, seed)
    elbow = _by_silhouette(geometry, some, lambda k: hierarchy.cut(k).labels[some], settings.k)
    cut = hierarchy.cut(elbow.chosen)
    method = _told(f"a hierarchy by {linkage} linkage", geometry, settings, elbow, linkage=linkage)

    def refit(some: Indices) -> Labels:
        return agglomerate(geometry.space.subset(some), linkage).cut(elbow.chosen).labels

    return Clustering(cut.labels, cut.model, method, elbow, dendrogram(hierarchy.linkage, cut.labels), refit=refit)


def rounding_variances(rows: Matrix) -> Vector | None:
    """What rounding to each column's step hides; None if no column is coarse.

    Without this floor, a Gaussian gains without limit by shrinking onto one level, and BIC asks for ever more of them.
    """
    levels = [np.unique(column) for column in rows.T]
    if all(2 * len(own) > len(rows) for own in levels):
        return None
    return np.array([np.median(np.diff(own)) if len(own) > 1 else 1.0 for own in levels]) ** 2 / 12


def _refit(geometry: Geometry, run: Callable[..., Any], some: Indices) -> Labels:
    """Unweighted where these rows have no weight at all."""
    weights = geometry.weights
    own = weights[some] if weights is not None and weights[some].any() else None
    return run(geometry.rows[some], weights=own).labels


def _by_silhouette(geometry: Geometry, some: Indices, labels_for: Callable[[int], Labels], k: int | None) -> Elbow:
    space = geometry.space.subset(some)

    def scorer(ks: range) -> tuple[list[Labels], Vector]:
        labellings = [labels_for(k) for k in ks]
        scores = np.full(len(ks), np.nan)
        if split := [at for at, labels in enumerate(labellings) if np.ptp(labels)]:
            scores[split] = mean_silhouettes(
                geometry.rows[some], [labellings[at] for at in split], space.metric, None, 0
            )
        return labellings, scores

    return choose_k(geometry.points[some], scorer, "Silhouette", k)


def _told(name: str, geometry: Geometry, settings: Settings, elbow: Elbow, **parameters: Any) -> Method:
    scores = np.nan_to_num(elbow.scores, nan=-np.inf)
    reason = f"it scores best of those up to {elbow.ks[-1]}"
    if not settings.k and scores[elbow.chosen - 1] < scores.max():
        reason = "it is at the elbow, and the score only keeps rising"
    why = f"k = {elbow.chosen} was chosen: {reason} ({elbow.score_name})."
    return described(name, geometry, settings, [] if settings.k else [why], k=elbow.chosen, **parameters)
