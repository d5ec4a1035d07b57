"""Every score with a plain reading. Scores describe a partition; none of them shows that its groups are real."""

from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, as_matrix
from untaught.core.seeds import Seed, generator
from untaught.core.wording import counted, number, percent
from untaught.findings.scores import Score
from untaught.metrics.agreement import compare
from untaught.metrics.centres import calinski_harabasz_score, compactness, davies_bouldin_score, separation
from untaught.metrics.clusters import sample_of_each, two_or_more
from untaught.metrics.dbcv import dbcv_score
from untaught.metrics.dunn import dunn_score
from untaught.metrics.silhouette import silhouette_score

MOST_PAIRED_ROWS = 5000


def describe(X: Any, labels: Any, *, random_state: Seed = 0) -> dict[str, Score]:
    """The internal scores of a clustering, each with its `value` and its `reading`.

    Above 5,000 clustered rows, the silhouette, Dunn's index and DBCV are those of a sample, and their readings say so.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.
    random_state : int, RandomState, Generator or None, default=0
        Draws the sample.

    Returns
    -------
    dict of str to Score
        By the score's name.

    Examples
    --------
    >>> from untaught.metrics import describe
    >>> describe([[0], [2], [10], [14]], [0, 0, 1, 1])["compactness"].reading
    "A row lies 1.5 from its group's centre, on average. Lower is tighter."
    """
    rows = as_matrix(X)
    codes = two_or_more(labels, len(rows), "Scoring")
    clustered = np.flatnonzero(codes != NOISE)
    some = clustered[sample_of_each(codes[clustered], MOST_PAIRED_ROWS, generator(random_state))]
    sampled = f" From a sample of {counted(len(some), 'row')}." if len(some) < len(clustered) else ""
    tight = compactness(rows, codes)
    apart = separation(rows, codes)
    width = silhouette_score(rows, codes, sample_size=MOST_PAIRED_ROWS, random_state=random_state)
    likeness = davies_bouldin_score(rows, codes)
    ratio = calinski_harabasz_score(rows, codes)
    dunn = dunn_score(rows[some], codes[some])
    dbcv = dbcv_score(rows[some], codes[some])
    nearer = _grade(width, {0.5: "much nearer", 0.25: "somewhat nearer", 0: "barely nearer"}, "no nearer")
    readings = {
        "compactness": (tight, f"A row lies {number(tight)} from its group's centre, on average. Lower is tighter."),
        "separation": (apart, f"The two closest centres are {number(apart)} apart. Higher is farther."),
        "silhouette": (width, f"Rows are {nearer} to their own group than to the next; 1 is best.{sampled}"),
        "davies_bouldin": (
            likeness,
            f"Taken as balls, neighbouring groups {'overlap' if likeness > 1 else 'mostly stay apart'}; 0 is best.",
        ),
        "calinski_harabasz": (ratio, "Higher is better, but only beside another grouping of the same rows."),
        "dunn": (dunn, f"The narrowest gap is {number(dunn)} times the widest group; one row can decide it.{sampled}"),
        "dbcv": (
            dbcv,
            f"Whatever their shape, the groups are {'' if dbcv > 0 else 'not '}denser inside than between.{sampled}",
        ),
        "coverage": (len(clustered) / len(rows), "The share of rows in a group. The scores above leave out the rest."),
    }
    return _scores(readings)


def describe_agreement(truth: Any, labels: Any) -> dict[str, Score]:
    """The scores of `compare`, each with its `value` and its `reading`.

    Parameters
    ----------
    truth : array-like of shape (n_samples,)
        Each row's true class, of any type. Those that are unknown (-1 or missing) are left out.
    labels : array-like of shape (n_samples,)
        Each row's cluster, of any type. A missing label is noise, as is -1 unless the only other is 1.

    Returns
    -------
    dict of str to Score
        By the score's name.

    Examples
    --------
    >>> from untaught.metrics import describe_agreement
    >>> describe_agreement(["a", "a", "b", "b"], [0, 0, 1, 1])["ari"].reading
    'The groups match the truth almost exactly; chance gives 0.'
    """
    found = compare(truth, labels)
    match = _grade(found["ari"], {0.9: "almost exactly", 0.65: "well", 0.3: "in part", 0.05: "poorly"}, "not at all")
    readings = {
        "ari": f"The groups match the truth {match}; chance gives 0.",
        "nmi": f"Groups and truth share {percent(found['nmi'])} of their information.",
        "f_measure": "How completely, and how purely, each true class is caught by one group; 1 is best.",
        "purity": f"{percent(found['purity'])} of rows are in their group's commonest class. More groups raise this.",
    }
    return _scores({name: (found[name], reading) for name, reading in readings.items()})


_TITLES = {
    "davies_bouldin": "Davies-Bouldin",
    "calinski_harabasz": "Calinski-Harabasz",
    "dbcv": "DBCV",
    "ari": "Adjusted Rand index",
    "nmi": "Mutual information",
    "f_measure": "F-measure",
}


def _scores(readings: dict[str, tuple[float, str]]) -> dict[str, Score]:
    return {name: Score(_TITLES.get(name, name.capitalize()), *pair) for name, pair in readings.items()}


def _grade(value: float, words_above: dict[float, str], otherwise: str) -> str:
    return next((words for least, words in words_above.items() if value > least), otherwise)
