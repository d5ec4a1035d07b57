"""Moving the rows of a map until the forces on them balance.

The forces are those of t-SNE (van der Maaten and Hinton, 2008). One number, the strength of the attraction, runs from
t-SNE's picture to UMAP's (Böhm, Berens and Kobak, 2022). A weak tether to the start keeps the large arrangement (as in
DREAMS: Kury, Kobak and Damrich, 2025). Steps are divided by each row's stiffness (Vladymyrov and Carreira-Perpiñán,
2012) and have much momentum, so a few hundred do.
"""

from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.pool import run_rows
from untaught.core.progress import stage
from untaught.kernels.attraction import Forces, Links, move
from untaught.kernels.emit import LANES
from untaught.reduce.layout.placing import as_complex
from untaught.reduce.layout.repulsion import Repulsion, in_lanes

# By a row's summed similarity. In a sparser map a kick grows with the gaps, and the gaps with each kick: at the higher
# momentum, some maps of 12 to 300 rows flew apart.
MOMENTA = {2.0: 0.8, 8.0: 0.96}
LAST_MOMENTUM = 0.6  # for the last tenth of the steps, in which the rows come to rest
# The repulsion is the dearer force, so it is kept for a step more for each so much of a row's summed similarity. In a
# sparser map single neighbours give the push, and a late push sets them swinging: at 30, one row in 150 flew off.
SIMILARITY_A_STEP = 100
MOST_STEPS_A_PUSH = 4
STEPS_A_SORT = 2  # after more the leaves have mingled, and each must be opened by many others
BLOCK_GROUPS = 256  # groups of 16 rows in one block of the pool


@dataclass(frozen=True)
class Schedule:
    """How a map is drawn. The defaults were found by search on Fashion-MNIST and MNIST."""

    separation: float | None = None  # the attraction at the end: 1 is t-SNE's, and 4 looks like UMAP's
    first_pull: float = 12.0  # the attraction at the start, which falls over the first half of the steps
    n_steps: int = 200
    tether: float = 0.08
    opening: float = 2.5  # a node of the tree is opened within this many times the sum of the two radii

    def pull(self, step: int, n_rows: int) -> float:
        """The attraction. By default it ends at 1 for 2,000 rows and 2 for 50,000, as a larger map needs wider gaps."""
        last = self.separation or float(np.interp(np.log(n_rows), np.log([2_000, 50_000]), [1, 2]))
        return self.first_pull * (last / self.first_pull) ** min(2 * step / self.n_steps, 1)


def descend(links: Links, start: Matrix, masses: Vector, schedule: Schedule) -> tuple[Matrix, float]:
    """The places at which the linked rows come to rest, and the mean of their sums of similarities there."""
    n_rows = len(start)
    repulsion = Repulsion(masses, schedule.opening)
    before, after = np.zeros((2, repulsion.n_groups * LANES, 2), np.float32)
    before[:n_rows] = start
    guide = in_lanes(before)
    held = in_lanes(before)
    speeds = in_lanes(after)
    guide_spread = _spread(guide)

    next_push = next_sort = 0

    def work(first: int, last: int, _: int) -> None:
        move(links, forces, before, after, held, speeds, repulsion.pushes, guide, first, last)

    with stage("Laying out the map", schedule.n_steps) as advance:
        for step in range(schedule.n_steps):
            if step == next_push >= next_sort:
                scale = _spread(held) / guide_spread
                if scale < 1:  # a strong pull would shrink a small table to a point
                    before[:n_rows] -= before[:n_rows].mean(axis=0)
                    before *= np.float32(guide_spread / (_spread(before) or 1))
                    held[:] = in_lanes(before)
                    scale = 1.0
                repulsion.sort(before)
                next_sort = step + STEPS_A_SORT
            is_resting = step >= 0.9 * schedule.n_steps
            if step == next_push:
                similarity = repulsion.update(before)
                next_push += min(1 + int(similarity / SIMILARITY_A_STEP), MOST_STEPS_A_PUSH // (1 + is_resting))
            momentum = LAST_MOMENTUM if is_resting else np.interp(similarity, list(MOMENTA), list(MOMENTA.values()))
            forces = Forces(
                pull=np.float32(schedule.pull(step, n_rows)),
                push=np.float32(1 / similarity),
                tether=np.float32(schedule.tether / (1 + scale**2)),
                guide_scale=np.float32(scale),
                momentum=np.float32(momentum),
            )
            run_rows(work, repulsion.n_groups, BLOCK_GROUPS)
            before, after = after, before
            advance(1)
    return before[:n_rows], repulsion.update(before)


def divergence(links: Links, places: Matrix, masses: Vector, similarity: float) -> float:
    """t-SNE's loss: the Kullback-Leibler divergence of the map's similarities from the links."""
    others = links.others.reshape(-1, LANES)
    groups = np.repeat(np.arange(len(links.offsets) - 1), np.diff(links.offsets) // LANES)

    def work(start: int, stop: int, _: int) -> float:
        weights = links.weights.reshape(-1, LANES)[start:stop]
        lines, lanes = np.nonzero(weights)
        own = groups[start + lines] * LANES + lanes
        other = others[start + lines, lanes]
        weight = weights[lines, lanes]
        spread = 1 + np.square(abs(points[own] - points[other]))
        return float(np.sum(weight * masses[own] * np.log(weight * spread * similarity / masses[other])))

    points = as_complex(places)
    return sum(run_rows(work, len(others), 16 * BLOCK_GROUPS)) / float(masses.sum())


def _spread(places: Array) -> float:
    """The root mean square of the coordinates. BLAS would tie its last bits to the number of threads."""
    cells = places.ravel()
    return (float(np.einsum("i,i->", cells, cells)) / cells.size) ** 0.5
