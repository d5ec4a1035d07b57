"""What sets some texts or pictures apart from the rest."""

from itertools import compress

import numpy as np
import polars as pl

from untaught.core.arrays import Indices, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.wording import clipped, listed, percent
from untaught.describe.compare_columns import Backdrop, Trait
from untaught.describe.phrases import commonest_phrases
from untaught.features.compaction import unit_length
from untaught.features.stop_words import STOP_WORDS
from untaught.features.terms import Counts, languages_of, terms_of
from untaught.features.texts import TextCoder
from untaught.findings.groups import Difference
from untaught.tables.table import Column

N_NAMING_WORDS = 3
N_WORDS = 8
N_CANDIDATES = 16
LEAST_EVIDENCE = 3.0  # nats
NAMING_SHARE = 0.2  # of a group's rows: a rarer word is in its name only beside its share
LEAST_COVERED = 1 / 3  # the same, for a name's words together
NAMING_LIFT = 1.5  # times a word's share elsewhere
SLIGHTEST = 0.1  # of the first word's score: a slighter word would only pad the name
PHRASE_SHARE = 0.6  # of the rows with a word: a phrase that so many have takes its place
MOST_READ = 1000  # of a group's texts, for its phrases
CORE_STEPS = 3


class TextComparer:
    """Finds the words and phrases that the members use, and the other rows do not."""

    def __init__(self, coder: TextCoder, column: Column) -> None:
        self._name = coder.source
        self._documents = documents = coder.documents(column)
        self._is_blank = documents.places < 0
        by_row = documents.words.matrix.copy()
        by_row.resize(len(documents.texts) + 1, by_row.shape[1])  # the last is for the blanks
        words = Counts(documents.words.labels, by_row[documents.places])
        languages = (*languages_of(words), "English")
        self._stop_words = {word for language in languages for word in STOP_WORDS[language]}
        # A word must be in five rows as it is spelled, so that none gives a row away. Its other forms count with it.
        is_shared = pl.Series(words.matrix.count_nonzero(axis=0) >= FEWEST_SHARING)
        terms = terms_of(words.labels, languages)
        terms = terms.set(~terms.is_in(terms.filter(is_shared).implode()).fill_null(False), None)
        self._spellings = words.labels
        self._shared = (is_shared & terms.is_not_null()).arg_true().to_numpy()
        self._codes = terms.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
        self._has_spelling = words.held
        self._has_term = words.merged(terms).held
        self._totals = self._has_term.sum(axis=0)

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """The same call as for a number."""
        name = clipped(self._name)
        n_rows = len(self._is_blank)
        if (blank := self._is_blank[members].mean()) > max(0.5, self._is_blank.mean()):
            text = f"{name} is blank in {percent(blank)}, against {percent(self._is_blank.mean())} overall"
            return Trait(Difference(self._name, f"no {name}", text), self._name)
        counts = self._has_term[members].sum(axis=0)
        here = counts / len(members)
        elsewhere = (self._totals - counts + 0.5) / (n_rows - len(members) + 1)
        # Frequent here and rare elsewhere: the share times its log ratio, less what any word's share would gain.
        scores = np.where(
            (counts > 1) & (here > elsewhere), here * np.log((here + 1e-9) / elsewhere) - here + elsewhere, 0
        )
        telling = np.flatnonzero((scores > 0) & (scores * len(members) >= min(LEAST_EVIDENCE, len(members) / 8)))
        best = telling[np.argsort(-scores[telling], kind="stable")[:N_CANDIDATES]]
        if not len(best):
            return None
        words = self._spelled(best, members)
        is_common = (here[best] >= NAMING_SHARE) & (here[best] >= NAMING_LIFT * elsewhere[best])
        is_common &= scores[best] >= SLIGHTEST * scores[best[is_common.argmax()]]
        covered = self._has_term[members][:, best[is_common][:N_NAMING_WORDS]].sum(axis=1) > 0
        if covered.mean() >= LEAST_COVERED:
            label = ", ".join(self._naming(list(compress(words, is_common)), counts[best[is_common]], members))
        else:
            shares = sorted(zip(words[:N_NAMING_WORDS], here[best], strict=False), key=lambda each: -each[1])
            label = f"varied: {', '.join(f'{word} {percent(share)}' for word, share in shares)}"
        first = int(is_common.argmax())
        overall = self._totals[best[first]] / n_rows
        text = f'"{words.pop(first)}" in {percent(here[best[first]])}, against {percent(overall)} overall'
        text += f"; also {listed(words[: N_WORDS - 1], N_WORDS)}" if words else ""
        return Trait(Difference(self._name, label, text), self._name)

    def _spelled(self, codes: Indices, members: Indices) -> list[str]:
        """Each stem as the members most often write it, among the spellings that five rows have."""
        uses = self._has_spelling[members].sum(axis=0)
        order = self._shared[np.argsort(-uses[self._shared], kind="stable")]
        return [clipped(self._spellings[int(order[np.argmax(self._codes[order] == code)])], 24) for code in codes]

    def _naming(self, words: list[str], counts: Indices, members: Indices) -> list[str]:
        """The first few, each in its phrase if it mostly stands in one. No word comes twice."""
        read = members[:: -(-len(members) // MOST_READ)]
        texts = self._documents.of_rows(read).str.to_lowercase()
        parts: list[str] = []
        for word, count in zip(words, counts, strict=True):
            said = {each for part in parts for each in part.split()}
            if len(parts) == N_NAMING_WORDS:
                break
            if not said.isdisjoint((word, f"{word}s", word.removesuffix("s"))):  # "cookies" and "cookie" have two stems
                continue
            least = max(FEWEST_SHARING, len(read) * max(NAMING_SHARE, PHRASE_SHARE * count / len(members)))
            common = (phrase for phrase, n in commonest_phrases(texts, word, self._stop_words) if n >= least)
            parts.append(clipped(next((phrase for phrase in common if said.isdisjoint(phrase.split())), word), 40))
        return parts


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
    """The members, from the nearest to their core to the farthest."""
    return members[np.argsort(off_core(rows[members]), kind="stable")]


def off_core(rows: Matrix) -> Vector:
    """Each row's cosine distance from the core: the half of them that are most alike.

    The average of all may lie between two topics, and the row nearest to it is often one that says little.
    """
    units = unit_length(rows)
    core = units
    for _ in range(CORE_STEPS):
        likeness = np.einsum("ij,j->i", units, unit_length(core.mean(axis=0, keepdims=True))[0])
        core = units[likeness >= np.median(likeness)]
    return 1 - likeness
