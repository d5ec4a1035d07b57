"""Cyclic columns. Seen from the side an even ring has two modes, and a cut through a crowd makes two of it.

So a circle with an empty stretch is cut there, and is a number. Any other is filled in, and is a disc.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from untaught.core.arrays import Array, Matrix, Vector
from untaught.features.origin import Origin
from untaught.tables.plain import quietest_place
from untaught.verdict.prepare.dither_categories import LinearMap
from untaught.verdict.prepare.dither_numbers import BELL, turns

SHORTEST_GAP = 1 / 8  # of a turn: three hours
STEPS_IN_GAP = 1.5  # so the space between two weekdays is none
NEARLY_EMPTY = 0.05  # of the rows that an even spread would put there
MEAN_RADIUS = 2 / 3  # of the points of a unit disc


def cosines_of(origins: Sequence[Origin] | None) -> list[int]:
    """The first column of each circle."""
    return [at for at, origin in enumerate(origins or ()) if origin.kind == "turn"][::2]


def find_cuts(rows: Array, origins: Sequence[Origin] | None) -> dict[int, float]:
    """By their first columns, where the circles that have an empty stretch can be cut."""
    cuts = {}
    for at in cosines_of(origins):
        cut = quietest_place(turns(rows, at, 0.0), 1.0)
        width = max(SHORTEST_GAP, STEPS_IN_GAP * _step(rows, at))
        if np.mean(turns(rows, at, cut - width / 2) < width) <= NEARLY_EMPTY * width:
            cuts[at] = cut
    return cuts


def cut_open(rows: Array, origins: Sequence[Origin], cuts: dict[int, float]) -> tuple[Matrix, list[Origin]]:
    """With each of those cosines replaced by a number, its angle."""
    opened = rows.astype(np.float64)
    for at, cut in cuts.items():
        opened[:, at] = turns(rows, at, cut)
    return opened, [replace(origin, kind="number") if at in cuts else origin for at, origin in enumerate(origins)]


def smooth_circle(column: int, rows: Array, rng: Generator) -> tuple[LinearMap, Matrix]:
    """The map of a cosine and its sine, and their rows spread at random over the sectors that they stand for."""
    angles = 2 * np.pi * (turns(rows, column, 0.0) + _step(rows, column) * rng.uniform(-0.5, 0.5, len(rows)))
    disc = np.sqrt(rng.random(len(rows)))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    factor = BELL / np.sqrt(disc.var(axis=0).sum())
    slope = factor * MEAN_RADIUS / (_radii(rows, column).max() or 1.0)
    return LinearMap(np.array([column, column + 1]), slope * np.eye(2), np.zeros(2)), disc * factor


def _radii(rows: Array, column: int) -> Vector:
    return np.hypot(rows[:, column], rows[:, column + 1], dtype=np.float64)


def _step(rows: Array, column: int) -> float:
    """The least distance between two values, in turns. Blanks were filled inside the circle, and are none."""
    radii = _radii(rows, column)
    values = np.unique(turns(rows, column, 0.0)[np.isclose(radii, radii.max())].round(6) % 1)
    return float(np.diff(values, append=values[0] + 1).min())
