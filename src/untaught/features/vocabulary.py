"""Texts as vectors from their word counts: TF-IDF, then a truncated SVD."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Matrix, Vector
from untaught.core.disclosure import concealed, revealed
from untaught.core.pool import run_tasks
from untaught.features.terms import Counts, terms_of
from untaught.reduce.sparse_solver import sparse_directions, sparse_product

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS = 30_000
MOST_DIRECTIONS = 100
FEWEST_TEXTS = 2  # a word that one text alone has says nothing about likeness
MOST_SHUFFLED = 2000
N_COMPARED = 6
# In standard deviations, by the number of shuffles. By Student's t, chance passes in 0.03% and in 0.2%.
LEAST_EXCESS = {3: 60.0, 12: 4.0}
FEW_TERMS = 30
MANY_TERMS = 100


@dataclass(frozen=True)
class Vocabulary:
    """The stems that several texts share, with a weight and a row of `directions` each. A rare one is a hash."""

    languages: tuple[str, ...]
    terms: tuple[str, ...]
    weights: Vector
    directions: Matrix
    has_themes: bool  # whether its words go together more than shuffled words do
    has_short_names: bool = False  # C++, C# and R are words, as they were not in models of version 1

    SHAPES = "terms:T weights:T directions:Tk"

    def embed(self, words: Counts) -> Matrix:
        """A row for each text. Its length is the share of the text that the directions hold."""
        counts = words.merged(terms_of(words.labels, self.languages))
        rows, lengths = _weighted(counts, revealed(self.terms, counts.labels), self.weights)
        return self._project(counts, rows, lengths)

    def _project(self, counts: Counts, rows: csr_array, lengths: Vector) -> Matrix:
        missed = (np.diff(counts.matrix.indptr) - np.diff(rows.indptr)) * self.weights.max() ** 2
        known = lengths / np.sqrt(np.maximum(lengths**2 + missed, 1e-12))
        return sparse_product(rows, self.directions) * known[:, None]

    def is_sound(self) -> bool:
        return len(set(self.terms)) == len(self.terms)


def fit_vocabulary(words: Counts, languages: tuple[str, ...]) -> tuple[Vocabulary | None, Matrix]:
    """From the word counts of distinct texts, the vocabulary and their vectors. There is none if they share no word."""
    counts = words.merged(terms_of(words.labels, languages))
    n_texts = counts.matrix.shape[0]
    held = pl.DataFrame({"term": counts.labels, "texts": counts.matrix.count_nonzero(axis=0)})
    held = held.filter(pl.col("texts") >= FEWEST_TEXTS)
    held = held.sort("texts", "term", descending=[True, False]).head(MOST_TERMS)
    if held.is_empty():
        return None, np.empty((n_texts, 0))
    # In a short text one common word is a large part of the whole, so rarity has to count for more.
    power = np.interp(counts.matrix.nnz / n_texts, [FEW_TERMS, MANY_TERMS], [2, 1])
    terms = tuple(held["term"])
    weights = np.log(np.e * n_texts / held["texts"].to_numpy()) ** power
    rows, lengths = _weighted(counts, terms, weights)
    values, directions = sparse_directions(rows, min(MOST_DIRECTIONS, *rows.shape))
    directions = np.ascontiguousarray(directions[values > 1e-4 * values[0]].T)
    vocabulary = Vocabulary(
        languages, terms, weights, directions, _beats_shuffling(rows, weights), has_short_names=True
    )
    return replace(vocabulary, terms=concealed(terms, held["texts"])), vocabulary._project(counts, rows, lengths)


def _beats_shuffling(rows: csr_array, weights: Vector) -> bool:
    """Whether the first few directions hold more than they do once the words are dealt out afresh among the texts."""
    from scipy.sparse import csr_array

    sample = rows[:: -(-rows.shape[0] // MOST_SHUFFLED)]
    rng = np.random.default_rng(0)

    def held_by(words: Array) -> float:
        dealt = csr_array((np.ones(sample.nnz), words, sample.indptr.copy()), sample.shape)
        dealt.sum_duplicates()
        dealt.data *= weights[dealt.indices]
        values, _ = sparse_directions(_unit_rows(dealt)[0], min(N_COMPARED, *dealt.shape), rounds=4)
        return float(values @ values)

    deals = [sample.indices.copy()]
    held: list[float] = []
    for n_shuffles, least_excess in LEAST_EXCESS.items():
        deals += [rng.permutation(sample.indices) for _ in range(len(deals), n_shuffles + 1)]
        held += run_tasks([partial(held_by, words) for words in deals[len(held) :]])
        if held[0] > np.mean(held[1:]) + least_excess * np.std(held[1:]) + 1e-4:
            return True
    return False


def _unit_rows(rows: csr_array) -> tuple[csr_array, Vector]:
    """The rows at unit length, and their lengths before."""
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows.astype(np.float32), lengths


def _weighted(counts: Counts, terms: tuple[str, ...], weights: Vector) -> tuple[csr_array, Vector]:
    """TF-IDF rows of unit length, and their lengths before."""
    from scipy.sparse import csr_array

    columns = counts.labels.cast(pl.Enum(terms), strict=False).to_physical()
    places = columns.is_not_null().arg_true().to_numpy(), columns.drop_nulls().to_numpy()
    rows = counts.matrix @ csr_array((np.ones(columns.count()), places), (len(columns), len(terms)))
    rows.sort_indices()
    rows.data = (1 + np.log(rows.data)) * weights[rows.indices]
    return _unit_rows(rows)
