"""What the groups rest on: whether one only restates a column, and whether another encoding finds them too."""

from dataclasses import replace

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels, Matrix
from untaught.core.blas import serial_blas
from untaught.core.seeds import generator
from untaught.core.wording import clipped, counted, listed, percent
from untaught.dataset.dataset import Dataset
from untaught.features.block_coders import BlockCoder
from untaught.features.encoding import CategoryCoder, NumberCoder, measurements
from untaught.features.origin import Origin
from untaught.metrics.agreement import overlap
from untaught.metrics.clusters import sample_of_each
from untaught.model.presenting import AboutGroups, GroupNumbers
from untaught.neighbors.distinct import distinct_rows
from untaught.verdict.second_search import found_again

# of the rows in either, the share that are in both
SAME_ROWS = 0.98
NEARLY = 0.9
MOST_RESTATED = 12
MOST_COMPARED_ROWS = 1000
MOST_COMPARED_GROUPS = 30
AGREES = 0.9
AGREES_IN_PART = 0.7


def left_out(dataset: Dataset) -> list[str]:
    """A sentence on the rows that are no evidence, if they are 1% or more."""
    n_rows = 0 if dataset.trusted is None else int(np.count_nonzero(~dataset.trusted))
    sentence = f"The verdict leaves out {counted(n_rows, 'row')} with blanks, as filled cells can pass for groups."
    return [sentence] if 100 * n_rows >= len(dataset.rows) and not dataset.is_all_text else []


def restatements(dataset: Dataset, labels: Labels) -> list[str]:
    """A sentence for each category column whose levels are, each, the rows of a group."""
    sizes = np.bincount(labels + 1)[1:]
    matches: dict[int, list[tuple[str, str, float]]] = {}
    for coder in dataset.coders if len(sizes) > 1 else ():
        if isinstance(coder, CategoryCoder):
            codes = coder.levels.codes(dataset.table.column(coder.source).values)
            for group, level, share in _same_rows(labels, sizes, codes):
                matches.setdefault(group, []).append((clipped(coder.source), clipped(coder.levels.names[level]), share))
    by_column: dict[str, list[int]] = {}
    for group in sorted(matches):
        matches[group].sort(key=lambda match: match[2] < SAME_ROWS)
        by_column.setdefault(matches[group][0][0], []).append(group)
    sentences = []
    for column, groups in by_column.items():
        repeats = min(len(matches[group]) for group in groups) - 1
        repeated = f" (repeated in {counted(repeats, 'more column')})" if repeats else ""
        levels = listed([matches[group][0][1] for group in groups])
        nearly = "nearly " if any(matches[group][0][2] < SAME_ROWS for group in groups) else ""
        who = "Group {numbers} {nearly}restates" if len(groups) == 1 else "Groups {numbers} {nearly}restate"
        template = who + " {what}. To look past that, leave it out with {ignore}."
        what = f"{column} = {levels}{repeated}"
        sentences.append(AboutGroups(template, numbers=GroupNumbers(groups), nearly=nearly, what=what))
    return sentences


def agreement(dataset: Dataset, labels: Labels) -> tuple[str, ...]:
    """Find as many groups again, on a sample, with nothing logged and every column scaled by its range."""
    n_groups = int(labels.max()) + 1
    seed = dataset.request.seed
    if not 1 < n_groups <= MOST_COMPARED_GROUPS or len(dataset.coders) < 2:
        return ()
    pool = np.arange(len(labels)) if dataset.trusted is None else np.flatnonzero(dataset.trusted)
    some = pool[sample_of_each(labels[pool], MOST_COMPARED_ROWS, generator(seed))]
    rows, origins = _by_range(dataset, some)
    if len(distinct_rows(rows).first) < n_groups:
        return ()
    match = 0.0
    with serial_blas():
        for again in found_again(rows, origins, labels[some]):
            if (match := max(match, overlap(labels[some], again)[0])) >= AGREES:
                break
    finds = "the same groups" if match >= AGREES else "partly the same" if match >= AGREES_IN_PART else "other groups"
    so = "" if match >= AGREES else ", so these depend on how columns are weighed"
    return (f"A second search, with the columns scaled another way, finds {finds} ({percent(match)} match){so}.",)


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


def _by_range(dataset: Dataset, some: Indices) -> tuple[Matrix, list[Origin]]:
    """Each origin's weight is then the spread that its column is left with."""
    rows = dataset.rows[some]
    origins = []
    for coder, start in zip(dataset.coders, dataset.starts, strict=True):
        own = rows[:, start : start + len(coder.origins)]
        if isinstance(coder, NumberCoder) and coder.scaling.log_knee:
            values = measurements(dataset.table.column(coder.source))
            own[:, 0] = np.nan_to_num(values[some], nan=np.nanmedian(values))
        spans = np.ptp(own, axis=0)
        if isinstance(coder, BlockCoder):  # its coordinates keep their proportions
            spans[:] = 4 * np.sqrt(own.var(axis=0).sum() / 2)
        own *= coder.weight / np.where(spans > 0, spans, 1) / np.sqrt(min(own.shape[1], 2))
        origins += [
            replace(origin, weight=4 * float(np.sqrt(own.var(axis=0).sum())) or 1.0) for origin in coder.origins
        ]
    return rows * 4, origins
