"""Texts as vectors from their word counts: TF-IDF, then a truncated SVD."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix, Vector
from untaught.features.terms import content_terms, count_words
from untaught.reduce.sparse_solver import sparse_directions, sparse_product

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS = 30_000
MOST_DIRECTIONS = 100
FEWEST_TEXTS = 2  # a word that one text alone has says nothing about likeness, and a saved model must not leak it
FEW_TERMS, MANY_TERMS = 30, 100


@dataclass(frozen=True)
class Vocabulary:
    """The stems that several texts share, with a weight and a row of `directions` each."""

    languages: tuple[str, ...]
    terms: tuple[str, ...]
    weights: Vector
    directions: Matrix

    def embed(self, texts: pl.Series) -> Matrix:
        """A row for each text. Its length is the share of the text that the directions hold."""
        return self.project(_term_counts(count_words(texts), self.languages), len(texts))

    def project(self, counts: pl.DataFrame, n_texts: int) -> Matrix:
        """The same, from the counts of terms."""
        rows, lengths = _weighted(counts, n_texts, self.terms, self.weights)
        unknown = counts.filter(~pl.col("term").is_in(self.terms))
        missed = np.bincount(unknown["row"].to_numpy(), minlength=n_texts) * self.weights.max() ** 2
        known = lengths / np.sqrt(np.maximum(lengths**2 + missed, 1e-12))
        return sparse_product(rows, self.directions) * known[:, None]


def fit_vocabulary(words: pl.DataFrame, n_texts: int, languages: tuple[str, ...]) -> tuple[Vocabulary, Matrix] | None:
    """From the word counts of distinct texts, the vocabulary and their vectors. None if they share no word."""
    counts = _term_counts(words, languages)
    held = counts["term"].value_counts(name="texts").filter(pl.col("texts") >= FEWEST_TEXTS)
    held = held.sort("texts", "term", descending=[True, False]).head(MOST_TERMS)
    if held.is_empty():
        return None
    # In a short text one common word is a large part of the whole, so rarity has to count for more.
    power = np.interp(counts.height / n_texts, [FEW_TERMS, MANY_TERMS], [2, 1])
    terms, weights = tuple(held["term"]), np.log(np.e * n_texts / held["texts"].to_numpy()) ** power
    rows = _weighted(counts, n_texts, terms, weights)[0]
    values, directions = sparse_directions(rows, min(MOST_DIRECTIONS, *rows.shape))
    vocabulary = Vocabulary(languages, terms, weights, np.ascontiguousarray(directions[values > 1e-4 * values[0]].T))
    return vocabulary, vocabulary.project(counts, n_texts)


def _term_counts(words: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    return content_terms(words, languages).group_by("row", "term").agg(pl.col("count").sum())


def _weighted(counts: pl.DataFrame, n_texts: int, terms: tuple[str, ...], weights: Vector) -> tuple[csr_array, Vector]:
    """TF-IDF rows of unit length, and their lengths before."""
    from scipy.sparse import csr_array

    cells = counts.join(pl.DataFrame({"term": terms}).with_row_index("column"), on="term")
    rows, columns, repeats = (cells[name].to_numpy().astype(np.int32) for name in ("row", "column", "count"))
    matrix = csr_array(((1 + np.log(repeats)) * weights[columns], (rows, columns)), shape=(n_texts, len(terms)))
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix.astype(np.float32), lengths
