"""The phrase in which some texts mostly use a word."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

import polars as pl

MOST_WORDS = 3
PARTICLES = ("up", "out", "off", "down", "back")  # stop words that may end a phrase, as in "top up"


def commonest_phrases(texts: pl.Series, word: str, stop_words: Collection[str]) -> list[tuple[str, int]]:
    """Runs of two or three words that hold `word`, and how many of the lower-case `texts` have each.

    The commonest comes first; of equally common ones, the longest.
    """
    # Unicode's \b would make the search of any text with an accent 25 times slower. `_phrases` checks the whole word.
    whole = rf"\w*(?-u:\b{{start-half}}){re.escape(word)}(?-u:\b{{end-half}})\w*"
    around = rf"(?:\w+[ -]){{0,{MOST_WORDS - 1}}}{whole}(?:[ -]\w+){{0,{MOST_WORDS - 1}}}"
    counts = Counter(
        phrase
        for passages in texts.str.extract_all(around).to_list()
        for phrase in {each for passage in passages for each in _phrases(passage, word, stop_words)}
    )
    return sorted(counts.items(), key=lambda each: (-each[1], -len(each[0]), each[0]))


def _phrases(passage: str, word: str, stop_words: Collection[str]) -> Iterator[str]:
    def is_content(other: str) -> bool:
        return len(other) > 1 and other not in stop_words and not other.isdigit()

    words = re.split("[ -]", passage)
    for length in range(2, MOST_WORDS + 1):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if word in run and is_content(run[0]) and (is_content(run[-1]) or run[-1] in PARTICLES):
                yield " ".join(run)
