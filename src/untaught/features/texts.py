"""Free text as coordinates: from word counts or, for short texts, from a sentence model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Indices, Matrix
from untaught.core.extras import has_extra, how_to_install
from untaught.core.messages import Message
from untaught.core.wording import clipped, counted, listed
from untaught.features.compaction import Compaction, fit_compaction, unit_length
from untaught.features.documents import Documents, joined
from untaught.features.markup import find_boilerplate, plain_text, without_boilerplate
from untaught.features.non_answers import without_non_answers
from untaught.features.origin import Origin
from untaught.features.pretrained import DownloadError, MediaOptions, Pretrained
from untaught.features.sentences import TEXT, embed_texts
from untaught.features.terms import Counts, languages_of
from untaught.features.vocabulary import Vocabulary, fit_vocabulary
from untaught.tables.table import Column

# In words. docs/text-methods.md has the measurements behind them.
SHORT = 80  # a typical text up to this length is read better by the sentence model
# a typical text, and all together: under both, word counts find little
TOO_SHORT = 25
TOO_FEW = 100_000
MOST_FOR_MODEL = 500_000  # all together: past it the model takes minutes, and word counts have enough to go on

WORDS_SAY = 0.6  # beside the model's 1: they know the names and the jargon that it does not
FEW_WORDS = 15  # in a typical text: under it, one shared word would outweigh the meaning
# The model's faint axes carry meaning too, but it takes many texts to measure them.
FINER_AXES: dict[str, Any] = {"most_axes": 96, "whitening": 0.35}
FEWEST_FOR_FINER = 2000
EXCERPT = 220  # characters


@dataclass(frozen=True)
class TextCoder:
    """One text column, or several that are read as one document, as a title and a body are."""

    source: str  # the longest of them
    sources: tuple[str, ...]
    weight: float
    boilerplate: tuple[str, ...]
    vocabulary: Vocabulary | None
    model: Pretrained | None
    compaction: Compaction | None
    note: str
    drops_non_answers: bool = False  # models of version 1 did not

    @property
    def origins(self) -> tuple[Origin, ...]:
        by_chance = self.model is None and not (self.vocabulary and self.vocabulary.has_themes)
        return self.compaction.origins(self.source, self.weight, by_chance=by_chance) if self.compaction else ()

    @property
    def treatment(self) -> str:
        joined = f"{_quoted(self.sources)} are read as one text. " if len(self.sources) > 1 else ""
        repeated = f" and {counted(len(self.boilerplate), 'repeated passage')}" if self.boilerplate else ""
        route = listed(["the sentence model"] * bool(self.model) + ["word counts"] * bool(self.vocabulary))
        return f"{joined}Stripped of markup{repeated}, then compared by {route}."

    def cleaned(self, texts: pl.Series) -> pl.Series:
        """The texts as they are compared. A missing one is empty."""
        cleaned = without_boilerplate(plain_text(texts), self.boilerplate)
        return without_non_answers(cleaned) if self.drops_non_answers else cleaned

    def documents(self, column: Column) -> Documents:
        """All of the column's texts, cleaned. They are kept with the column, as a model holds no rows."""
        if (key := self._cleaning) not in column.memo:
            column.memo[key] = Documents.of(self.cleaned(column.values))
        return column.memo[key]

    @property
    def _cleaning(self) -> tuple[Any, ...]:
        return Documents, self.boilerplate, self.drops_non_answers

    def excerpts(self, column: Column, rows: list[int] | Indices) -> list[str]:
        """How each of these texts begins, once it is cleaned."""
        openings = self.documents(column).of_rows(rows).str.head(2 * EXCERPT)
        return [clipped(text.replace("\n", " · "), EXCERPT) for text in openings]

    def vectors(self, column: Column) -> tuple[Matrix, Indices]:
        """A vector for each distinct text, and each row's place among them."""
        documents = self.documents(column)
        counted_words = documents.embedded(self.vocabulary) if self.vocabulary else np.empty((len(documents.texts), 0))
        return _vectors(documents.texts, counted_words, self.model), documents.places

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return self.place(*self.vectors(column))

    def place(self, vectors: Matrix, places: Indices) -> Matrix:
        """The same, from what `vectors` gives."""
        if self.compaction is None:
            return np.empty((0, len(places)))
        return self.compaction.apply(vectors, places) * (self.weight * np.sqrt(len(self.sources)))


