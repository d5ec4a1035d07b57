"""Weighted rows, against the same rows repeated and against the textbook's formulas."""

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import untaught


def survey(n_rows=600, seed=0):
    """Two groups. The smaller was sampled too often, and older people too seldom."""
    rng = np.random.default_rng(seed)
    kind = np.arange(n_rows) % 3 == 0
    age = rng.normal(40 + 30 * kind, 4)
    return pl.DataFrame(
        {
            "age": age,
            "hours": rng.normal(40 - 20 * kind, 3),
            "commute": rng.normal(20, 3, n_rows) + age / 5,
            "votes": np.where(rng.random(n_rows) < 0.3 + 0.4 * kind, "yes", "no"),
            "w": np.where(kind, 1, 3) + 4 * (age % 30 > 12),
        }
    )


def repeated(frame):
    return frame[np.repeat(np.arange(len(frame)), frame["w"])].drop("w")


@pytest.mark.parametrize("method", ["auto", "kmeans", "mixture", "hierarchical"])
def test_shares_and_profiles_are_those_of_repeated_rows(method):
    frame = survey()
    found = untaught.find_groups(frame, method=method, k=2, row_weight="W", ignore="votes")
    copies = untaught.find_groups(repeated(frame), method="kmeans", k=2, ignore="votes")
    assert [group.size for group in found.groups] == [400, 200]
    assert [group.share for group in found.groups] == pytest.approx([group.share for group in copies.groups])
    assert set(found.groups[1].differences) == set(copies.groups[1].differences)
    assert untaught.apply(found, frame.drop("w")).rows["group"].equals(found.rows["group"])


@pytest.mark.parametrize("options", [{"method": "kmeans"}, {}])
def test_weights_move_a_cut_through_a_continuum(options):
    values = np.random.default_rng(0).uniform(0, 1, 900)
    frame = pl.DataFrame({"value": values, "w": np.where(values > 0.7, 200, 1)})
    labels = untaught.find_groups(frame, k=2, row_weight="w", **options).rows["group"]
    expected = untaught.KMeans(2, random_state=0).fit_predict(values[:, None], sample_weight=frame["w"].to_numpy())
    assert adjusted_rand_score(labels, expected) > 0.9 > adjusted_rand_score(labels, values > 0.5)


def test_components_are_those_of_the_weighted_correlations():
    frame = survey().drop("votes")
    found = untaught.find_components(frame, n=2, row_weight="w")
    expected = np.linalg.eigvalsh(np.corrcoef(repeated(frame).to_numpy().T))[::-1] / 3
    assert [each.share for each in found.reduction.components] == pytest.approx(expected[:2], abs=1e-4)


def test_weights_are_no_evidence():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(400, 2)), ["a", "b"])
    # Counted as copies, these would make two heaps.
    frame = frame.with_columns(w=pl.when(pl.col("a").abs() > 1).then(5000).otherwise(1), luck=rng.normal(size=400))
    found = untaught.explore(frame, row_weight="w", outcome="luck")
    assert found.verdict.kind == "none"
    assert "do not differ" in found.outcome.sentence
    assert sum(segment.share for segment in found.segments) == pytest.approx(1)


def test_an_interval_covers_the_population_mean_as_often_as_it_says():
    from untaught.steps.outcome import Measure

    rng = np.random.default_rng(0)
    covered = []
    for _ in range(400):
        is_rare = rng.random(300) < 0.2  # half of the population
        measure = Measure("v", "v", rng.normal(10 * is_rare), False, weights=np.where(is_rare, 4000.0, 1000.0))
        estimate = measure.estimate()
        covered.append(estimate.low < 5 < estimate.high)
    assert 0.92 < np.mean(covered) < 0.99


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["-1"] + ["2"] * 59, "negative in 1 row"),
        ([None] + ["2"] * 59, "blank or no number in 1 row"),
        (["heavy"] * 2 + ["2"] * 58, "blank or no number in 2 rows"),
        (["heavy", "light"] * 30, "has no numbers"),
        (["0"] * 60, "above 0 in fewer than two rows"),
    ],
)
def test_bad_weights_are_refused(cells, words):
    with pytest.raises(untaught.InputError, match=words):
        untaught.explore(survey(60).with_columns(w=pl.Series(cells)), row_weight="w")


