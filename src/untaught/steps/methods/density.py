"""The methods that follow density, and find the number of groups themselves."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from untaught.cluster.dbscan import dbscan
from untaught.cluster.hdbscan import hdbscan
from untaught.cluster.k_distance import k_distance
from untaught.cluster.optics import optics
from untaught.core.arrays import Indices, Labels
from untaught.core.errors import OptionError, require_count
from untaught.core.messages import Message, option
from untaught.core.wording import number, percent, with_unit
from untaught.dataset.metric import Geometry
from untaught.findings.pictures import KDistances
from untaught.steps.methods.clustering import Clustering, Refit, described
from untaught.steps.methods.diagrams import dendrogram, k_distance_curve, reachability_plot
from untaught.steps.methods.settings import Settings

# the knee of the k-distance curve is clearest with few neighbours
KNEE_SAMPLES = 5
MOST_SAMPLES = 20
SMALLEST_SHARE = 0.02


def by_dbscan(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    min_samples, chosen = _min_samples(geometry, settings, KNEE_SAMPLES)
    eps, curve = _eps(geometry, settings, min_samples, chosen)
    fit = dbscan(geometry.space, eps, min_samples)
    method = described("DBSCAN", geometry, settings, chosen, eps=curve.eps, min_samples=min_samples)
    refit = _refit(geometry, partial(dbscan, eps=eps), min_samples=min_samples)
    return Clustering(fit.labels, fit.model, method, diagram=curve, refit=refit)


def by_optics(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    """Cut at one eps or, given a smallest size, take the valleys of the plot at any depth."""
    if settings.eps is not None and settings.min_size is not None:
        raise OptionError("{method:optics} takes {eps} or {min_size}, but not both.")
    if settings.min_size is None:
        min_samples, chosen = _min_samples(geometry, settings, KNEE_SAMPLES)
        eps, curve = _eps(geometry, settings, min_samples, chosen)
        options: dict[str, Any] = {"extraction": "dbscan", "eps": eps}
        counts = {"min_samples": min_samples}
        used = {"eps": curve.eps}
    else:
        min_samples, chosen = _min_samples(geometry, settings)
        size = _min_size(geometry, settings, chosen)
        options = {}
        counts = {"min_samples": min_samples, "min_cluster_size": size}
        used = {"min_size": size}
    options |= counts
    run = partial(optics, **options)
    fit = run(geometry.space)
    order = fit.ordering.order
    plot = reachability_plot(fit.ordering.reachability[order] * geometry.scale, fit.labels[order])
    method = described("OPTICS", geometry, settings, chosen, min_samples=min_samples, **used)
    return Clustering(fit.labels, fit.model, method, diagram=plot, refit=_refit(geometry, run, **counts))


def by_hdbscan(geometry: Geometry, settings: Settings, seed: int) -> Clustering:
    min_samples, chosen = _min_samples(geometry, settings)
    size = _min_size(geometry, settings, chosen)
    run = partial(hdbscan, epsilon=(settings.eps or 0) / geometry.scale)
    counts: dict[str, Any] = {"min_cluster_size": size, "min_samples": min_samples}
    fit = run(geometry.space, **counts)
    method = described("HDBSCAN", geometry, settings, chosen, min_samples=min_samples, min_size=size)
    diagram = dendrogram(fit.linkage, fit.labels, least=size)
    return Clustering(fit.labels, fit.model, method, diagram=diagram, refit=_refit(geometry, run, **counts))


def _refit(geometry: Geometry, run: Callable[..., Any], **counts: int) -> Refit:
    """Counts of rows shrink with the resample, so that the same density is asked for."""

    def refit(some: Indices) -> Labels:
        share = len(some) / len(geometry.rows)
        fewer = {name: max(round(share * count), 2) for name, count in counts.items()}
        return run(geometry.space.subset(some), **fewer).labels

    return refit


def _eps(geometry: Geometry, settings: Settings, min_samples: int, chosen: list[str]) -> tuple[float, KDistances]:
    """eps in the space's own unit, and the curve in the user's."""
    curve = k_distance(geometry.space, min_samples)
    given = settings.eps
    shown = curve.eps * geometry.scale if given is None else given
    source = "from the knee of the k-distance curve" if given is None else "as given"
    chosen.append(f"eps is {with_unit(number(shown), geometry.unit)}, {source}.")
    eps = curve.eps if given is None else given / geometry.scale
    return eps, k_distance_curve(curve.distances * geometry.scale, min_samples, shown)


def _min_samples(geometry: Geometry, settings: Settings, most: int = MOST_SAMPLES) -> tuple[int, list[str]]:
    """Twice the columns is the usual rule; larger tables need more, or chance clumps pass for dense."""
    n_rows, n_columns = geometry.rows.shape
    if settings.min_samples is not None:
        if require_count(option("min_samples"), settings.min_samples, 2) > n_rows:
            raise OptionError(
                "{min_samples} is {given:,}, but there are only {n:,} rows.", given=settings.min_samples, n=n_rows
            )
        if geometry.dataset.share_at_hand < 1:
            return settings.min_samples, [
                Message("{min_samples} counts neighbours in the sample of {n:,} rows.", n=n_rows)
            ]
        return settings.min_samples, []
    chosen = int(min(max(2 * n_columns, 5, np.log(n_rows)), most, max(n_rows // 10, 2)))
    return chosen, [Message("Density is read from {n} neighbouring rows ({min_samples}).", n=chosen)]


def _min_size(geometry: Geometry, settings: Settings, chosen: list[str]) -> int:
    n_rows = len(geometry.rows)
    share = geometry.dataset.share_at_hand
    if settings.min_size is not None:
        size = max(round(share * require_count(option("min_size"), settings.min_size, 2)), 2)
        if share < 1:
            chosen.append(Message("{min_size:{given}} is {n:,} rows of the sample.", given=settings.min_size, n=size))
        return size
    # In a small table, chance clumps hold more than the smallest share.
    size = max(round(SMALLEST_SHARE * n_rows), round(n_rows**0.5), min(5, n_rows // 2), 2)
    part = f"{percent(size / n_rows)} of the {'sample' if share < 1 else 'table'}"
    chosen.append(Message("A group needs {n:,} rows ({min_size}), {part}.", n=size, part=part))
    return size
