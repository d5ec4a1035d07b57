"""Surveys and business tables, with one population or with planted classes. The verdict's study draws them too."""

import numpy as np
import polars as pl
from scipy.special import expit, ndtr
from scipy.stats import rankdata

LETTERS = np.array(list("abcdefg"))
BANDS = (
    (1, 5, 15, 60, 300, 750, 3000, 7500, 10_000),
    (5, 12.5, 17.5, 25, 35, 45, 62.5, 87.5, 125, 200),
    (17, 21, 30, 40, 50, 60, 70, 85),
    (0, 0.5, 1, 2, 4, 8, 12, 26, 52, 365),
)


def _frame(values):
    return pl.DataFrame({f"q{at}": column for at, column in enumerate(values.T)})


def _scores(rng, n_rows, n_columns, traits=None):
    """Standard Gaussian columns, each of which follows one of up to three traits. Some are worded in reverse."""
    if traits is None:
        shared = rng.uniform(0, 0.6)
        own = rng.normal(size=(n_rows, rng.choice([1, 1, 2, 3])))
        traits = np.sqrt(shared) * rng.normal(size=(n_rows, 1)) + np.sqrt(1 - shared) * own
    loadings = rng.uniform(0.5, 0.9) + rng.uniform(-0.05, 0.05, n_columns)
    noise = np.sqrt(1 - loadings**2) * rng.normal(size=(n_rows, n_columns))
    signs = np.where(rng.random(n_columns) < rng.choice([0, 0.3]), -1, 1)
    return signs * (loadings * traits[:, np.arange(n_columns) % traits.shape[1]] + noise)


def _shifted(rng, scores):
    return scores + rng.normal(0, rng.choice([0.1, 0.5]), scores.shape[1])


def _rated(values, top):
    return np.round(values * top / 4 + (top + 1) / 2).clip(1, top).astype(int)


def _ticked(truths):
    return np.where(truths, "yes", "no")


def _chosen(rng, logits):
    return LETTERS[(logits + rng.gumbel(size=logits.shape)).argmax(axis=-1)]


def _assorted(rng, scores):
    """Each column of `scores` as a kind that business tables hold."""
    kinds = (
        lambda z: np.round(42 + 12 * z).clip(18, 80),
        lambda z: np.round(np.exp(6 + z), 2),
        lambda z: _ticked(z > rng.normal(0, 0.6)),
        lambda z: rng.poisson(np.exp(0.7 + 0.8 * z)),
        lambda z: _chosen(rng, z[:, None] * rng.normal(0, 1.2, 4)),
        lambda z: np.round(200 * np.expm1(z - rng.uniform(-0.5, 0.8)).clip(0), 2),
        lambda z: _rated(z + 0.4, 5),
        lambda z: np.round(100 * expit(1.5 * z), 1),
        lambda z: np.round(36 + 25 * z).clip(1, 72),
    )
    return pl.DataFrame({f"q{at}": kinds[rng.integers(len(kinds))](z) for at, z in enumerate(scores.T)})


def percentiles(rng, n_rows, n_columns):
    return _frame(np.round(100 * ndtr(_scores(rng, n_rows, n_columns)), rng.choice([0, 3])))


def deciles(rng, n_rows, n_columns):
    return _frame(np.ceil(10 * rankdata(_scores(rng, n_rows, n_columns), axis=0) / n_rows))


def exam_marks(rng, n_rows, n_columns):
    chances = expit(rng.uniform(1, 2) * _shifted(rng, _scores(rng, n_rows, n_columns)) + 0.5)
    return _frame(rng.binomial(rng.choice([10, 20, 100]), chances))


def yes_or_no(rng, n_rows, n_columns):
    return _frame(_ticked(_shifted(rng, _scores(rng, n_rows, n_columns)) > rng.choice([0, 0, 0.8])))


def rating_scales(rng, n_rows, n_columns):
    scores = rng.uniform(1, 1.6) * _shifted(rng, _scores(rng, n_rows, n_columns))
    return _frame(_rated(scores, rng.choice([3, 4, 5, 7, 10])))


def worded_ratings(rng, n_rows, n_columns):
    """Scales whose order the table does not show."""
    return _frame(LETTERS[_rated(1.4 * _shifted(rng, _scores(rng, n_rows, n_columns)), rng.choice([3, 5]))])


def response_styles(rng, n_rows, n_columns):
    """Some people use the ends of a scale more than others do, and some agree more."""
    boldness = np.exp(0.4 * rng.normal(size=(n_rows, 1)))
    assent = rng.normal(0, rng.choice([0, 0.4]), (n_rows, 1))
    return _frame(_rated(boldness * _scores(rng, n_rows, n_columns) + assent, rng.choice([5, 7])))


def skewed_trait(rng, n_rows, n_columns):
    """Symptoms, of which most people have few."""
    trait = (rng.gamma(2, size=(n_rows, 1)) - 2) / np.sqrt(2)
    return _frame(
        np.digitize(_shifted(rng, _scores(rng, n_rows, n_columns, trait)), [0, 0.7, 1.4][: rng.choice([1, 3])])
    )


def unordered_answers(rng, n_rows, n_columns):
    traits = rng.normal(size=(n_rows, rng.integers(1, 5)))
    slopes = rng.normal(0, rng.uniform(0.5, 1.2), (traits.shape[1], n_columns, rng.integers(3, 6)))
    return _frame(_chosen(rng, np.tensordot(traits, slopes, 1)))


