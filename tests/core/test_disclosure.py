import numpy as np
import pytest
from scipy.spatial.distance import pdist

from untaught.core.disclosure import concealed, near_groups, revealed, shared_at


@pytest.mark.parametrize("seed", range(10))
def test_shared_values_keep_their_order_and_only_common_ones_stay(seed):
    random = np.random.default_rng(seed)
    ordered = np.sort(np.r_[random.normal(size=random.integers(5, 40)), np.zeros(5)])
    shared = shared_at(ordered, np.arange(len(ordered)))
    assert (np.diff(shared) >= 0).all()
    assert np.array_equal(np.isin(shared, ordered), ordered == 0)


@pytest.mark.parametrize("n_rows", [5, 9, 159, 160, 1003])
def test_groups_are_of_five_near_rows_and_share_none(n_rows):
    random = np.random.default_rng(0)
    rows = random.normal(size=(n_rows, 2))
    groups = near_groups(rows, random)
    assert groups.shape[1] == 5
    assert len(np.unique(groups)) == groups.size >= min(0.93 * n_rows, n_rows - 4)
    assert n_rows < 100 or np.median([pdist(rows[group]).mean() for group in groups]) < pdist(rows).mean() / 3


def test_only_a_candidate_brings_a_rare_name_back():
    kept = concealed(["Leeds", "Oban", "Wick"], [5, 4, 1])
    assert [name in "".join(kept) for name in ("Leeds", "Oban", "Wick")] == [True, False, False]
    assert revealed(kept, ["Wick", "York"]) == ("Leeds", kept[1], "Wick")
    assert concealed(["York", "Oban"], [5, 4])[1] != kept[1]
