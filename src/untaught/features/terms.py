"""From texts to counts of their words, in any script."""

import polars as pl

from untaught.features.stop_words import STOP_WORDS

CHARACTERS_AT_A_TIME = 2**22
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


def count_words(texts: pl.Series, *, short_names: bool = True) -> pl.DataFrame:
    """How often (`count`) each `word` stands in each `row`, in no fixed order.

    >>> sorted(count_words(pl.Series(["C++, C# or R? It's C."]))["word"])
    ['c', 'c#', 'c++', 'it', 'or', 'r']
    """
    pattern = _WORD if short_names else _FIRST + _REST
    frame = texts.to_frame("text").with_row_index("row")
    batches = frame.with_columns(batch=pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() // CHARACTERS_AT_A_TIME)
    return pl.concat(_count(batch, pattern) for batch in batches.partition_by("batch") or [frame])


def stem(word: pl.Expr) -> pl.Expr:
    """A word without an English ending, cut short so that the forms of other languages fall together too."""
    singular = word.str.replace(r"^([a-z]{2,})ies$", "${1}y").str.replace(r"^([a-z]{2,}[a-rtv-z])s$", "${1}")
    return singular.str.replace(r"^([a-z]{4,}?)(?:ing|ed|e)$", "${1}").str.head(STEM_LETTERS)


def languages_of(counts: pl.DataFrame) -> tuple[str, ...]:
    """The languages whose stop words are frequent. Each is judged on the words that no earlier one explains."""
    totals = counts.group_by("word").agg(pl.col("count").sum())
    n_words = int(totals["count"].sum())
    found = []
    while n_words:
        held = {name: totals.filter(pl.col("word").is_in(words))["count"].sum() for name, words in STOP_WORDS.items()}
        best = max(held, key=held.__getitem__)
        if held[best] < LEAST_GRAMMAR * n_words / (3 if found else 1):
            break
        found.append(best)
        totals = totals.filter(~pl.col("word").is_in(STOP_WORDS[best]))
    return tuple(found)


def content_terms(counts: pl.DataFrame, languages: tuple[str, ...]) -> pl.DataFrame:
    """The counts without the stop words of `languages`, and with each word's stem as `term`."""
    stop_words = [word for language in languages for word in STOP_WORDS[language]]
    words = counts.select("word").unique().filter(~pl.col("word").is_in(stop_words))
    return counts.join(words.with_columns(term=stem(pl.col("word"))), on="word")


def _count(frame: pl.DataFrame, word_pattern: str) -> pl.DataFrame:
    def matches(pattern: str) -> pl.DataFrame:
        return lowered.select("row", word=pl.col("text").str.extract_all(pattern)).explode("word").drop_nulls()

    lowered = frame.with_columns(pl.col("text").str.to_lowercase())
    word = pl.col("word")
    found = [matches(word_pattern)]
    for scripts, size in _PIECES.items():
        last = word.str.len_chars().cast(pl.Int64).clip(size) - size
        starts = matches(f"[{scripts}]+").with_columns(start=pl.int_ranges(last + 1)).explode("start")
        found.append(starts.select("row", word.str.slice("start", size)))
    return pl.concat(found).group_by("row", "word").len("count")
