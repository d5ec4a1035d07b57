import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from untaught.recommender.blend import Blend
from untaught.recommender.company import friends_of, groups_of, similar_people
from untaught.recommender.ease import ease, shared_users
from untaught.recommender.history import history_of
from untaught.recommender.holdout import DAY, hold_out
from untaught.recommender.trial import gather


def random_history(seed, n_users=80, n_items=60, n_events=900):
    random = np.random.default_rng(seed)
    items = (n_items * random.random(n_events) ** 2).astype(int)
    times = random.integers(40, size=n_events) * DAY // 3
    return history_of(random.integers(n_users - 2, size=n_events), items, times, n_users)[0]


@pytest.mark.parametrize("n_items", [40, 256, 600])
def test_ease_is_the_closed_form(n_items):
    history = random_history(0, 500, 700, 20_000)
    chosen = history.matrix().toarray()[:, :n_items].astype(float)
    inverse = np.linalg.inv(chosen.T @ chosen + 20 * np.eye(n_items))
    assert ease(shared_users(history, n_items), 20) == pytest.approx(
        np.eye(n_items) - inverse / inverse.diagonal(), abs=2e-5
    )


@given(st.integers(0, 1000), st.sampled_from([1, 25, 50]), st.sampled_from([1, 7, 60]))
def test_the_best_items_are_those_of_the_dense_product(seed, n_dense, top):
    history, random = random_history(seed), np.random.default_rng(seed)
    friends = friends_of(*random.integers(80, size=(2, 100)), 80)
    signals, users = gather(history, [friends], n_dense), np.arange(80)
    n, n_kinds = len(signals.personal), signals.shares.n_kinds
    blend = Blend(random.random(n) * (random.random(n) < 0.5), random.random(n_kinds), random.normal(0, 0.3, n_kinds))

    dense, scores = np.zeros((2, 80, history.n_items))
    for signal, weight in zip(signals.personal, blend.weights, strict=True):
        product = signal.left.toarray() @ signal.right
        (dense if signal.is_dense else scores)[:, : product.shape[1]] += weight * product
        asked = np.tile(np.arange(product.shape[1], dtype=np.int32), (80, 1))
        assert np.allclose(signal.terms(users, asked).sums, product, atol=1e-6)
    shares = signals.shares.values[signals.shares.cohorts]
    scores = (scores + dense.clip(0) + blend.share_weights @ shares) * np.exp(blend.powers @ np.log(shares))
    scores[history.users, history.items] = 0

    found = signals.best(blend, users, top)
    theirs = np.where(found < 0, 0, np.take_along_axis(scores, found, axis=1))[:, : history.n_items]
    assert np.allclose(theirs, -np.sort(-scores)[:, :top], rtol=1e-4, atol=0)
    assert all(len(set(row[row >= 0])) == np.sum(row >= 0) for row in found)


def test_whole_last_days_are_hidden_and_nothing_else():
    history = random_history(1)
    holdout = hold_out(history, np.random.default_rng(0), with_newcomers=False)
    assert holdout.kind == "day"
    for user in holdout.users:
        hidden, rest = (part.times[part.users == user] // DAY for part in (holdout.hidden, holdout.rest))
        assert hidden.min() == hidden.max() > rest.max()
        assert len(hidden) + len(rest) == history.sizes[user]
    firsts = holdout.hidden.items[holdout.hidden.starts[holdout.users], None]
    assert holdout.recalls(firsts) == pytest.approx(1 / holdout.hidden.sizes[holdout.users])


def test_a_crowd_is_the_others_with_a_history():
    history = history_of(np.array([0, 1, 2, 2]), np.array([0, 0, 0, 1]), None, 4)[0]
    assert groups_of(np.arange(4), np.zeros(4, int), 4).signal(history).crowd.tolist() == [2, 2, 2, 3]
    assert friends_of(np.array([0, 1, 0, 2]), np.array([1, 0, 3, 2]), 4).signal(history).crowd.tolist() == [1, 1, 0, 1]


def test_people_with_equal_traits_are_asked_together():
    history = history_of(np.arange(300), np.arange(300) % 7, None, 300)[0]
    few, many = similar_people((np.arange(300) // 100 * 1.0)[:, None] ** 2, np.arange(300), history)
    assert set(few.signal(history).crowd) == {99}
    assert set(many.signal(history).crowd) == {199}
