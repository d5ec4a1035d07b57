"""The leading singular directions of a sparse matrix, by subspace iteration with a shift."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from untaught.core.arrays import Matrix, Vector, read_only
from untaught.core.blas import serial_blas
from untaught.core.limits import require_memory
from untaught.core.pool import run_blocks, run_rows
from untaught.core.progress import stage
from untaught.core.seeds import Seed, generator
from untaught.kernels.buffers import padded
from untaught.kernels.emit import LANES
from untaught.kernels.sparse_product import multiply_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK_CELLS = 2**15
BLOCK_ROWS = 1024
WORST_CONDITION = 1e-8  # of a Gram matrix whose Cholesky factor still gives an orthonormal basis


def sparse_product(rows: csr_array, dense: Matrix, out: Matrix | None = None) -> Matrix:
    """`rows @ dense`, in the precision of `rows`. A row's result depends on no other row."""
    width = dense.shape[1]
    if width % LANES:
        return np.ascontiguousarray(sparse_product(rows, np.pad(dense, ((0, 0), (0, -width % LANES))))[:, :width])
    product = padded(rows.shape[0], width, rows.dtype) if out is None else out
    inputs = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False), rows.data
    starts, columns, values, factor = map(read_only, (*inputs, np.ascontiguousarray(dense, rows.dtype)))
    work = starts + np.arange(len(starts))
    edges = np.unique(np.append(np.searchsorted(work, np.arange(0, work[-1], BLOCK_CELLS)), len(product))).tolist()

    def multiply(block: int, _: int) -> None:
        product[edges[block] : edges[block + 1]] = 0
        multiply_rows(starts, columns, values, factor, product, edges[block], edges[block + 1])

    run_blocks(multiply, len(edges) - 1)
    return product


def sparse_directions(
    rows: csr_array, n: int, *, mean: Vector | None = None, rounds: int = 5, spare: int = 10, seed: Seed = 0
) -> tuple[Vector, Matrix]:
    """The `n` largest singular values of `rows`, and their right singular vectors, a row each.

    A `mean` is taken out of every product, as it would fill the matrix.
    The basis lives on the matrix's shorter side, where keeping it orthonormal is cheap. It has at least `spare` more
    directions than asked for, and is exact where that makes it as wide as that side.
    """
    rows, unit = _near_one(rows)
    is_tall = rows.shape[0] > rows.shape[1]
    flipped = rows.T.tocsr()
    to_long, to_short = (rows, flipped) if is_tall else (flipped, rows)
    long, short = to_long.shape
    along_long = along_short = None
    if mean is not None:
        ones = np.ones(rows.shape[0], rows.dtype)
        centre = (mean / unit).astype(rows.dtype)
        along_long, along_short = (ones, centre) if is_tall else (centre, ones)

    def lengthened(basis: Matrix, out: Matrix) -> Matrix:
        return _less_outer(sparse_product(to_long, basis, out), along_long, along_short, basis)

    def shortened(image: Matrix, out: Matrix) -> Matrix:
        return _less_outer(sparse_product(to_short, image, out), along_short, along_long, image)

    width = min(-(-(n + spare) // LANES) * LANES, short)
    require_memory(3 * (short + long) * width * rows.dtype.itemsize, "The decomposition", "Ask for fewer components.")
    basis, grown, image = (padded(size, width, rows.dtype) for size in (short, short, long))
    if width == short:
        basis[:] = np.eye(short)
        rounds = 0
    else:
        generator(seed).random(dtype=rows.dtype, out=basis)
        basis -= 0.5
        rounds += 1 if is_tall else rounds == 0  # a wide matrix's directions come half a round later
    shift = 0.0
    with serial_blas(), stage("Decomposing", rounds) as advance:
        for done in range(rounds):
            grown = shortened(lengthened(basis, image), grown)
            if shift:
                basis *= shift
                grown -= basis
            triangle = _orthonormalise(grown, basis)
            # Taking off half of the least eigenvalue in the basis shrinks all smaller ones the most.
            shift = max(shift, (shift + np.linalg.svd(triangle, compute_uv=False)[-1]) / 2) if done else 0.0
            advance(1)
        image = lengthened(basis, image)
        triangle = _cholesky(image)
        if by_reflections := triangle is None:
            image, triangle = np.linalg.qr(image)
        left, values, right = np.linalg.svd(triangle)
        if is_tall:
            directions = _rotated(basis, right[:n].T)
        else:
            directions = _rotated(image, left[:, :n] if by_reflections else right[:n].T / values[:n])
    return values[:n].astype(np.float64) * unit, directions.T


def _less_outer(product: Matrix, left: Vector | None, right: Vector | None, factor: Matrix) -> Matrix:
    """`product - outer(left, right) @ factor`, in place."""
    if left is not None and right is not None:
        row = right @ factor

        def subtract(start: int, stop: int, _: int) -> None:
            product[start:stop] -= left[start:stop, None] * row

        run_rows(subtract, len(product), BLOCK_ROWS)
    return product


def _near_one(rows: csr_array) -> tuple[csr_array, float]:
    """The rows in a unit in which no square overflows or vanishes, and that unit."""
    largest = max(rows.data.max(initial=0), -rows.data.min(initial=0))
    if largest == 0 or 1e-3 < largest < 1e3:
        return rows, 1.0
    unit = 2.0 ** int(np.frexp(largest)[1] - 1)
    return rows / rows.dtype.type(unit), unit


def _cholesky(block: Matrix) -> Matrix | None:
    """R of the block's QR factors, from its Gram matrix. None where its columns are too near to dependent."""

    def gram_of(start: int, stop: int, _: int) -> Matrix:
        part = block[start:stop].astype(np.float64, copy=False)
        return part.T @ part

    gram = sum(run_rows(gram_of, len(block), max(BLOCK_ROWS, 8 * block.shape[1])))
    values = np.linalg.eigvalsh(gram)
    return np.linalg.cholesky(gram, upper=True) if values[0] > WORST_CONDITION * values[-1] else None


def _orthonormalise(block: Matrix, out: Matrix) -> Matrix:
    """Write Q of the block's QR factors to `out`, and return R."""
    if (triangle := _cholesky(block)) is None:
        out[:], triangle = np.linalg.qr(block)
    else:
        _rotated(block, np.linalg.inv(triangle), out)
    return triangle


def _rotated(block: Matrix, rotation: Matrix, out: Matrix | None = None) -> Matrix:
    product = np.empty((len(block), rotation.shape[1]), block.dtype) if out is None else out
    factor = rotation.astype(block.dtype)
    run_rows(
        lambda start, stop, _: np.matmul(block[start:stop], factor, out=product[start:stop]), len(block), BLOCK_ROWS
    )
    return product
