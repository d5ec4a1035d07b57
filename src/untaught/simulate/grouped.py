"""Shapes with real groups. A `scale` below 1 moves the groups together, or blurs them, until they cannot be told."""

import random

import numpy as np
from numpy.random import Generator

from untaught.core.arrays import NOISE, Array, Indices
from untaught.core.errors import require_count, require_number
from untaught.simulate.simulated import Simulated, rotation, stacked, with_categories

APART = 7.0  # standard deviations between neighbouring centres at scale 1
ARROW_CENTRES = ((0, -12), (2, 10), (-13, -1))


def arrows(scale: float = 1.0, *, each: int = 30, scatter: float = 4.0, seed: int = 0) -> Simulated:
    """Three kinds of arrow shot at a target, `each` of a kind, every kind with an aim of its own.

    The aims are (0, -12), (2, 10) and (-13, -1), times `scale`. At 1 the kinds are plain to see, at 0.6 they blend,
    and at 0.25 no method can tell them apart, though k-means still returns three tidy groups.

    Parameters
    ----------
    scale : float, default=1.0
        A factor on the aims.
    each : int, default=30
        The arrows of each kind.
    scatter : float, default=4.0
        The standard deviation of a shot around its aim.
    seed : int, default=0
        The same seed gives the same rows.

    Returns
    -------
    Simulated
        Where each arrow landed, and its kind.

    Examples
    --------
    >>> from untaught.simulate import arrows
    >>> arrows(seed=3).rows.shape
    (90, 2)
    """
    scale = require_number("scale", scale)
    scatter = require_number("scatter", scatter)
    each = require_count("each", each)
    gauss = random.Random(require_count("seed", seed, 0)).gauss
    shots = [[[gauss(x * scale, scatter), gauss(y * scale, scatter)] for _ in range(each)] for x, y in ARROW_CENTRES]
    return stacked([np.array(kind) for kind in shots])


def balls(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Round Gaussians of one size."""
    centres = spaced_centres(rng, n_groups, n_columns) * APART * scale
    sizes = _sizes(n_rows, np.ones(n_groups))
    return stacked([rng.normal(centre, 1, (size, n_columns)) for centre, size in zip(centres, sizes, strict=True)])


def stretched(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Long, slanted Gaussians side by side."""
    made = balls(rng, n_rows, n_columns, n_groups, scale)
    return Simulated(made.rows * np.geomspace(6, 1, n_columns) @ rotation(rng, n_columns), made.labels)


def unequal(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Gaussians that differ tenfold in size and threefold in spread."""
    centres = spaced_centres(rng, n_groups, n_columns) * APART * scale
    sizes = _sizes(n_rows, np.geomspace(10, 1, n_groups))
    spreads = rng.permutation(np.geomspace(1.2, 0.4, n_groups))
    groups = zip(centres, spreads, sizes, strict=True)
    return stacked([rng.normal(centre, spread, (size, n_columns)) for centre, spread, size in groups])


def rings(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Rings, one inside the next."""
    radii = np.arange(1, n_groups + 1)
    angles = [rng.uniform(0, 2 * np.pi, size) for size in _sizes(n_rows, radii)]
    return _blurred(rng, [r * np.exp(1j * a) for r, a in zip(radii, angles, strict=True)], n_columns, 0.08 / scale)


def moons(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Crescents that hook into each other."""
    arcs = [np.exp(1j * rng.uniform(0, np.pi, size)) for size in _sizes(n_rows, np.ones(n_groups))]
    curves = [1.3 * at + (0.35j - arc if at % 2 else arc) for at, arc in enumerate(arcs)]
    return _blurred(rng, curves, n_columns, 0.06 / scale)


def spirals(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """The arms of a spiral."""
    turns = [np.sqrt(rng.uniform(0.1, 2, size)) for size in _sizes(n_rows, np.ones(n_groups))]
    curves = [turn * np.exp(2j * np.pi * (turn + at / n_groups)) for at, turn in enumerate(turns)]
    return _blurred(rng, curves, n_columns, 0.06 / n_groups / scale)


def noisy(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Round Gaussians, with a fifth of the rows strewn over them as noise."""
    n_noise = min(n_rows // 5, n_rows - n_groups)
    made = balls(rng, n_rows - n_noise, n_columns, n_groups, scale)
    noise = rng.uniform(made.rows.min(axis=0) - 2, made.rows.max(axis=0) + 2, (n_noise, n_columns))
    return Simulated(np.vstack([made.rows, noise]), np.append(made.labels, np.full(n_noise, NOISE, np.int32)))


def mixed(rng: Generator, n_rows: int, n_columns: int, n_groups: int, scale: float) -> Simulated:
    """Numbers in unlike units, and categories in which each group has a favourite level."""
    n_numbers = n_columns // 2
    n_levels = min(max(n_groups, 3), 8)
    made = balls(rng, n_rows, n_numbers, n_groups, 0.7 * scale)
    codes = []
    for _ in range(n_columns - n_numbers):
        favourites = rng.permutation(n_levels)[made.labels % n_levels]
        codes.append(np.where(rng.random(n_rows) < 0.9 * scale, favourites, rng.integers(n_levels, size=n_rows)))
    return with_categories(made.rows * 10.0 ** rng.integers(0, 4, n_numbers), codes, made.labels)


def spaced_centres(rng: Generator, n_groups: int, n_columns: int) -> Array:
    """Random centres, each from 1 to 1.3 away from an earlier one and at least 1 from all."""
    centres = np.zeros((1, n_columns))
    while len(centres) < n_groups:
        step = rng.normal(size=n_columns)
        centre = rng.choice(centres) + step / np.linalg.norm(step) * rng.uniform(1, 1.3)
        if np.linalg.norm(centres - centre, axis=1).min() >= 1:
            centres = np.vstack([centres, centre])
    return centres


def _sizes(n_rows: int, weights: Array) -> Indices:
    """Group sizes in proportion to `weights`, none empty."""
    ends = np.round(np.cumsum(weights) / weights.sum() * (n_rows - len(weights))).astype(np.int64)
    return np.diff(ends, prepend=0) + 1


def _blurred(rng: Generator, curves: list[Array], n_columns: int, blur: float) -> Simulated:
    """Curves in the complex plane as rows. With more than two columns, the plane lies at a random angle."""
    made = stacked([np.c_[curve.real, curve.imag] for curve in curves])
    plane = np.eye(2) if n_columns == 2 else rotation(rng, n_columns)[:2]
    return Simulated(rng.normal(made.rows @ plane, blur), made.labels)
