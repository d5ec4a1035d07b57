import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from untaught.recommender.history import history_of


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5), st.booleans()), min_size=1))
def test_users_have_seen_the_items_that_they_rated_and_somebody_likes(events):
    users, items, is_low = map(np.array, zip(*events, strict=True))
    history, numbers = history_of(users, items, None, 4, is_low)
    liked = set(items[~is_low])
    starts, seen = history.seen
    assert set(numbers) == liked
    assert history.n_repeats == len(events) - len({event[:2] for event in events})
    for user in range(4):
        assert sorted(numbers[seen[starts[user] : starts[user + 1]]]) == sorted(set(items[users == user]) & liked)
