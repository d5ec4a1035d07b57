"""The smoothest vectors on a graph: the lowest eigenvectors of its normalised Laplacian, by subspace iteration.

A Chebyshev polynomial of the matrix (Zhou and Saad, 2007) needs only products with it, and is quick where the graph is
well knit. A long, thin graph has eigenvalues too close for that, but has a sparse factorisation, which takes over.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from untaught.core.arrays import Matrix, Vector, is_sparse
from untaught.core.blas import serial_blas
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.kernels.emit import LANES
from untaught.reduce.pca import dense_product, signed
from untaught.reduce.sparse_solver import sparse_product

TOLERANCE = 1e-3  # of a residual, as a share of the block's largest eigenvalue: about the angle of the error
SPARE = 6  # vectors beyond those asked for, at least
DEGREE = 12
THIN = 0.01  # a block whose eigenvalues are all below this gains under a digit from each polynomial
MOST_POLYNOMIALS = 15
MOST_ROUNDS = 60
SHIFT = 1e-8  # makes the Laplacian definite
_ROUNDING = 1e-11

Operator = Callable[[Matrix], Matrix]


def spectral_embedding(affinities: Any, n: int, tolerance: float = TOLERANCE, seed: Seed = 0) -> Matrix:
    """`n` coordinates for each node of a symmetric graph (Shi and Malik, 2000). Its diagonal is not counted.

    >>> two_pairs = np.array([[0, 9, 1, 0], [9, 0, 0, 1], [1, 0, 0, 9], [0, 1, 9, 0]])
    >>> np.sign(spectral_embedding(two_pairs, 2)[:, 1])
    array([ 1.,  1., -1., -1.])
    """
    adjacency, roots = _normalised(affinities)
    width = min(-(-(n + max(SPARE, n // 2)) // LANES) * LANES, len(roots))
    times = partial(sparse_product if is_sparse(adjacency) else dense_product, adjacency)
    solve = None
    block = generator(seed).standard_normal((len(roots), width))
    if width < len(roots):
        block *= roots[:, None] + _ROUNDING * roots.max()  # so that errors are small at weakly linked nodes too
    with serial_blas(), stage("Finding the graph's eigenvectors"):
        for done in range(MOST_ROUNDS):
            values, block, residuals = _ritz_pairs(times, block)
            if residuals[:n].max() <= tolerance * values[-1] + _ROUNDING:
                break
            if solve is None and (values[-1] < THIN or done == MOST_POLYNOMIALS):
                solve = _factorised(adjacency)
            block = solve(solve(block)) if solve else _filtered(times, block, min(values[-1], 1.0))
    return signed((block[:, :n] / roots[:, None]).T).T


def _normalised(affinities: Any) -> tuple[Any, Vector]:
    """The adjacency matrix, divided on both sides by the roots of the degrees; and those roots."""
    if is_sparse(affinities):
        adjacency = sparse.csr_array(affinities - sparse.diags_array(affinities.diagonal(), dtype=float), dtype=float)
    else:
        adjacency = np.array(affinities, float)
        np.fill_diagonal(adjacency, 0)
    degrees = adjacency.sum(axis=1)
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    if is_sparse(adjacency):
        adjacency.data /= np.repeat(roots, np.diff(adjacency.indptr)) * roots[adjacency.indices]
    else:
        adjacency /= roots
        adjacency /= roots[:, None]
    return adjacency, roots


def _ritz_pairs(times: Operator, block: Matrix) -> tuple[Vector, Matrix, Vector]:
    """The Laplacian's best eigenvalues and vectors within the block's span, lowest first, and their residuals."""
    basis = np.ascontiguousarray(linalg.qr(block, mode="economic", check_finite=False)[0])
    image = basis - times(basis)
    values, turn = np.linalg.eigh(basis.T @ image)
    vectors = basis @ turn
    return values, vectors, np.linalg.norm(image @ turn - vectors * values, axis=0)


def _filtered(times: Operator, block: Matrix, cut: float) -> Matrix:
    """The block times the polynomial that is small on the Laplacian's eigenvalues from `cut` to 2, and large below."""
    half_width = 1 - cut / 2
    before = block
    block = (times(block) + cut / 2 * block) / half_width
    for _ in range(DEGREE - 1):
        after = times(block)
        after += cut / 2 * block
        after *= 2 / half_width
        after -= before
        before = block
        block = after
    return block


def _factorised(adjacency: Any) -> Operator:
    """What multiplies by the inverse of the shifted Laplacian."""
    if is_sparse(adjacency):
        shifted = sparse.eye_array(adjacency.shape[0]) * (1 + SHIFT) - adjacency
        return splu(shifted.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}).solve
    shifted = -adjacency.T
    np.fill_diagonal(shifted, 1 + SHIFT)
    return partial(linalg.cho_solve, linalg.cho_factor(shifted, overwrite_a=True), check_finite=False)
