"""Who is in each segment, by a table of people that had no say in the segments."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from untaught.commands.rfm.figures import Figures
from untaught.core.arrays import Labels
from untaught.core.errors import InputError
from untaught.core.wording import clipped, counted, listed
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Request
from untaught.describe.profiles import Profiler
from untaught.findings.customers import CustomerSegment
from untaught.metrics.clusters import members_of
from untaught.tables.logs.people import People

FALSE_ALARMS = 0.05  # over all segments and columns


def people_dataset(request: Request, people: People, figures: Figures) -> Dataset:
    """The people who are customers, in the customers' order."""
    rows = people.rows[figures.customers]
    if np.count_nonzero(rows >= 0) < 2:
        raise InputError("Fewer than two of the period's customers are among the people. Check that the IDs match.")
    return Dataset.of(replace(request, weights={}, show=(), no_rows=True), people.table.take(rows[rows >= 0]))


def with_people(
    segments: tuple[CustomerSegment, ...], labels: Labels, dataset: Dataset
) -> tuple[tuple[CustomerSegment, ...], str]:
    """The segments with the differences that are beyond chance, and a sentence. `labels` are of the dataset's rows."""
    present, codes = np.unique(labels, return_inverse=True)
    codes = codes.astype(np.int32)
    n_rows = len(labels)
    bound = NormalDist().inv_cdf(FALSE_ALARMS / 2 / len(present) / len(dataset.coders)) ** 2
    variances = dataset.by_column(dataset.rows.var(axis=0))
    described = list(segments)
    telling = {}
    for label, group, members in zip(present, Profiler(dataset).describe(codes), members_of(codes), strict=True):
        shifts = dataset.by_column((dataset.rows[members].mean(axis=0) - dataset.centre) ** 2)
        by_chance = variances * (n_rows - len(members)) / (n_rows - 1) / len(members)
        real = {
            coder.source for coder, beyond in zip(dataset.coders, shifts > bound * by_chance, strict=True) if beyond
        }
        differences = tuple(difference for difference in group.differences if difference.column in real)
        described[label] = replace(segments[label], differences=differences)
        telling |= dict.fromkeys(clipped(difference.column) for difference in differences)
    found = f"differ in {listed(list(telling))}" if telling else "differ in no column by more than chance would give"
    return tuple(described), f"Among the {counted(n_rows, 'customer')} with a row of people, the segments {found}."
