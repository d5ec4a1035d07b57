"""Plain names for segments of customers. A word is used only where it is true of most of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, zip_longest

import numpy as np

from untaught.commands.rfm.figures import Figures
from untaught.core.arrays import Array, Indices
from untaught.core.wording import counted, number, with_unit

# of a segment: for a word in a new name, and in one that is kept
MOSTLY = 0.75
STILL = 0.5
GAPS_TO_LAPSE = 3  # in usual waits between two purchases
FEWEST_DAYS_TO_LAPSE = 14


@dataclass(frozen=True)
class Word:
    text: str
    meaning: str
    holds: Array


def money(amount: float, unit: str) -> str:
    """
    >>> money(1234.56, "£"), money(12.345, ""), money(0, "€")
    ('£1,235', '12.3', '€0')
    """
    return with_unit(number(amount) if amount else "0", unit)


def name_segments(
    figures: Figures, segments: Sequence[Indices], unit: str, earlier: Sequence[str] = ()
) -> tuple[list[str], dict[str, str]]:
    """A different name for each segment, and the meaning of each word. An `earlier` name stays while it is true."""
    if len(segments) == 1:
        return ["All customers"], {}
    choices = _words(figures, unit)
    chosen = [_chosen(choices, members, before) for members, before in zip_longest(segments, earlier)]
    names = [_joined(*words) for words in chosen]
    used = {word.text for words in chosen for word in words if word}
    glossary = {word.text: word.meaning for words in choices for word in words if word.text in used}
    return _told_apart(names, figures, segments, unit), glossary


def _chosen(choices: Sequence[list[Word]], members: Indices, before: str | None) -> Sequence[Word | None]:
    shares = {word.text: word.holds[members].mean() for words in choices for word in words}
    if before:
        still = ([None, *(word for word in words if shares[word.text] > STILL)] for words in choices)
        if kept := next((words for words in product(*still) if _joined(*words) == before), None):
            return kept
    return [next((word for word in words if shares[word.text] >= MOSTLY), None) for words in choices]


def _words(figures: Figures, unit: str) -> tuple[list[Word], ...]:
    """For each of the three figures, the words on offer, the more telling ones first."""
    recency = figures.recency_days
    frequency = figures.frequency
    amount = figures.amount
    recent = int(np.median(recency))
    lapsed = int(max(np.quantile(recency, 0.6), GAPS_TO_LAPSE * figures.usual_gap, FEWEST_DAYS_TO_LAPSE))
    usual = int(np.median(frequency))
    often = int(max(np.quantile(frequency, 0.75, method="higher"), 3))
    often += often == usual
    # The bounds are rounded as they are printed, so that the glossary is exact.
    small, big, top = (float(f"{bound:.2g}") for bound in np.quantile(amount, [0.4, 0.6, 0.85]))
    days = [
        Word("lapsed", f"last bought over {counted(lapsed, 'day')} ago", recency > lapsed),
        Word("recent", f"last bought at most {counted(recent, 'day')} ago", recency <= recent),
        Word("active", f"last bought at most {counted(lapsed, 'day')} ago", recency <= lapsed),
        Word("less recent", f"last bought over {counted(recent, 'day')} ago", recency > recent),
    ]
    if recency.min() > max(GAPS_TO_LAPSE * figures.usual_gap, FEWEST_DAYS_TO_LAPSE):  # the log ended long ago
        days = days[:1]
    visits = [
        Word("one-time", "bought on one day only", frequency == 1),
        Word("frequent", f"bought on {often:,} days or more", frequency >= often),
        Word("occasional", f"bought on at most {counted(max(usual, 2), 'day')}", frequency <= max(usual, 2)),
        Word("repeat", "bought on two days or more", frequency > 1),
    ]
    spending = [
        Word("top spenders", f"over {money(top, unit)} in all", amount > top),
        Word("big spenders", f"over {money(big, unit)} in all", amount > big),
        Word("non-spenders", "a net amount of zero or less", amount <= 0),
        Word("small spenders", f"under {money(small, unit)} in all", amount < small),
    ]
    # What is true of everybody names nobody.
    return tuple([word for word in words if word.holds.mean() < 0.95] for words in (days, visits, spending))


def _joined(days: Word | None, visits: Word | None, spending: Word | None) -> str:
    adjectives = (", " if spending else " ").join(word.text for word in (days, visits) if word)
    noun = spending.text if spending else "buyers" if adjectives else "mid-range buyers"
    return f"{adjectives} {noun}".strip().capitalize()


def _told_apart(names: list[str], figures: Figures, segments: Sequence[Indices], unit: str) -> list[str]:
    """Namesakes get the median on which they differ most, and a number if that is the same too."""
    told = list(names)
    for name in (name for name, count in Counter(names).items() if count > 1):
        places = [at for at, other in enumerate(names) if other == name]
        options = []
        for values, say in (
            (figures.recency_days, lambda median: f"last seen about {counted(round(median), 'day')} ago"),
            (figures.frequency, lambda median: f"on about {counted(round(median), 'day')}"),
            (figures.amount, lambda median: f"about {money(float(f'{median:.2g}'), unit)} each"),
        ):
            medians = [float(np.median(values[segments[at]])) for at in places]
            ranks = np.sort([(values < median).mean() + (values <= median).mean() for median in medians])
            options.append((np.diff(ranks).min(), [say(median) for median in medians]))
        for at, detail in zip(places, max(options, key=lambda option: option[0])[1], strict=True):
            told[at] = f"{name} ({detail})"
    counts = Counter(told)
    return [name if counts[name] == 1 else f"{name} no. {told[: at + 1].count(name)}" for at, name in enumerate(told)]
