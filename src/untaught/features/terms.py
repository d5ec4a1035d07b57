"""From texts to counts of their words, in any script."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

from untaught.core.pool import run_blocks
from untaught.features.stop_words import STOP_WORDS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

T = TypeVar("T")

BLOCK_BYTES = 2**20
STEM_LETTERS = 7
LEAST_GRAMMAR = 0.12  # the share of a language's stop words from which texts are taken to be in it

# Scripts that set no spaces between words are counted in overlapping pieces of so many characters.
_PIECES = {r"\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}ー": 2, r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}": 4}
_UNSPACED = "".join(_PIECES)
_FIRST = rf"[\p{{L}}--[{_UNSPACED}]]"
_REST = rf"[\p{{L}}\p{{M}}\p{{N}}--[{_UNSPACED}]]{{1,39}}"
# Letters that alone name something, as in R or vitamin C. The others are mostly grammar, or left by an apostrophe.
_NAMING_LETTERS = "bcfgkqrx"
_WORD = rf"{_FIRST}(?:\+\+|#|{_REST})|[{_NAMING_LETTERS}]"


@dataclass(frozen=True)
class Counts:
    """How often each text holds each label: a row for each text, and a column for each of the sorted `labels`."""

    labels: pl.Series
    matrix: "csr_array"

    @classmethod
    def of(cls, cells: pl.DataFrame, n_rows: int) -> "Counts":
        """From a `row` and a `label` for each occurrence."""
        from scipy.sparse import csr_array

        labels = cells["label"].unique().sort()
        columns = cells["label"].cast(pl.Enum(labels)).to_physical()
        places = tuple(each.cast(pl.Int32).to_numpy() for each in (cells["row"], columns))
        return cls(labels, csr_array((np.ones(len(cells), np.int32), places), (n_rows, len(labels))))

    @property
    def held(self) -> "csr_array":
        """1 where a text has the label at all."""
        return self.matrix.minimum(1)

    def merged(self, labels: pl.Series) -> "Counts":
        """Under a new label for each column. Columns of one label are added up, and those of none are dropped."""
        new = Counts.of(labels.to_frame("label").with_row_index("row").drop_nulls(), len(labels))
        return Counts(new.labels, (self.matrix @ new.matrix).sorted_indices())


def in_blocks(work: Callable[[pl.Series], T], texts: pl.Series) -> list[T]:
    """`work` on consecutive texts, side by side. Polars gives a pattern's search of one column to one thread."""
    blocks = texts.str.len_bytes().fill_null(0).cast(pl.Int64).cum_sum().to_numpy() // BLOCK_BYTES
    edges = [0, *(np.flatnonzero(np.diff(blocks)) + 1).tolist(), len(texts)]
    return run_blocks(lambda at, _: work(texts[edges[at] : edges[at + 1]]), len(edges) - 1)


def count_words(texts: pl.Series, *, short_names: bool = True) -> Counts:
    """The words of each text, in lower case.

    >>> count_words(pl.Series(["C++, C# or R? It's C."])).labels.to_list()
    ['c', 'c#', 'c++', 'it', 'or', 'r']
    """
    from scipy.sparse import block_diag

    pattern = _WORD if short_names else _FIRST + _REST
    blocks = in_blocks(lambda some: _count(some, pattern), texts)
    labels = pl.concat(block.labels for block in blocks)
    return Counts(labels, block_diag([block.matrix for block in blocks], "csr")).merged(labels)


def stem(word: pl.Expr) -> pl.Expr:
    """A word without an English ending, cut short so that the forms of other languages fall together too."""
    singular = word.str.replace(r"^([a-z]{2,})ies$", "${1}y").str.replace(r"^([a-z]{2,}[a-rtv-z])s$", "${1}")
    return singular.str.replace(r"^([a-z]{4,}?)(?:ing|ed|e)$", "${1}").str.head(STEM_LETTERS)


def languages_of(words: Counts) -> tuple[str, ...]:
    """The languages whose stop words are frequent. Each is judged on the words that no earlier one explains."""
    totals = words.matrix.sum(axis=0)
    n_words = totals.sum()
    is_stop_word = {name: words.labels.is_in(own).to_numpy() for name, own in STOP_WORDS.items()}
    found = []
    while n_words:
        held = {name: totals[own].sum() for name, own in is_stop_word.items()}
        best = max(held, key=held.__getitem__)
        if held[best] < LEAST_GRAMMAR * n_words / (3 if found else 1):
            break
        found.append(best)
        totals[is_stop_word[best]] = 0
    return tuple(found)


def terms_of(words: pl.Series, languages: tuple[str, ...]) -> pl.Series:
    """Each word's stem, or null for a stop word of `languages`."""
    stop_words = [word for language in languages for word in STOP_WORDS[language]]
    word = pl.col("word")
    return words.to_frame("word").select(pl.when(~word.is_in(stop_words)).then(stem(word))).to_series()


def _count(texts: pl.Series, word_pattern: str) -> Counts:
    """No word holds a space, so the slow patterns need only read each different run of other characters once."""
    runs = Counts.of(_cells(texts.str.split(" ")), len(texts))
    lowered = runs.labels.str.to_lowercase()
    found = [_cells(lowered.str.extract_all(word_pattern))]
    label = pl.col("label")
    for scripts, size in _PIECES.items():
        last = label.str.len_chars().cast(pl.Int64).clip(size) - size
        starts = _cells(lowered.str.extract_all(f"[{scripts}]+")).with_columns(start=pl.int_ranges(last + 1))
        found.append(starts.explode("start").select("row", label.str.slice("start", size)))
    words = Counts.of(pl.concat(found), len(lowered))
    return Counts(words.labels, runs.matrix @ words.matrix)


def _cells(lists: pl.Series) -> pl.DataFrame:
    return lists.to_frame("label").with_row_index("row").explode("label").drop_nulls()
