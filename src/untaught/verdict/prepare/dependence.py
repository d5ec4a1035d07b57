"""Rows that are not independent: a subject's repeated rows, or the steps of a series that wanders.

Either leaves modes and valleys where there is one population. So groups that rest on such rows must show again in
rows that are independent: a few of each subject, or rows far apart in time.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix, Vector
from untaught.core.errors import InputError
from untaught.metrics.labels import as_labels
from untaught.tables.roles.panel import NO_DESIGN, Design
from untaught.verdict.prepare.sample import FEWEST_ROWS

SLIGHT_LIKENESS = 0.1  # the correlation between a subject's rows, up to which they all count
LINGERS = 0.88  # a step, as a share of the distance between any two rows of a group
GROWS = 1.2  # how much farther a column has gone after several steps than after one
ONE_WAY = 0.95  # the share of a column's steps that go one way, if the rows are sorted by it
# in average steps; a known series has steps of the first size as a matter of course
JUMP = 3.0
SHOCK = 9.0
LEAP = 0.9  # a jump, as a share of the distance between any two rows, at which the rows start afresh
FORGOTTEN = 0.15  # the autocorrelation at which rows count as independent
MOST_COLUMNS = 30


@dataclass(frozen=True)
class Thinning:
    """The places in the sample of the rows that are `kept`: `each` of every subject, or else one in `stride` steps."""

    kept: Indices
    subject: str = ""
    each: int = 0
    stride: int = 0


def given_design(subjects: Any, n_rows: int) -> Design:
    """For a name or a number a row, or None. A row with no subject is its own."""
    if subjects is None:
        return NO_DESIGN
    if np.shape(subjects) not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"There must be one subject a row: got shape {np.shape(subjects)} for {n_rows:,} rows.")
    codes = as_labels(subjects, n_rows).astype(np.int64)
    return Design("subject", np.where(codes < 0, n_rows + np.arange(n_rows), codes), is_given=True)


def thinning(rows: Matrix, numbers: Indices, labels: Labels, design: Design) -> Thinning | None:
    """For a sample's `rows`, with their `numbers` in the table and their groups. None if they are independent."""
    subjects = np.zeros(len(rows), np.int64) if design.subjects is None else design.subjects[numbers]
    subjects = np.unique(subjects, return_inverse=True)[1]
    if replace(design, subjects=subjects).units is not None and (
        found := _by_subject(subjects, labels, design.subject)
    ):
        return found
    by_time = [] if design.times is None else [np.lexsort((numbers, design.times[numbers], subjects))]
    for at, order in enumerate((*by_time, np.argsort(numbers))):
        if stride := _stride(rows[order], labels[order], subjects[order], is_timed=at < len(by_time)):
            starts = np.arange(0, len(order) - stride + 1, stride)
            # An even stride could fall in step with a season.
            kept = order[starts + np.random.default_rng(0).integers(stride // 2 + 1, size=len(starts))]
            return Thinning(np.sort(kept), stride=stride)
    return None


def _by_subject(subjects: Indices, labels: Labels, name: str) -> Thinning | None:
    """Where groups follow subjects, many rows of one are worth about 1 / (their correlation) independent rows."""
    table = np.zeros((subjects.max() + 1, labels.max() + 1))
    np.add.at(table, (subjects, labels), 1)
    sizes = table.sum(axis=1)
    shares = table.sum(axis=0) / len(labels)
    if sizes.max() < 2:
        return None
    agreeing = ((table * (table - 1)).sum(axis=1) / np.maximum(sizes - 1, 1)).sum() / sizes[sizes > 1].sum()
    likeness = (agreeing - shares @ shares) / (1 - shares @ shares)
    if likeness <= SLIGHT_LIKENESS or (each := max(int(0.7 / likeness), 1)) >= sizes.max():
        return None
    order = np.lexsort((np.random.default_rng(0).random(len(subjects)), subjects))
    turns = np.arange(len(order)) - (sizes.cumsum() - sizes)[subjects[order]]
    return Thinning(np.sort(order[turns < each]), name, each)


def _stride(rows: Matrix, labels: Labels, subjects: Indices, *, is_timed: bool) -> int:
    """How many steps apart rows are independent; 0 unless the rows wander, and enter their groups by ordinary steps.

    A series with real changes of state enters them by jumps. Where no column vouches for the order, one leap across
    the table is enough to show that the rows are merely sorted.
    """
    if len(rows) < 2 * FEWEST_ROWS or not rows.shape[1]:
        return 0
    values = rows[:, :: -(-rows.shape[1] // MOST_COLUMNS)].astype(np.float64)
    steps = np.diff(values, axis=0)
    moves_on = subjects[1:] == subjects[:-1]
    crosses = labels[1:] != labels[:-1]
    if (inside := moves_on & ~crosses).sum() < FEWEST_ROWS:
        return 0
    rises = (steps[inside] > 0).mean(axis=0)
    falls = (steps[inside] < 0).mean(axis=0)
    is_key = np.maximum(rises, falls) > ONE_WAY * (rises + falls)
    is_free = ~is_key & (rises + falls > 0.25)
    if not is_free.any():
        return 0
    free = values[:, is_free] - values[0, is_free]
    free /= np.abs(free).max(axis=0)
    parts = np.unique(subjects * (labels.max() + 1) + labels, return_inverse=True)[1]
    wanders = _wanders(free, values[:, is_key], parts)
    says = 1 - _centred(free, labels).var(axis=0) / free.var(axis=0)
    if says[wanders].sum() <= says.sum() / 2:
        return 0
    steps = np.diff(free[:, wanders], axis=0)
    lengths = np.linalg.norm(steps / np.abs(steps[inside]).mean(axis=0), axis=1)
    lengths = np.where(moves_on, lengths / lengths[inside].mean(), np.inf)
    reaches = np.sqrt(np.diff(free / free.std(axis=0), axis=0) ** 2 @ (says**2 / (says @ says)) / 2)
    leaps = reaches.max() > max(LEAP, 2.5 * reaches[inside].mean())
    if np.mean(lengths[crosses] > (SHOCK if is_timed else JUMP)) >= 0.5 or (leaps and not is_timed):
        return 0
    breaks = ~moves_on | (crosses & (lengths > SHOCK))
    return _memory(_centred(free[:, wanders], np.r_[0, breaks.cumsum()]), says[wanders])


def _wanders(values: Matrix, keys: Matrix, parts: Indices) -> Array:
    """Which columns move by small steps that add up, inside their `parts` and beyond what sorting by `keys` does."""
    gaps = _centred(values, parts)
    keys = _centred(keys, parts)
    keys /= np.maximum(np.abs(keys).max(axis=0), 1e-300)
    gaps -= keys @ np.linalg.lstsq(keys, gaps)[0]

    def gone(lag: int) -> Vector:
        moves = np.abs(gaps[lag:] - gaps[:-lag])[parts[lag:] == parts[:-lag]]
        return moves.sum(axis=0) / max(len(moves), FEWEST_ROWS)

    step = gone(1)
    farther = np.maximum(gone(4), gone(max(len(gaps) // 50, 8)))
    return (step < LINGERS * np.sqrt(2) * np.abs(gaps).mean(axis=0)) & (farther > GROWS * step) & (step > 1e-9)


def _memory(gaps: Matrix, says: Vector) -> int:
    """The first lag at which the columns, weighed by their `says`, have forgotten where they were."""
    power = np.abs(np.fft.rfft(gaps, 2 * len(gaps), axis=0)) ** 2 @ (says / (gaps**2).sum(axis=0))
    correlations = np.fft.irfft(power)[: len(gaps)] / says.sum()
    return lag if (lag := int(np.argmax(correlations < FORGOTTEN))) > 1 else 0


def _centred(values: Matrix, parts: Array) -> Matrix:
    sums = np.zeros((parts.max() + 1, values.shape[1]))
    np.add.at(sums, parts, values)
    return values - sums[parts] / np.bincount(parts)[parts, None]
