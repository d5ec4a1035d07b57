"""Texts as vectors from their word counts: TF-IDF, then a truncated SVD."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix, Vector
from untaught.core.disclosure import concealed, revealed
from untaught.features.terms import content_terms, count_words
from untaught.reduce.sparse_solver import sparse_directions, sparse_product

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS = 30_000
MOST_DIRECTIONS = 100
FEWEST_TEXTS = 2  # a word that one text alone has says nothing about likeness
MOST_SHUFFLED = 2000
N_SHUFFLES = 12
N_COMPARED = 6
LEAST_EXCESS = 4.0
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

    def embed(self, texts: pl.Series) -> Matrix:
        """A row for each text. Its length is the share of the text that the directions hold."""
        counts = _term_counts(count_words(texts, short_names=self.has_short_names), self.languages)
        terms = revealed(self.terms, counts["term"].unique())
        return replace(self, terms=terms).project(counts, len(texts))

    def project(self, counts: pl.DataFrame, n_texts: int) -> Matrix:
        """The same, from the counts of terms, none of which may be hashed."""
        rows, lengths = _weighted(counts, n_texts, self.terms, self.weights)
        unknown = counts.filter(~pl.col("term").is_in(self.terms))
        missed = np.bincount(unknown["row"].to_numpy(), minlength=n_texts) * self.weights.max() ** 2
        known = lengths / np.sqrt(np.maximum(lengths**2 + missed, 1e-12))
        return sparse_product(rows, self.directions) * known[:, None]

    def is_sound(self) -> bool:
        return len(set(self.terms)) == len(self.terms)


def fit_vocabulary(words: pl.DataFrame, n_texts: int, languages: tuple[str, ...]) -> tuple[Vocabulary | None, Matrix]:
    """From the word counts of distinct texts, the vocabulary and their vectors. There is none if they share no word."""
    counts = _term_counts(words, languages)
    held = counts["term"].value_counts(name="texts").filter(pl.col("texts") >= FEWEST_TEXTS)
    held = held.sort("texts", "term", descending=[True, False]).head(MOST_TERMS)
    if held.is_empty():
        return None, np.empty((n_texts, 0))
    # In a short text one common word is a large part of the whole, so rarity has to count for more.
    power = np.interp(counts.height / n_texts, [FEW_TERMS, MANY_TERMS], [2, 1])
    terms = tuple(held["term"])
    weights = np.log(np.e * n_texts / held["texts"].to_numpy()) ** power
    rows = _weighted(counts, n_texts, terms, weights)[0]
    values, directions = sparse_directions(rows, min(MOST_DIRECTIONS, *rows.shape))
    directions = np.ascontiguousarray(directions[values > 1e-4 * values[0]].T)
    vocabulary = Vocabulary(
        languages, terms, weights, directions, _beats_shuffling(rows, weights), has_short_names=True
    )
    return replace(vocabulary, terms=concealed(terms, held["texts"])), vocabulary.project(counts, n_texts)


def _beats_shuffling(rows: csr_array, weights: Vector) -> bool:
    """Whether the first few directions hold more than they do once the words are dealt out afresh among the texts."""
    from scipy.sparse import csr_array

    sample = rows[:: -(-rows.shape[0] // MOST_SHUFFLED)]
    rng = np.random.default_rng(0)
    held = []
    for shuffled in (False, *[True] * N_SHUFFLES):
        words = rng.permutation(sample.indices) if shuffled else sample.indices.copy()
        dealt = csr_array((np.ones(sample.nnz), words, sample.indptr.copy()), sample.shape)
        dealt.sum_duplicates()
        dealt.data *= weights[dealt.indices]
        values, _ = sparse_directions(_unit_rows(dealt)[0], min(N_COMPARED, *dealt.shape), rounds=4)
        held.append(values @ values)
    return bool(held[0] > np.mean(held[1:]) + LEAST_EXCESS * np.std(held[1:]) + 1e-4)


def _unit_rows(rows: csr_array) -> tuple[csr_array, Vector]:
    """The rows at unit length, and their lengths before."""
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows.astype(np.float32), lengths


def _term_counts(words: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    return content_terms(words, languages).group_by("row", "term").agg(pl.col("count").sum())


def _weighted(counts: pl.DataFrame, n_texts: int, terms: tuple[str, ...], weights: Vector) -> tuple[csr_array, Vector]:
    """TF-IDF rows of unit length, and their lengths before."""
    from scipy.sparse import csr_array

    cells = counts.join(pl.DataFrame({"term": terms}).with_row_index("column"), on="term")
    rows, columns, repeats = (cells[name].to_numpy().astype(np.int32) for name in ("row", "column", "count"))
    return _unit_rows(csr_array(((1 + np.log(repeats)) * weights[columns], (rows, columns)), (n_texts, len(terms))))
