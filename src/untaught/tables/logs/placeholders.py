"""The IDs that a shop gives to everyone whom it does not know."""

import numpy as np
import polars as pl

from untaught.core.arrays import Indices

NOBODY = (
    r"(?i)^[(<\[]?(guest|anonymous|anon|unknown|unregistered|walk.?in|cash|counter|no.?(name|e?mail|customer|reply)|"
    r"none|deleted|redacted|not set|gast|laufkund\w*|barverkauf|anonym\w?|unbekannt|invit[ée]|inconnu|"
    r"client (de passage|comptoir|divers)|invitado|an[oóô]nimo|consumidor final|p[uú]blico (en )?general|ospite)"
    r"([ _-]?(customer|client|user|sales?|checkout|account))?[)>\]]?(@.*)?$"
)
ROUND_NUMBER = r"^(0+|-1|-?9{3,})$"
BUSIER_TIMES = 2.5  # under Zipf's law, the busiest of real customers has twice the lines of the next
FARTHER_TIMES = 20  # than IDs usually are from each other
FEWEST_IDS = 10


def placeholders(names: pl.Series, counts: Indices) -> list[int]:
    """The places of such IDs among `names`, which have `counts` lines.

    A number such as 0 may be a real customer's, so it must also be far busier than the others, or far from them.

    >>> placeholders(pl.Series(["0", "1", "2", "Guest"]), np.array([3, 4, 2, 1]))
    [3]
    """
    is_nobody = names.str.contains(NOBODY).to_numpy(writable=True)
    is_round = names.str.contains(ROUND_NUMBER).to_numpy()
    is_real = ~is_nobody & ~is_round
    if is_round.any() and is_real.sum() >= FEWEST_IDS:
        numbers = names.cast(pl.Float64, strict=False).to_numpy()
        others = np.sort(numbers[is_real & np.isfinite(numbers)])
        far = FARTHER_TIMES * np.median(np.diff(others)) if len(others) > 1 else 0
        for place in np.flatnonzero(is_round):
            is_far = numbers[place] < 0 or np.abs(others - numbers[place]).min(initial=np.inf) > far
            is_nobody[place] = is_far or counts[place] > BUSIER_TIMES * counts[is_real].max()
    return np.flatnonzero(is_nobody).tolist() if is_real.any() else []
