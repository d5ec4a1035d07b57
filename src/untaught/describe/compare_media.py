"""What sets some texts or pictures apart from the rest."""

import numpy as np

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.wording import clipped, listed, percent
from untaught.describe.compare_columns import Backdrop, Trait
from untaught.features.terms import content_terms, count_words, languages_of
from untaught.features.texts import TextCoder
from untaught.findings.groups import Difference
from untaught.tables.table import Column

N_NAMING_WORDS = 3
N_WORDS = 8
LEAST_EVIDENCE = 3.0  # nats


class TextComparer:
    """Finds the words that the members use, and the other rows do not."""

    def __init__(self, coder: TextCoder, column: Column) -> None:
        self._name = coder.source
        texts = coder.cleaned(column.values)
        self._is_blank = (texts == "").to_numpy()
        words = count_words(texts)
        counts = content_terms(words, (*languages_of(words), "English"))
        spellings = counts.group_by("term", "word").len().sort("len", "word", descending=[True, False])
        spellings = spellings.unique("term", keep="first").sort("term").with_row_index("code")
        cells = counts.join(spellings.select("term", "code"), on="term").select("row", "code").unique()
        self._words = spellings["word"]
        self._rows = cells["row"].to_numpy()
        self._codes = cells["code"].to_numpy()
        self._totals = np.bincount(self._codes, minlength=len(spellings))

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """The same call as for a number. A word must be in five rows, so that none gives a row away."""
        inside = np.zeros(len(self._is_blank), bool)
        name = clipped(self._name)
        inside[members] = True
        if (blank := self._is_blank[members].mean()) > max(0.5, self._is_blank.mean()):
            text = f"{name} is blank in {percent(blank)}, against {percent(self._is_blank.mean())} overall"
            return Trait(Difference(self._name, f"no {name}", text), self._name)
        counts = np.bincount(self._codes[inside[self._rows]], minlength=len(self._totals))
        here = counts / len(members)
        overall = self._totals / len(inside)
        elsewhere = (self._totals - counts + 0.5) / (len(inside) - len(members) + 1)
        # Frequent here and rare elsewhere: the share times its log ratio, less what any word's share would gain.
        scores = np.where(
            (counts > 1) & (self._totals >= FEWEST_SHARING) & (here > elsewhere),
            here * np.log((here + 1e-9) / elsewhere) - here + elsewhere,
            0,
        )
        best = np.argsort(-scores, kind="stable")[:N_WORDS]
        best = best[(scores[best] > 0) & (scores[best] * len(members) >= min(LEAST_EVIDENCE, len(members) / 8))]
        if not len(best):
            return None
        words = [clipped(word, 24) for word in self._words.gather(best)]
        text = f'"{words[0]}" in {percent(here[best[0]])}, against {percent(overall[best[0]])} overall'
        text += f"; also {listed(words[1:], N_WORDS)}" if len(words) > 1 else ""
        return Trait(Difference(self._name, ", ".join(words[:N_NAMING_WORDS]), text), self._name)


class LikenessComparer:
    """Pictures and vectors have no words, so a group goes by its most typical row, unless `rows` is None."""

    def __init__(self, column: Column, rows: Matrix | None) -> None:
        self._name = column.spec.name
        is_picture = column.spec.role == "image"
        self._noun = "pictures" if is_picture else clipped(self._name)
        self._remark = "they look alike" if is_picture else "their vectors lie close together"
        self._rows = rows

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait:
        """The same call as for a number."""
        if self._rows is None:
            return Trait(Difference(self._name, f"similar {self._noun}", self._remark), self._name)
        typical = [f"{row + 1:,}" for row in by_typicality(self._rows, members)[:3]]
        text = f"the most typical {'are rows' if len(typical) > 1 else 'is row'} {listed(typical)}"
        return Trait(Difference(self._name, f"{self._noun} like row {typical[0]}", text), self._name)


def by_typicality(rows: Matrix, members: Indices) -> Indices:
    """The members, from the nearest to their average to the farthest."""
    offsets = rows[members] - rows[members].mean(axis=0)
    return members[np.argsort(np.einsum("ij,ij->i", offsets, offsets), kind="stable")]