def test_a_group_may_have_no_weight_at_all():
    frame = survey().with_columns(w=(pl.int_range(600) % 3).sign())
    found = untaught.explore(frame, row_weight="w", outcome="votes")
    assert [group.share for group in found.groups] == pytest.approx([1, 0])


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "is_used", "is_offered"),
    [
        ("fnlwgt", RNG.integers(10_000, 900_000, 300), False, True),
        ("weight", RNG.gamma(40, 1 / 40, 300), False, True),
        ("weight", RNG.choice(RNG.lognormal(8, 1, 20).round(2), 300), False, True),
        ("weight", RNG.normal(70, 12, 300).round(1), True, True),
        ("Weight", RNG.normal(150, 8, 300).round() * 0.45359237, True, True),
        ("birth_weight", RNG.gamma(40, 1 / 40, 300), True, False),
    ],
)
def test_a_survey_weight_is_told_from_a_body_weight(name, values, is_used, is_offered):
    frame = survey(300).drop("w").with_columns(pl.Series(name, values))
    found = untaught.find_components(frame).findings
    assert found.columns[name].used == is_used
    assert any(f'row_weight="{name}"' in note for note in found.assumptions) == is_offered
    assert untaught.find_components(frame, roles={name: "number"}).findings.columns[name].used


def test_a_streamed_file_is_weighted_in_full(tmp_path, streaming):
    frame = survey(6000).with_columns(old=pl.col("age") > 55)
    frame.write_csv(file := tmp_path / "survey.csv")
    options = {"row_weight": "w", "use": ["age", "hours", "commute"]}
    in_memory = untaught.find_components(file, n=2, **options)
    with streaming():
        grouped = untaught.find_groups(file, method="kmeans", k=2, **options)
        explored = untaught.explore(file, **options)
        judged = untaught.validate(file, labels="old", **options)
        reduced = untaught.find_components(file, n=2, **options)
    assert grouped.sampling.n_sampled < 6000
    for slices, labels in [
        (grouped.groups, grouped.rows["group"]),
        (explored.segments, explored.rows["segment"]),
        (judged.groups, frame["old"]),
    ]:
        assert [each.share for each in slices] == pytest.approx(np.bincount(labels, frame["w"]) / frame["w"].sum())
    np.testing.assert_allclose(reduced.rows["component_1"], in_memory.rows["component_1"], atol=1e-4)
    frame.with_columns(frame["w"].scatter(4321, -1)).write_csv(file)
    with streaming(), pytest.raises(untaught.InputError, match="negative in 1 row"):
        untaught.explore(file, **options)


def test_segments_are_cut_where_scikit_learns_weighted_k_means_cuts():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 900)
    frame = pl.DataFrame({"age": age, "w": np.ceil(30 * np.exp((20 - age) / 12)).astype(int)})
    weighted = untaught.explore(frame, segments=2, row_weight="w").rows["segment"]
    expected = KMeans(2, n_init=10, random_state=0).fit_predict(age[:, None], sample_weight=frame["w"].to_numpy())
    unweighted = untaught.explore(frame.drop("w"), segments=2).rows["segment"]
    assert adjusted_rand_score(expected, weighted) > 0.9 > adjusted_rand_score(expected, unweighted)


@pytest.mark.parametrize(("weight", "are_used"), [({"pspwght": RNG.gamma(4, 1, 300)}, False), ({}, True)])
def test_the_design_of_a_weighted_survey_has_no_say(weight, are_used):
    design = {"stratum": RNG.choice([1900, 1950, 2000], 300), "prob": RNG.uniform(0.001, 0.002, 300)}
    frame = survey(300).drop("w").with_columns(pl.DataFrame(design | weight))
    columns = untaught.find_components(frame).findings.columns
    assert {columns[name].used for name in design | weight} == {are_used}
    assert untaught.find_components(frame, roles={"prob": "number"}).findings.columns["prob"].used
