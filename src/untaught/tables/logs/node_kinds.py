"""Whether director 1 and board 1 are one node or two."""

import numpy as np

from untaught.core.arrays import Labels
from untaught.tables.hints import word_set
from untaught.tables.log_names import ITEMS, KEY_ENDINGS, SOURCES, TARGETS, bare_words

# Parts that a node plays in a link, which any node may play
ROLES = (SOURCES | TARGETS) | word_set(
    "followed following friend manager boss supervisor parent child mentor mentee referrer referred winner loser home "
    "away start end head tail ego alter payer payee buyer seller citing cited lender borrower node vertex column "
    "other contact partner neighbor neighbour left right first second rater ratee trustor trustee coauthor"
)
THINGS = word_set(f"{ITEMS} board group team club event company firm project paper course class tag venue")


def kind_names(ends: tuple[str, str]) -> tuple[set[str], set[str]]:
    """The words of each column's name that may say what its nodes are."""
    first, second = (
        {word.removesuffix("id") for word in bare_words(name) if len(word) > 2} - {*KEY_ENDINGS.split(), ""}
        for name in ends
    )
    return first, second


def are_two_kinds(ends: tuple[str, str], sources: Labels, targets: Labels) -> bool | None:
    """For two columns of numbers that overlap. None where they may well be, and nothing settles it."""
    first, second = kind_names(ends)
    is_whole = (sources >= 0) & (targets >= 0)
    sources = sources[is_whole]
    targets = targets[is_whole]
    counts = [
        np.bincount(end, minlength=max(sources.max(initial=0), targets.max(initial=0)) + 1)
        for end in (sources, targets)
    ]
    by_chance = counts[0] @ counts[1] / max(len(sources), 1)
    if not by_chance or (first & second) - {"column"} or (first | second) & (ROLES - {"column"}):
        return False
    # Within one kind, no node links to itself. Between two, the same numbers meet by chance.
    n_same = np.count_nonzero(sources == targets)
    meet_by_chance = n_same > 0 and abs(n_same - by_chance) < 3 * np.sqrt(by_chance) + 1
    fewer, more = sorted(np.flatnonzero(own)[-1] + 1 for own in counts)
    is_lopsided = more > 1.5 * fewer
    if first and second and not first & second:
        is_thing = [bool(words & THINGS) for words in (first, second)]
        return True if any(is_thing) or (meet_by_chance and is_lopsided) else None
    return None if meet_by_chance and is_lopsided else False
