"""A text column as it is compared. Many steps ask for it, and it is cleaned and counted once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import is_

import polars as pl

from untaught.core.arrays import Indices, Matrix
from untaught.features.terms import Counts, count_words
from untaught.features.vocabulary import Vocabulary
from untaught.tables.table import Column


@dataclass
class Documents:
    """The different `texts` in order, and each row's place among them; -1 for an empty one."""

    texts: pl.Series
    places: Indices
    last_embedded: tuple[Vocabulary | None, Matrix] | None = None

    @classmethod
    def of(cls, cleaned: pl.Series) -> "Documents":
        filled = cleaned.replace("", None)
        places = filled.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
        return cls(filled.drop_nulls().unique().sort(), places)

    @cached_property
    def words(self) -> Counts:
        """Those of each different text."""
        return count_words(self.texts)

    def embedded(self, vocabulary: Vocabulary) -> Matrix:
        """A vector for each different text. The groups and the detector ask for the same."""
        last = self.last_embedded
        if last is None or last[0] is not vocabulary:
            words = self.words if vocabulary.has_short_names else count_words(self.texts, short_names=False)
            last = self.last_embedded = vocabulary, vocabulary.embed(words)
        return last[1]

    def of_rows(self, rows: list[int] | Indices) -> pl.Series:
        """The texts of these rows."""
        return self.texts.gather(pl.Series(self.places[rows]).replace(-1, None)).fill_null("")


def joined(columns: Sequence[Column], longest: Column) -> Column:
    """The columns' texts, a line apart, under the name of the `longest`. The same columns give the same object."""
    others = [each for each in columns if each is not longest]
    key = tuple(each.spec.name for each in columns)
    if key not in longest.memo or not all(map(is_, others, longest.memo[key][0])):
        texts = pl.concat_str([each.values for each in columns], separator="\n", ignore_nulls=True)
        longest.memo[key] = others, Column(longest.spec, pl.select(texts).to_series())
    return longest.memo[key][1]
