"""The verdict on labels from anywhere."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Labels, as_matrix
from untaught.core.blas import serial_blas
from untaught.core.seeds import Seed
from untaught.core.wording import counted
from untaught.features.origin import Origin
from untaught.findings.verdict import ALPHA, Verdict
from untaught.metrics.clusters import members_of
from untaught.metrics.labels import as_labels
from untaught.verdict.borders import find_borders
from untaught.verdict.prepare.dependence import given_design
from untaught.verdict.search import FEWEST_IN_GROUP, Evidence, gather_evidence
from untaught.verdict.wording import cannot_judge, no_groups, notes_on, sentence

MOST_GROUPS = 200
# shares of the rows
NESTED = 0.7
THE_SAME = 0.98


def judge(
    X: Any,
    labels: Any,
    *,
    subjects: Any = None,
    alpha: float = ALPHA,
    seed: Seed = 0,
    origins: Sequence[Origin] | None = None,
) -> Verdict:
    """Say whether `labels` follow real groups in the rows of `X`.

    Labels may come from any method, fitted on these very rows, as the evidence is gathered without them. Columns may
    be in any units, and one-hot columns are recognised.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.
    subjects : array-like of shape (n_samples,) or None, default=None
        Whose each row is, such as a patient's ID. Rows of one subject do not count as independent.
    alpha : float, default=0.01
        An upper bound on the share of tables with one population in which groups are reported, from 0.001 to 0.5.
    seed : int, RandomState, Generator or None, default=0
        Draws the sample, above 10,000 rows.
    origins : sequence of Origin or None, default=None
        For the rows of an encoded table, where each column came from.

    Returns
    -------
    Verdict
        Its `kind`, a `sentence`, and the evidence for neighbouring `pairs`.

    Examples
    --------
    >>> from untaught import judge, simulate
    >>> cloud, moons = simulate.make("gaussian"), simulate.make("moons")
    >>> judge(cloud.rows, cloud.rows[:, 0] > 0).kind
    'none'
    >>> verdict = judge(moons.rows, moons.labels)
    >>> verdict.kind, [(pair.first, pair.second, pair.kind) for pair in verdict.pairs]
    ('distinct', [(0, 1, 'gap')])
    """
    rows = as_matrix(X)
    as_labels(labels, len(rows))  # a mistake in them is reported before the search
    design = given_design(subjects, len(rows))
    return verdict_on(gather_evidence(rows, origins, seed, design=design, alpha=alpha), labels)


def verdict_on(evidence: Evidence, labels: Any, *, with_profiles: bool = True) -> Verdict:
    """Set a label for each of the table's rows against evidence that is already gathered. Profiles are for charts."""
    codes = as_labels(labels, len(evidence.rows))
    chosen = evidence.sample.chosen
    found = evidence.found
    notes = notes_on(evidence)
    if found is None:
        return Verdict("none", cannot_judge(evidence), (), notes, len(chosen))
    n_real = evidence.n_real
    sizes = np.bincount(codes[chosen] + 1, minlength=codes.max() + 2)[1:]
    judged = np.sort(np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes >= FEWEST_IN_GROUP), MOST_GROUPS)])
    n_groups = len(judged)
    if n_groups == MOST_GROUPS < len(sizes) and _are_the_same(codes[chosen], found.labels):
        n_groups = len(sizes)
        notes += (f"Only the borders between the {MOST_GROUPS} largest groups are listed.",)
    elif n_groups < len(sizes):
        which = (
            f"the {MOST_GROUPS} largest" if len(judged) == MOST_GROUPS else f"those with {FEWEST_IN_GROUP} rows or more"
        )
        notes += (f"This leaves out {counted(len(sizes) - len(judged), 'group')}: only {which} are judged.",)
    if len(judged) < 2:
        missed = f"The labels hold fewer than two groups to judge, though the rows form {n_real}."
        return Verdict("none", missed if n_real > 1 else no_groups(evidence), (), notes, len(chosen))
    places = np.full(len(sizes) + 1, NOISE)
    places[judged] = np.arange(len(judged))
    sampled = places[codes[chosen]]
    given = np.asarray(labels, dtype=None if isinstance(labels, np.ndarray) else object).ravel()
    names = [_plain(given[chosen[np.argmax(sampled == place)]]) for place in range(len(judged))]
    with serial_blas():
        kind, borders = find_borders(found, sampled, names, with_profiles)
    said = sentence(evidence, kind, borders, n_groups, are_nested=_share_held(codes[chosen], found.labels) >= NESTED)
    return Verdict(kind, said, borders, notes, len(chosen))


def _share_held(outer: Labels, inner: Labels) -> float:
    """The share of rows whose `outer` label is the commonest one in their `inner` group."""
    held = sum(np.bincount(outer[members] + 1).max() for members in members_of(inner) if len(members))
    return float(held / len(inner))


def _are_the_same(first: Labels, second: Labels) -> bool:
    return min(_share_held(first, second), _share_held(second, first)) >= THE_SAME


def _plain(label: Any) -> int | str:
    label = label.item() if isinstance(label, np.generic) else label
    whole = isinstance(label, int) or (isinstance(label, float) and label.is_integer())
    return int(label) if whole else str(label)
