"""From a spectral embedding to labels, by turning it until each row lies along one axis."""

import numpy as np
from scipy import linalg

from untaught.core.arrays import Labels, Matrix
from untaught.core.blas import serial_blas

MOST_TURNS = 100


def by_pivots(embedding: Matrix) -> Labels:
    """The axes are the rows that a pivoted QR factorisation picks (Damle, Minden and Ying, 2019)."""
    with serial_blas():
        return np.abs(embedding @ _pivot_turn(embedding)).argmax(axis=1).astype(np.int32)


def by_discretising(embedding: Matrix) -> Labels:
    """Label the rows and fit the axes to the labels, in turn, from the pivots' axes (Yu and Shi, 2003)."""
    directions = embedding / np.linalg.norm(embedding, axis=0)
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    directions /= np.where(lengths > 0, lengths, 1)
    labels = by_pivots(embedding)
    with serial_blas():
        for _ in range(MOST_TURNS):
            sums = np.array([np.bincount(labels, column, directions.shape[1]) for column in directions.T])
            earlier = labels
            labels = (directions @ linalg.polar(sums)[0]).argmax(axis=1).astype(np.int32)
            if np.array_equal(labels, earlier):
                break
    return labels


def _pivot_turn(embedding: Matrix) -> Matrix:
    pivots = linalg.qr(embedding.T, mode="r", pivoting=True)[1][: embedding.shape[1]]
    return linalg.polar(embedding[pivots].T)[0]
