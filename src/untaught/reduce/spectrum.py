"""The leading directions of a centred table, by whichever route its shape makes cheapest.

Products square the table's condition. So each route runs in the rows' own precision first, and again more carefully
if the last wanted direction is too faint, beside the first, to be trusted.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from untaught.core.arrays import Array, Matrix, is_sparse
from untaught.core.limits import require_memory
from untaught.core.pool import run_rows
from untaught.reduce.centred import Centred, piece_size
from untaught.reduce.sparse_solver import sparse_directions

Spectrum = tuple[Array, Array]  # falling sums of squares, and their directions, a row each
Wanted = Callable[[Array], int]  # how many to keep, given all the sums of squares

_FAINTEST = {np.dtype(np.float32): 1e-4, np.dtype(np.float64): 1e-9}  # share of the first that can be trusted
_RESIDUAL = {np.dtype(np.float32): 2e-4, np.dtype(np.float64): 1e-7}
_SPARE_DIRECTIONS = 8
# past the first number, only while converging fast
_PASSES = 7
_MOST_PASSES = 20
_SPARSE_WORK = 10**7
_SPARSE_ROUNDS = 10
_SPARSE_RESIDUAL = 1e-10
_EXACT_RESIDUAL = 1e-13  # about that of the dense routes


def suits_iteration(shape: tuple[int, int], count: int) -> bool:
    """Whether `count` directions are so few, of so large a table, that the exact routes cost far more."""
    n_rows, n_columns = shape
    tall = n_rows >= 10 * n_columns and n_columns <= 1000
    return not tall and max(shape) > 500 and min(shape) > 16 * _block_width(count)


def exact(table: Centred, wanted: Wanted) -> Spectrum:
    """From the products of the columns, or of the rows if they are fewer."""
    n_rows, n_columns = table.shape
    require_memory(48 * min(table.shape) ** 2, "An exact PCA", "Ask for a small number of components.")
    for dtype in _precisions(table):
        products = table.scatter(dtype) if n_rows >= n_columns else table.gram(dtype)
        if np.isfinite(products).all():
            squares, vectors = _eigen(products)
            count = wanted(squares)
            if _trusted(squares[:count], dtype):
                kept = vectors[:count]
                return squares[:count], kept if n_rows >= n_columns else _through_rows(table, kept, dtype)
    squares, vectors = _refined(table, vectors) if n_rows >= n_columns else _whole_svd(table)
    return squares[: wanted(squares)], vectors[: wanted(squares)]


def of_products(products: Matrix, wanted: Wanted) -> Spectrum:
    """From the float64 products of the columns alone, where the rows cannot be visited again."""
    squares, vectors = _eigen(products)
    if not _trusted(squares[: wanted(squares)], products.dtype):
        squares, vectors = _graded_eigen(products)
    return squares[: wanted(squares)], vectors[: wanted(squares)]


def iterated(table: Centred, count: int, rng: np.random.Generator, *, exact_if_sparse: bool) -> Spectrum:
    """By block Krylov iteration (Musco and Musco, 2015), which needs about half the passes of power iteration."""
    if is_sparse(table.rows):
        return (not exact_if_sparse and _sparse_in_blocks(table, count, rng)) or _sparse(
            table, count, rng, _EXACT_RESIDUAL if exact_if_sparse else _SPARSE_RESIDUAL
        )
    start = rng.standard_normal((_block_width(count), table.shape[1]))
    for dtype in _precisions(table):
        if (found := _krylov(table, count, start, dtype)) and _trusted(found[0], dtype):
            return found
    return exact(table, lambda _: count)


def _precisions(table: Centred) -> list[np.dtype]:
    return list(dict.fromkeys([table.rows.dtype, np.dtype(np.float64)]))


def _block_width(count: int) -> int:
    return -(-(count + _SPARE_DIRECTIONS) // 8) * 8


def _trusted(squares: Array, dtype: np.dtype) -> bool:
    return squares[-1] >= _FAINTEST[dtype] * squares[0]


def _eigen(products: Matrix) -> Spectrum:
    values, vectors = np.linalg.eigh(products)
    return values[::-1].clip(0), vectors.T[::-1]


def _through_rows(table: Centred, mixtures: Matrix, dtype: DTypeLike) -> Matrix:
    """The directions that are these `mixtures` of the rows."""
    if table.squares == 0:
        return np.eye(len(mixtures), table.shape[1])
    mixtures = mixtures.astype(dtype)
    pieces = run_rows(
        lambda start, stop, _: mixtures @ table.columns(start, stop, dtype),
        table.shape[1],
        4 * piece_size(table.shape[0]),
    )
    directions = np.concatenate(pieces, axis=1, dtype=np.float64)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _refined(table: Centred, rough: Matrix) -> Spectrum:
    """Along roughly the right axes, each product is accurate beside its own size, and not only beside the largest."""
    squares, turn = _graded_eigen(table.scatter(np.float64, np.ascontiguousarray(rough.T)))
    return squares, turn @ rough


def _graded_eigen(products: Matrix) -> Spectrum:
    """`_eigen` for columns of very different sizes, whose smallest it would lose."""
    sizes = np.sqrt(products.diagonal().clip(0))
    divisors = np.where(sizes > 0, sizes, 1)
    values, vectors = _eigen((products / divisors / divisors[:, None]).clip(-1, 1))
    _, lengths, turn = np.linalg.svd(np.sqrt(values)[:, None] * vectors * sizes)
    return lengths**2, turn


def _whole_svd(table: Centred) -> Spectrum:
    require_memory(32 * table.shape[0] * table.shape[1], "A PCA down to such faint components", "Ask for fewer.")
    directions, lengths, _ = np.linalg.svd(table.columns(0, table.shape[1], np.float64).T, full_matrices=False)
    return lengths**2, directions.T


def _krylov(table: Centred, count: int, block: Matrix, dtype: np.dtype) -> Spectrum | None:
    """None, if the products overflow."""
    width = len(block)
    residual = np.inf
    room = min(_MOST_PASSES * width, table.shape[1] + width)
    require_memory(16 * _PASSES * block.size, "This PCA", "Ask for fewer components.")
    basis, images = np.empty((2, room, table.shape[1]))
    products = np.zeros((room, room))
    size = 0
    for n_passes in range(1, _MOST_PASSES + 1):
        block = _orthonormal(_orthonormal(block, basis[:size]), basis[:size])[: room - size]
        if len(block) == 0:
            break
        new = slice(size, size + len(block))
        size += len(block)
        basis[new] = block
        images[new] = table.times_scatter(block.astype(dtype))
        if not np.isfinite(block := images[new]).all():
            return None
        products[new, :size] = block @ basis[:size].T
        squares, mixtures = (each[:count] for each in _eigen(products[:size, :size]))
        directions = mixtures @ basis[:size]
        errors = np.linalg.norm(mixtures @ images[:size] - squares[:, None] * directions, axis=1)
        before = residual
        residual = (errors / squares.clip(1e-300)).max()
        if residual <= _RESIDUAL[dtype] or (n_passes >= _PASSES and residual > before / 3):
            break
    return squares, directions


def _orthonormal(block: Matrix, basis: Matrix) -> Matrix:
    """Orthonormal rows that span what `block` adds to `basis`, leaving out what is only rounding."""
    block = block / np.abs(block).max(initial=1e-300)
    whole = np.einsum("ij,ij->", block, block)
    block -= block @ basis.T @ basis
    values, vectors = _eigen(block @ block.T)
    kept = values > max(1e-15 * values.max(initial=0), 1e-26 * whole)
    return vectors[kept] / np.sqrt(values[kept])[:, None] @ block


def _sparse_in_blocks(table: Centred, count: int, rng: np.random.Generator) -> Spectrum | None:
    """None where the exact answer is cheap, or where the mean or the first direction would drown the last."""
    offset = table.shape[0] * np.square(table.mean * table.scale).sum()
    if count * (table.rows.nnz + count * table.shape[1]) < _SPARSE_WORK or offset > 10 * table.squares:
        return None
    lengths, directions = sparse_directions(table.rows, count, mean=table.mean, rounds=_SPARSE_ROUNDS, seed=rng)
    squares = (lengths * table.scale) ** 2
    return (squares, directions.astype(np.float64)) if _trusted(squares, table.rows.dtype) else None


def _sparse(table: Centred, count: int, rng: np.random.Generator, tol: float) -> Spectrum:
    """Centring would fill a sparse table, so here the mean is taken out of each product."""
    from scipy.sparse.linalg import aslinearoperator, eigsh

    rows = table.rows.astype(np.float64) * table.scale
    mean = table.mean * table.scale
    n_columns = table.shape[1]
    if table.squares == 0:
        return np.zeros(count), np.eye(count, n_columns)

    def times_scatter(direction: Array) -> Array:
        places = rows @ direction - mean @ direction
        return rows.T @ places - mean * places.sum()

    scatter: Any = SimpleNamespace(shape=(n_columns, n_columns), matvec=times_scatter, dtype=np.float64)
    squares, directions = eigsh(aslinearoperator(scatter), count, v0=rng.standard_normal(n_columns), tol=tol)
    return squares[::-1].clip(0), directions.T[::-1]
