"""The order of labels that are the steps of a scale: in words, numbered, or as ranges."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from untaught.tables.parse.bands import band_scores
from untaught.tables.parse.scale_words import (
    DEGREES,
    FILLERS,
    LADDERS,
    NEGATING_PREFIXES,
    NEITHER,
    NEUTRAL,
    NO_ANSWER,
)

Scores = dict[str, float]

FEWEST_STEPS = 3  # two labels are as far apart in any order
NUMBER_FIRST = re.compile(r"[(\[]?(?P<number>-?\d{1,3})(?:[)\]]|\b)[\s.:=)–—-]*(?P<words>\D*)")
NUMBER_LAST = re.compile(r"(?P<words>\D+?)[\s:=–—-]*[(\[ ](?P<number>-?\d{1,3})[)\]]?")
DEGREE = re.compile(rf"\b({'|'.join(sorted(DEGREES, key=len, reverse=True))})\b")


def folded(label: str) -> str:
    """Without case, or the accents of Latin letters."""
    bare = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", label.casefold()))
    return unicodedata.normalize("NFC", bare)


def plain_words(label: str) -> str:
    """
    >>> plain_words("Très  satisfait(e)"), plain_words("Don't_know")
    ('tres satisfait e', 'dont know')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"n['’]t", "nt", folded(label))))


def is_no_answer(label: str) -> bool:
    """
    >>> [is_no_answer(label) for label in ("Don't know / Refused", "98 - Weiß nicht", "Neutral")]
    [True, True, False]
    """
    parts = (plain_words(part).removeprefix("i ") for part in re.split(r"/(?!a\b)|,| or ", _unnumbered(label).lower()))
    return all(part in NO_ANSWER for part in parts)


def scale_places(labels: Collection[str]) -> Scores | None:
    """Each label's step, counted from 1, if together they make a scale.

    >>> scale_places(["Agree", "Strongly disagree", "Neutral", "Disagree"])
    {'Strongly disagree': 1.0, 'Disagree': 2.0, 'Neutral': 3.0, 'Agree': 4.0}
    >>> scale_places(["1 - North", "2 - South", "3 - West"]) is None
    True
    """
    if len(labels) < FEWEST_STEPS:
        return None
    return _numbered(labels) or _ranked(_worded(labels)) or _ranked(_banded(labels))


def counted_places(labels: Collection[str]) -> Scores | None:
    """The order of labels that are known to have one: numbers, numbered labels, or "Grade A", "Grade B"."""
    for pattern, key in (r"\D*?(-?\d+(?:\.\d+)?)\D*", float), (r"(?:.* )?([A-Za-z])", lambda own: ord(own.lower())):
        found = {label: match[1] for label in labels if (match := re.fullmatch(pattern, label))}
        if len(set(found.values())) == len(labels):
            return {label: float(at) for at, label in enumerate(sorted(found, key=lambda own: key(found[own])), 1)}
    return None


def _ranked(scores: Mapping[str, float] | None) -> Scores | None:
    """One pair of labels may be two wordings of one step."""
    steps = sorted(set((scores or {}).values()))
    if not scores or len(steps) < max(FEWEST_STEPS, len(scores) - 1):
        return None
    return {label: steps.index(scores[label]) + 1.0 for label in sorted(scores, key=lambda own: (scores[own], own))}


def _number_and_words(label: str) -> re.Match[str] | None:
    return NUMBER_FIRST.fullmatch(label) or NUMBER_LAST.fullmatch(label)


def _unnumbered(label: str) -> str:
    return match["words"] if (match := _number_and_words(label)) else label


def _numbered(labels: Collection[str]) -> Scores | None:
    """Codebooks number regions too. So the words must be those of a scale, or stand only at its ends and middle."""
    found = {label: match for label in labels if (match := _number_and_words(label))}
    numbers = {label: float(match["number"]) for label, match in found.items()}
    if len(found) < len(labels):
        return None
    order = sorted(numbers, key=lambda label: (numbers[label], label))
    words = [plain_words(found[label]["words"]) for label in order]
    worded = [own for own in words if own]
    is_dense = numbers[order[-1]] - numbers[order[0]] < 2 * len(order)
    are_anchors = bool(words[0] and words[-1]) and len(worded) <= min(3, len(words) - 1)
    are_stars = set(worded) <= {"star", "stars"}
    n_graded = sum(bool(DEGREE.search(own)) or any(own in ladder for ladder in LADDERS) for own in worded)
    is_scale = len(set(numbers.values())) == len(labels) and (2 * n_graded > len(worded) or _worded(worded))
    return (
        {label: numbers[label] for label in order}
        if worded and is_dense and (are_anchors or are_stars or is_scale)
        else None
    )


def _banded(labels: Collection[str]) -> Scores | None:
    spelled = {label: re.sub(r"^(?:\d{1,2}|[a-z])[.):] ", "", folded(label)) for label in labels}
    scores = band_scores(set(spelled.values()))
    return scores and {label: scores[own] for label, own in spelled.items()}


def _worded(labels: Collection[str]) -> Scores | None:
    """An answer is a stem, such as "satisfied" or "often", and a degree. The stems share a ladder, or are one word."""
    words = {label: plain_words(label) for label in labels}
    middles = {label: 0.0 for label, own in words.items() if own in NEUTRAL or own.partition(" ")[0] in NEITHER}
    parts = {label: _stem_and_degree(own) for label, own in words.items() if label not in middles}
    for ladder in (*LADDERS, _opposites([stem for stem, _ in parts.values()])):
        if all(words[label] in ladder or stem in ladder for label, (stem, _) in parts.items()):
            return middles | {
                label: ladder[words[label]] if words[label] in ladder else _graded(ladder[stem], degree)
                for label, (stem, degree) in parts.items()
            }
    return None


def _stem_and_degree(words: str) -> tuple[str, float]:
    degree = 1.0
    for phrase in DEGREE.findall(words):
        degree *= DEGREES[phrase]
    return " ".join(word for word in DEGREE.sub("", words).split() if word not in FILLERS), degree


def _graded(step: float, degree: float) -> float:
    """A degree moves an answer by less than half a step, so "very good" stays below "excellent"."""
    side = -1 if step < 0 else 1
    return (step + side * (abs(degree) - 1)) * (-1 if degree < 0 else 1)


def _opposites(stems: list[str]) -> Scores:
    """A ladder of the shortest stem and its negations. A degree alone, such as "A little", has an empty stem."""
    words = sorted(filter(None, stems))
    plain = min(words, key=len) if len(words) > 1 else ""
    return {"": 1.0, plain: 1.0} | {prefix + plain: -1.0 for prefix in NEGATING_PREFIXES}
