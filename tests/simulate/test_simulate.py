import numpy as np
import pytest
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import KNeighborsClassifier

from untaught import InputError, simulate
from untaught.cluster.kmeans import kmeans


def purity(made, k):
    table = contingency_matrix(made.labels, kmeans(made.rows, k, n_init=20).labels)
    return table.max(axis=0).sum() / table.sum()


@pytest.mark.parametrize(("k", "tightness"), [(1, 15_282.3), (2, 7_477.3), (3, 2_611.5)])
def test_arrows_have_the_known_tightness(k, tightness):
    assert kmeans(simulate.arrows(seed=3).rows, k, n_init=20).inertia == pytest.approx(tightness, abs=0.05)


def test_arrows_have_the_known_purity_and_lose_it_when_the_aims_are_close():
    assert purity(simulate.arrows(seed=3), 3) == pytest.approx(0.978, abs=0.0005)
    assert purity(simulate.arrows(0.25, seed=3), 3) < 0.65


@pytest.mark.parametrize("name", simulate.SIMULATIONS)
def test_every_simulation_is_seeded_and_makes_a_frame(name):
    made, kind = simulate.make(name, 120, seed=4), simulate.SIMULATIONS[name]
    assert np.array_equal(made.rows, simulate.make(name, 120, seed=4).rows)
    assert not np.array_equal(made.rows, simulate.make(name, 120, seed=5).rows)
    assert made.n_groups == kind.n_groups
    assert made.to_frame().shape == (120, kind.n_columns + 1)
    assert kind.description.endswith(".")


@pytest.mark.parametrize("name", sorted(set(simulate.SIMULATIONS) - {"arrows"}))
def test_the_smallest_and_wide_tables_can_be_drawn(name):
    kind = simulate.SIMULATIONS[name]
    for n_rows, n_columns in ((kind.n_groups, kind.fewest_columns), (30, 40)):
        assert simulate.make(name, n_rows, n_columns).to_frame().shape == (n_rows, n_columns + 1)


@pytest.mark.parametrize("name", sorted(set(simulate.GROUPED) - {"noisy"}))
def test_the_truth_can_be_learned_until_the_scale_hides_it(name):
    def accuracy(scale):
        made = simulate.make(name, 900, scale=scale)
        rows = made.rows / made.rows.std(axis=0)
        return KNeighborsClassifier().fit(rows[::2], made.labels[::2]).score(rows[1::2], made.labels[1::2])

    assert accuracy(1) > 0.93
    assert accuracy(0.05) < 0.8


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("moon", {}, 'Did you mean "moons"'),
        ("box", {"n_groups": 3}, "has no groups"),
        ("arrows", {"n_rows": 100}, "multiple of 3"),
        ("rings", {"n_columns": 1}, "at least 2"),
        ("balls", {"n_rows": 10**13}, "memory"),
    ],
)
def test_mistakes_are_named(name, options, message):
    with pytest.raises(InputError, match=message):
        simulate.make(name, **options)
