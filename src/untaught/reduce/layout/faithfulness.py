"""How true a picture is to each row's neighbours, which `true` lists."""

import numpy as np

from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.neighbors.nearest import nearest_neighbours
from untaught.neighbors.space import make_space
from untaught.reduce.layout.placing import as_complex

N_BESIDE = 5
FAR = 0.25  # of the picture's root mean square radius: about a twelfth of its width


def kept_share(true: Indices, places: Matrix) -> float:
    """The share of all rows' nearest neighbours that are among their nearest in the picture too."""
    shown = nearest_neighbours(make_space(places), true.shape[1]).indices
    both = np.sort(np.hstack([true, shown]), axis=1)
    return float(np.count_nonzero(both[:, 1:] == both[:, :-1]) / true.size)


def unmixed_share(labels: Labels, places: Matrix) -> float:
    """The share of the dots beside each dot that have its label."""
    shown = nearest_neighbours(make_space(places), min(N_BESIDE, len(places) - 1)).indices
    return float(np.mean(labels[shown] == labels[:, None]))


def torn_shares(true: Indices, places: Matrix) -> Vector:
    """For each row, the share of its neighbours that the picture draws visibly far away."""
    points = as_complex(places)
    return (np.abs(points[true] - points[:, None]) > FAR * points.std()).mean(axis=1)
