"""Whether groups of texts are only their languages."""

import numpy as np
import polars as pl

from untaught.core.arrays import Labels
from untaught.core.messages import Message
from untaught.core.seeds import generator
from untaught.core.wording import clipped, listed
from untaught.dataset.dataset import Dataset
from untaught.features.coders import column_for
from untaught.features.stop_words import STOP_WORDS
from untaught.features.terms import count_words
from untaught.features.texts import TextCoder
from untaught.metrics.clusters import sample_of_each

MOST_TEXTS = 600
MOST_CHARACTERS = 400
FEWEST_TEXTS = 5
COMMON = 0.1  # of the texts: a language that is rarer may be a misreading
NEARLY_ALL = 0.85  # of a group's texts whose language can be told: stop words mislead on a few short ones
# Languages with no list of stop words are told by their letters.
_SCRIPTS = {
    "Chinese or Japanese": r"[\p{Han}\p{Hiragana}\p{Katakana}]",
    "Korean": r"\p{Hangul}",
    **{f"{name} script": rf"\p{{{name}}}" for name in ("Arabic", "Cyrillic", "Devanagari", "Greek", "Hebrew", "Thai")},
}


def language_notes(dataset: Dataset, labels: Labels) -> list[str]:
    """A sentence for each text whose languages the groups keep apart."""
    notes: list[str] = []
    for coder in dataset.coders if labels.max() > 0 else ():
        if not isinstance(coder, TextCoder):
            continue
        some = sample_of_each(labels, MOST_TEXTS, generator(dataset.request.seed))
        texts = coder.cleaned(column_for(coder, dataset.table).values.gather(some).str.head(MOST_CHARACTERS))
        languages = _language_of_each_text(texts)
        shares = dict(languages.drop_nulls().value_counts(sort=True, normalize=True).rows())
        common = sorted(language for language, share in shares.items() if share >= COMMON)
        of_groups = [_language_of_group(languages.filter(labels[some] == label)) for label in range(labels.max() + 1)]
        stands_apart = any(shares[language] < NEARLY_ALL - COMMON for language in of_groups if language)
        if len(common) > 1 and stands_apart and languages.count() >= len(languages) / 2:
            how = "are just" if sorted(of_groups) == common else "partly follow"
            advice = Message("For themes across them, translate the texts, or pass a multilingual {text_model}.")
            notes.append(f'The groups {how} the languages of "{clipped(coder.source)}": {listed(common)}. ' + advice)
    return notes


def _language_of_each_text(texts: pl.Series) -> pl.Series:
    """By its script or else its stop words; null where neither tells."""
    words = count_words(texts)
    held = words.held
    votes = np.array([held @ words.labels.is_in(own).to_numpy() for own in STOP_WORDS.values()])
    second, first = np.sort(votes, axis=0)[-2:]
    languages = pl.Series(list(STOP_WORDS)).gather(votes.argmax(axis=0)).scatter(np.flatnonzero(first == second), None)
    for name, letters in _SCRIPTS.items():
        languages.scatter((texts.str.count_matches(letters) > texts.str.len_chars() / 3).arg_true(), name)
    return languages


def _language_of_group(languages: pl.Series) -> str:
    """Empty if its texts mix them, or are too few to say."""
    if languages.count() < FEWEST_TEXTS:
        return ""
    commonest, share = languages.drop_nulls().value_counts(sort=True, normalize=True).row(0)
    return commonest if share >= NEARLY_ALL else ""
