"""Topics among vectors with planted ones."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.verdict.topics import find_topics


def planted(n_topics, n_rows, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_topics, size=n_rows)
    rows = rng.normal(size=(n_topics, 48))[truth] + rng.normal(size=(n_rows, 48))
    return rows - rows.mean(axis=0), truth


@pytest.mark.parametrize(("n_topics", "n_rows"), [(2, 1000), (3, 60), (12, 1500), (100, 3000)])
def test_there_are_as_many_topics_as_were_planted(n_topics, n_rows):
    rows, truth = planted(n_topics, n_rows)
    topics = find_topics(rows)
    assert len(topics.means) == n_topics
    assert adjusted_rand_score(truth, topics.predict(rows)) > 0.98


def test_order_copies_blanks_and_threads_have_no_say():
    rows = planted(40, 2500)[0] + np.random.default_rng(1).normal(0, 2, (2500, 48))
    first = find_topics(rows)
    with untaught.threads(1):
        again = find_topics(np.r_[rows[::-1], rows[:300], np.zeros((20, 48))])
    assert np.array_equal(first.directions, again.directions)


def test_a_few_different_rows_have_no_topics():
    assert find_topics(np.tile(planted(2, 10)[0], (50, 1))) is None