def linked_counts(rng, n_rows, n_columns):
    levels = rng.uniform(-1, 2.5, n_columns)
    return _frame(rng.poisson(np.exp(levels + rng.uniform(0.6, 1.5) * _scores(rng, n_rows, n_columns))))


def amounts_with_zeros(rng, n_rows, n_columns):
    """Keener customers are likelier to buy, and spend more if they do."""
    scores = _scores(rng, n_rows, n_columns)
    beyond = scores - rng.uniform(-0.6, 0.9, n_columns)
    amounts = (100 * beyond, 100 * np.expm1(beyond), np.exp(4 + 0.6 * scores + rng.normal(0, 0.6, scores.shape)))
    return _frame(np.round(amounts[rng.integers(3)] * (beyond > 0), 2))


def floors_and_caps(rng, n_rows, n_columns):
    marks = 60 + rng.uniform(20, 50) * _shifted(rng, _scores(rng, n_rows, n_columns))
    return _frame(np.round(marks, rng.choice([0, 2])).clip(0, 100))


def form_bands(rng, n_rows, n_columns):
    """Every other column is a band that was ticked on a form, recorded as its middle."""
    scores = _scores(rng, n_rows, n_columns)
    for column in scores.T[::2]:
        middles = np.array(BANDS[rng.integers(len(BANDS))])
        column[:] = middles[np.searchsorted(rng.dirichlet(np.full(len(middles), 6)).cumsum()[:-1], ndtr(column))]
    return _frame(scores)


def business_table(rng, n_rows, n_columns):
    return _assorted(rng, _scores(rng, n_rows, n_columns))


def close_columns(rng, n_rows, n_columns):
    """A business table whose columns all say nearly the same."""
    loadings = rng.uniform(0.85, 0.98, n_columns)
    return _assorted(rng, rng.normal(loadings * rng.normal(size=(n_rows, 1)), np.sqrt(1 - loadings**2)))


def derived_columns(rng, n_rows, n_columns):
    """Ratings and an age, beside their total, a flag for a high one, and a band for the age."""
    scores = _scores(rng, n_rows, n_columns + 1)
    ratings = _rated(scores[:, 1:], 5)
    total = ratings.sum(axis=1)
    age = np.round(45 + 12 * scores[:, 0])
    band = LETTERS[np.digitize(age, [30, 45, 60])]
    return _frame(ratings).with_columns(total=total, high=_ticked(total > np.median(total)), age=age, band=band)


def one_kind_apart(rng, n_rows, n_columns):
    """A business table of one population, but for the customers who have none of five services, and a small bill."""
    apart = rng.random(n_rows) < rng.uniform(0.15, 0.4)
    scores = _scores(rng, n_rows, n_columns + 6)
    table = _assorted(rng, scores[:, :n_columns])
    services = {f"s{at}": np.where(apart, "none", _ticked(scores[:, n_columns + at] > 0)) for at in range(5)}
    bill = np.where(apart, rng.normal(20, 3, n_rows), 80 + 15 * scores[:, -1])
    return table.with_columns(**services, bill=bill), apart


def _classes(rng, n_rows, n_columns, shape=()):
    """Each row's class, of two to six, and that class's mean in each column. More columns each tell less."""
    k = rng.integers(2, 7)
    truth = rng.choice(k, n_rows, p=rng.dirichlet(np.full(k, 8)))
    means = rng.normal(size=(k, n_columns, *shape)) * rng.uniform(1, 1.6) * np.sqrt(10 / n_columns)
    return truth, means[truth]


def classes_in_yes_or_no(rng, n_rows, n_columns):
    truth, means = _classes(rng, n_rows, n_columns)
    return _frame(_ticked(2 * means + rng.logistic(size=means.shape) > 0)), truth


def classes_in_ratings(rng, n_rows, n_columns):
    truth, means = _classes(rng, n_rows, n_columns)
    return _frame(_rated(0.7 * rng.normal(0.9 * means), rng.choice([4, 5, 7, 10]))), truth


def classes_in_unordered_answers(rng, n_rows, n_columns):
    truth, means = _classes(rng, n_rows, n_columns, (rng.integers(3, 6),))
    return _frame(_chosen(rng, 1.1 * means)), truth


def classes_in_a_business_table(rng, n_rows, n_columns):
    truth, means = _classes(rng, n_rows, n_columns)
    scores = rng.normal(1.1 * means)
    return _assorted(rng, (scores - scores.mean(axis=0)) / scores.std(axis=0)), truth


def classes_beside_a_trait(rng, n_rows, n_columns):
    """Ratings that still go together inside each class."""
    truth, means = _classes(rng, n_rows, n_columns)
    return _frame(_rated(0.6 * rng.normal(1.2 * means + rng.normal(0, 0.5, (n_rows, 1))), 5)), truth


ONE_POPULATION = (
    percentiles,
    deciles,
    exam_marks,
    yes_or_no,
    rating_scales,
    response_styles,
    skewed_trait,
    unordered_answers,
    linked_counts,
    amounts_with_zeros,
    floors_and_caps,
    business_table,
    worded_ratings,
    derived_columns,
    close_columns,
    form_bands,
)
PLANTED = (
    classes_in_yes_or_no,
    classes_in_ratings,
    classes_in_unordered_answers,
    classes_in_a_business_table,
    classes_beside_a_trait,
)
