"""Tight little groups that lie apart from the rest. Their rows are each other's neighbours, so none looks lonely."""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector

FEWEST_ROWS = 5
LARGEST_SHARE = 0.055
LEAST_RATIO = 1.8  # of the empty ring's outer radius to the clump's own
LEAST_GAP = 0.5  # that outer radius, in standard deviations
LEAST_SURPRISE = 25.0  # minus the log of the chance that evenly spread rows leave such a ring
# past either, small groups are what the table is made of
MOST_CLUMPS = 8
MOST_SHARE = 0.12
_TRIES = 24
_PROBES = 25
_POOL_ROWS = 4000
_CELLS_AT_A_TIME = 2**16


@dataclass(frozen=True)
class Clumps:
    """A ball for each clump, largest first, with how many rows it held and how far apart it lay."""

    centres: Matrix
    radii: Vector
    ratios: Vector
    sizes: Indices

    SHAPES = "radii:k ratios:k sizes:k"

    def members(self, rows: Matrix) -> Labels:
        """The clump of each row, or -1."""
        labels = np.full(len(rows), -1, np.int32)
        for clump in reversed(range(len(self.radii))):
            labels[_distances(rows, self.centres[clump]) <= self.radii[clump]] = clump
        return labels


NO_CLUMPS = Clumps(np.empty((0, 0)), np.empty(0), np.empty(0), np.empty(0, np.int64))


@dataclass(frozen=True)
class _Ball:
    centre: Vector
    radius: float
    ratio: float
    members: Indices
    half_radius: float
    ring_radius: float

    def stands_out(self, usual: Vector, n_rows: int) -> bool:
        """Whether it is tighter, or further off, than the groups that ordinary rows are in.

        `usual` holds a typical row's distances to a sample of the rows, ascending.
        """
        place = len(self.members) / n_rows * len(usual)
        return self.half_radius < usual[int(place / 2) + 1] / 2 or self.ring_radius > usual[int(6 * place) + 1]


def find_clumps(rows: Matrix, coarse: Vector, fine: Vector, grain: float, random: np.random.Generator) -> Clumps:
    """Try the rows that have near neighbours (`fine`), yet are far from a few random rows (`coarse`)."""
    balls: list[_Ball] = []
    if len(rows) * LARGEST_SHARE >= FEWEST_ROWS:
        drawn = random.permutation(len(rows))[:_POOL_ROWS]
        least_gap = max(np.quantile(fine[drawn], 0.8), LEAST_GAP)
        outskirts = 0.75 * np.median(coarse[drawn])
        sample = np.asfortranarray(rows[drawn], np.float64)
        # A clump too small to show in a sample is among the loneliest rows.
        loneliest = np.argpartition(fine, -min(len(rows), _POOL_ROWS // 8))[-_POOL_ROWS // 8 :]
        pool = np.union1d(drawn, loneliest)
        pooled = np.asfortranarray(rows[pool], np.float64)
        taken = np.zeros(len(rows), bool)
        for promise in (coarse[pool] / (fine[pool] + grain + 0.01), fine[pool]):
            untried = (coarse[pool] > outskirts) & ~taken[pool]
            for _ in range(_TRIES):
                if not untried.any() or len(balls) > MOST_CLUMPS:
                    break
                seed = int(np.where(untried, promise, -1).argmax())
                ball, tried = _ball_around(pooled, pooled[seed], grain, least_gap, 3 * LARGEST_SHARE)
                untried[tried] = False
                untried[seed] = False
                if ball:
                    ball, _ = _ball_around(rows, ball.centre, grain, least_gap, LARGEST_SHARE)
                if ball and not taken[ball.members].any():
                    balls.append(ball)
                    taken[ball.members] = True
        balls = _exceptional(balls, sample, grain, len(rows)) if balls else []
    return Clumps(
        np.array([ball.centre for ball in balls]).reshape(len(balls), rows.shape[1]),
        np.array([ball.radius for ball in balls]),
        np.array([ball.ratio for ball in balls]),
        np.array([len(ball.members) for ball in balls], np.int64),
    )


def _exceptional(balls: list[_Ball], sample: Matrix, grain: float, n_rows: int) -> list[_Ball]:
    """Largest first, the balls that are not simply what the table is made of."""
    probes = sample[:_PROBES]
    usual = np.median([np.sort(_distances(sample, probe)) for probe in probes], axis=0)
    around = [_ball_around(sample, probe, grain, 0, 3 * LARGEST_SHARE)[0] for probe in probes]
    probed = [len(ball.members) / len(sample) for ball in around if ball]
    shares = [len(ball.members) / n_rows for ball in balls]
    largest = 1.0
    if len(probed) > _PROBES / 4:
        largest = np.median(probed) / 5
    elif len(balls) > MOST_CLUMPS or sum(shares) > MOST_SHARE:
        largest = np.median(shares) / 5
    kept = [
        ball for ball, share in zip(balls, shares, strict=True) if share < largest and ball.stands_out(usual, n_rows)
    ]
    return sorted(kept, key=lambda ball: -len(ball.members))


def _ball_around(
    rows: Matrix, centre: Vector, grain: float, least_gap: float, share: float
) -> tuple[_Ball | None, Indices]:
    """The clump about `centre`, if there is one; and the rows that need not be tried again."""
    sizes = np.arange(FEWEST_ROWS, int(share * len(rows)) + 1)
    beyond = sizes + sizes // 8  # a few ordinary rows may stray into the ring
    for _ in range(2):
        distances = _distances(rows, centre)
        nearest = np.argpartition(distances, beyond[-1])[: beyond[-1] + 1]
        nearest = nearest[np.argsort(distances[nearest], kind="stable")]
        ordered = distances[nearest]
        ratios = ordered[beyond] / np.maximum(ordered[sizes - 1], max(grain, 0.01))
        surprises = (sizes - 1) * np.log(ratios.clip(1, 20)) * min(rows.shape[1], 4) - sizes / 3
        best = int(np.where(ratios >= LEAST_RATIO / 1.3, surprises, -np.inf).argmax())
        size = sizes[best]
        if ratios[best] < LEAST_RATIO / 1.3:
            return None, nearest[:FEWEST_ROWS]
        measured_from = centre
        centre = rows[np.sort(nearest[:size])].mean(axis=0, dtype=np.float64)
    is_clump = (ratios >= LEAST_RATIO) & (surprises >= LEAST_SURPRISE) & (ordered[beyond] >= least_gap)
    if not is_clump.any():
        return None, nearest[:size]
    best = int(np.where(is_clump, surprises, -np.inf).argmax())
    last = _edge(ordered, sizes[best], beyond[best])
    radius = min(max(1.3 * ordered[last], 0.01), (ordered[last] + ordered[last + 1]) / 2) + 1e-5
    members = nearest[: last + 1]
    return _Ball(measured_from, radius, ratios[best], members, ordered[last // 2], ordered[beyond[best]]), members


def _edge(ordered: Vector, size: int, beyond: int) -> int:
    """The place of the last row before the widest step outwards, by ratio."""
    steps: Array = (ordered[size : beyond + 1] + 0.01) / (ordered[size - 1 : beyond] + 0.01)
    return size - 1 + int(steps.argmax())


def _distances(rows: Matrix, centre: Vector) -> Vector:
    squared = np.zeros(len(rows))
    width = _CELLS_AT_A_TIME // len(rows) + 1
    for first in range(0, len(centre), width):
        gaps = rows.T[first : first + width] - centre[first : first + width, None]
        squared += np.einsum("cr,cr->r", gaps, gaps)
    return np.sqrt(squared)
