"""Varimax (Kaiser, 1958): components turned so that each follows a few columns closely, and the rest hardly at all."""

import numpy as np

from untaught.core.arrays import Matrix
from untaught.reduce.pca import signed

MAX_ITER = 1000
TOL = 1e-10


def varimax(loadings: Matrix) -> Matrix:
    """The orthogonal matrix that turns `loadings`, which have a row for each column of the table.

    Rows are scaled to unit length first, which is Kaiser's normalisation. The turned components come by falling
    variance, each with its first largest loading positive.

    >>> loadings = np.array([[0.6, 0.6], [0.5, 0.5], [0.4, -0.4]])
    >>> (loadings @ varimax(loadings)).round(2) + 0.0
    array([[0.85, 0.  ],
           [0.71, 0.  ],
           [0.  , 0.57]])
    """
    units = loadings / np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    count = loadings.shape[1]
    # Symmetric loadings make the identity a saddle, so it is not the only start.
    starts = np.eye(count), np.linalg.qr(np.random.default_rng(0).normal(size=(count, count)))[0]
    rotation = max((_climb(units, start) for start in starts), key=lambda each: np.square(units @ each).var(0).sum())
    rotation = rotation[:, np.argsort(-np.square(loadings @ rotation).sum(axis=0), kind="stable")]
    turned = (loadings @ rotation).T
    return rotation * np.where((signed(turned) * turned).sum(axis=1) < 0, -1, 1)


def _climb(units: Matrix, rotation: Matrix) -> Matrix:
    for _ in range(MAX_ITER):
        turned = units @ rotation
        gradient = units.T @ (turned**3 - turned * np.square(turned).mean(axis=0))
        # A pull towards the present rotation keeps the step from swinging between two.
        left, _, right = np.linalg.svd(gradient + rotation * np.abs(gradient).max())
        previous = rotation
        rotation = left @ right
        if np.abs(rotation - previous).max() < TOL:
            break
    return rotation