def fit_text(columns: Sequence[Column], weight: float, options: MediaOptions) -> tuple[TextCoder, Matrix]:
    """The coder, and what its `encode` would give for these rows. Copies of a text count once."""
    sources = tuple(column.spec.name for column in columns)
    longest = max(columns, key=lambda column: column.values.str.len_bytes().cast(pl.Int64).sum())
    source = longest.spec.name
    column = joined(columns, longest)
    boilerplate, own_texts = find_boilerplate(plain_text(column.values))
    documents = Documents.of(without_non_answers(own_texts))
    texts, places = documents.texts, documents.places
    corpus = _Corpus.of(documents.words)
    model, advice = _choose_model(corpus, options, len(texts))
    vocabulary, counted_words = fit_vocabulary(documents.words, corpus.languages)
    has_themes = bool(vocabulary and vocabulary.has_themes)
    if model and (not has_themes or corpus.typical < FEW_WORDS):
        vocabulary = None
        counted_words = counted_words[:, :0]
    vectors = _vectors(texts, counted_words, model)
    finer = FINER_AXES if model and len(texts) >= FEWEST_FOR_FINER else {}
    # A sphere sharpens themes. It also hollows out a shapeless cloud, which could then pass for groups.
    compaction = fit_compaction(vectors, on_sphere=has_themes, **finer)
    n_blank = int(np.count_nonzero(~np.append(vectors.any(axis=1), False)[places]))
    said = _route(model, has_themes, n_blank) if compaction else ["is not used, as its rows share no telling words."]
    note = " ".join([f"The text in {_quoted(sources)}", *said]) + (advice and " " + advice)
    coder = TextCoder(source, sources, weight, boilerplate, vocabulary, model, compaction, note, drops_non_answers=True)
    documents.last_embedded = vocabulary, counted_words
    column.memo[coder._cleaning] = documents
    return coder, coder.place(vectors, places)


@dataclass(frozen=True)
class _Corpus:
    """What the choice between word counts and the sentence model rests on."""

    typical: float
    total: int
    languages: tuple[str, ...]
    is_english: bool

    @classmethod
    def of(cls, words: Counts) -> "_Corpus":
        lengths = words.matrix.sum(axis=1)
        languages = languages_of(words)
        foreign = words.matrix.sum(axis=0)[words.labels.str.contains("[^a-z0-9+#]").to_numpy()].sum()
        # Keywords and product names have no grammar to go by.
        is_english = languages[:1] in ((), ("English",)) and int(foreign) <= 0.05 * lengths.sum()
        languages = languages or (("English",) if is_english else ())
        return cls(float(np.median(lengths)) if len(lengths) else 0.0, int(lengths.sum()), languages, is_english)

    def suits_model(self, options: MediaOptions) -> bool:
        if options.text != "auto" or options.text_model:
            return options.text != "words"
        return self.is_english and self.typical <= SHORT and self.total <= MOST_FOR_MODEL and has_extra("text")

    def advice(self, options: MediaOptions) -> str:
        """For texts that were read by word counts."""
        if self.typical < TOO_SHORT and self.total < TOO_FEW:
            short = f"At about {counted(round(self.typical), 'word')} each, the texts are too short for word counts"
            if not self.is_english:
                return short + Message(" to say much. {text_model} takes a sentence model for their language.")
            if not has_extra("text"):
                return f"{short} to say much. The text extra reads their meaning: {how_to_install('text')}."
        if options.text == "auto" and self.is_english and self.typical <= SHORT and self.total > MOST_FOR_MODEL:
            return Message("For texts this short, {text:model} may do better, but takes minutes.")
        return ""


def _choose_model(corpus: _Corpus, options: MediaOptions, n_texts: int) -> tuple[Pretrained | None, str]:
    """The sentence model or, for word counts, what to tell the user. Only a model that was asked for must be had."""
    if n_texts <= 1 or not corpus.suits_model(options):
        return None, corpus.advice(options)
    try:
        return TEXT.choose(options.text_model), ""
    except DownloadError:
        if options.text == "model" or TEXT.is_named(options.text_model):
            raise
    return None, Message(
        "The sentence model, which reads short texts better, could not be downloaded. Run this again with a "
        "connection, or pass {text_model:FOLDER}."
    )


def _route(model: Pretrained | None, has_themes: bool, n_blank: int) -> Iterator[str]:
    """What the summary says of a text that is used."""
    yield f"was compared by {f'the sentence model {model.title}' if model else 'word counts (TF-IDF and SVD)'}."
    if not (model or has_themes):
        yield "Its words go together no more than shuffled words do, so they show no themes."
    if n_blank:
        yield f"In {counted(n_blank, 'row')} it is blank, a non-answer or shares no word with another, and has no say."


def _vectors(texts: pl.Series, counted_words: Matrix, model: Pretrained | None) -> Matrix:
    """The vectors from word counts, or the model's with those beside them."""
    if model is None:
        return counted_words
    return unit_length(np.c_[unit_length(embed_texts(model, tuple(texts))), WORDS_SAY * unit_length(counted_words)])


def _quoted(names: Sequence[str]) -> str:
    return listed([f'"{clipped(name)}"' for name in names])
