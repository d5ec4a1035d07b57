"""What the groups rest on: the rows that are no evidence, and the columns that a group only restates."""

from typing import NamedTuple

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels
from untaught.core.wording import clipped, counted, listed
from untaught.dataset.dataset import Dataset
from untaught.features.coders import CategoryCoder
from untaught.model.presenting import AboutGroups, GroupNumbers

# of the rows in either, the share that are in both
SAME_ROWS = 0.98
NEARLY = 0.9
MOST_RESTATED = 12


class Match(NamedTuple):
    """A level that holds nearly the rows of a group. `place` is its column's, among the dataset's coders."""

    place: int
    column: str
    level: str
    share: float


def left_out(dataset: Dataset) -> list[str]:
    """A sentence on the rows that are no evidence, if they are 1% or more."""
    n_rows = 0 if dataset.trusted is None else int(np.count_nonzero(~dataset.trusted))
    sentence = f"The verdict leaves out {counted(n_rows, 'row')} with blanks, as filled cells can pass for groups."
    return [sentence] if 100 * n_rows >= len(dataset.rows) and not dataset.is_all_text else []


def restatements(dataset: Dataset, labels: Labels) -> list[str]:
    """A sentence for each category column whose levels are, each, the rows of a group."""
    matches = _matches(dataset, labels)
    by_column: dict[str, list[int]] = {}
    for group in sorted(matches):
        matches[group].sort(key=lambda match: match.share < SAME_ROWS)
        by_column.setdefault(matches[group][0].column, []).append(group)
    sentences = []
    for column, groups in by_column.items():
        repeats = min(len(matches[group]) for group in groups) - 1
        repeated = f" (repeated in {counted(repeats, 'more column')})" if repeats else ""
        levels = listed([matches[group][0].level for group in groups])
        nearly = "nearly " if any(matches[group][0].share < SAME_ROWS for group in groups) else ""
        who = "Group {numbers} {nearly}restates" if len(groups) == 1 else "Groups {numbers} {nearly}restate"
        template = who + " {what}. To look past that, leave it out with {ignore}."
        what = f"{column} = {levels}{repeated}"
        sentences.append(AboutGroups(template, numbers=GroupNumbers(groups), nearly=nearly, what=what))
    return sentences


def restating_columns(dataset: Dataset, labels: Labels) -> list[int]:
    """The places of the columns that groups restate, if those groups and the rest of the rows are all that there is."""
    matches = _matches(dataset, labels)
    is_all = len(matches) >= min(labels.max(), MOST_RESTATED)
    return sorted({match.place for own in matches.values() for match in own}) if is_all else []


def _matches(dataset: Dataset, labels: Labels) -> dict[int, list[Match]]:
    """By group."""
    sizes = np.bincount(labels + 1)[1:]
    matches: dict[int, list[Match]] = {}
    for place, coder in enumerate(dataset.coders if len(sizes) > 1 else ()):
        if isinstance(coder, CategoryCoder):
            codes = coder.levels.codes(dataset.table.column(coder.source).values)
            for group, level, share in _same_rows(labels, sizes, codes):
                match = Match(place, clipped(coder.source), clipped(coder.levels.names[level]), share)
                matches.setdefault(group, []).append(match)
    return matches


def _same_rows(labels: Labels, sizes: Indices, codes: Indices) -> list[tuple[int, int, float]]:
    """The pairs of one of the largest groups and a level that hold nearly the same rows, and how nearly."""
    totals = np.bincount(codes)
    shown = (labels != NOISE) & (labels < MOST_RESTATED)
    n_groups = min(len(sizes), MOST_RESTATED)
    cells = labels[shown] * len(totals) + codes[shown]
    both = np.bincount(cells, minlength=n_groups * len(totals)).reshape(n_groups, -1)
    shares = both / np.maximum(sizes[:n_groups, None] + totals - both, 1)
    # The bulk of a table holds most rows of any common level.
    least_shares = np.where(totals > 0.8 * len(codes), SAME_ROWS, NEARLY)
    pairs = np.argwhere((shares >= least_shares) & (both > 1)).tolist()
    return [(group, level, float(shares[group, level])) for group, level in pairs]
