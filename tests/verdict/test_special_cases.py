"""Each exception in the decision has a table that it gets right, and that comes out wrong without it."""

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import adjusted_rand_score

from benchmarks.verdict_scenes import SCENES
from tests.verdict import surveys
from tests.verdict.dependent import fitted, two_states
from untaught import simulate
from untaught.cluster.gaussians import Mixture
from untaught.verdict import decide, view_choice
from untaught.verdict.auto import auto_cluster
from untaught.verdict.evidence.measurements import Measurements
from untaught.verdict.model import PieceModel
from untaught.verdict.prepare import dependence, dither, dither_numbers
from untaught.verdict.prepare.projections import Projection


def scene(name, seed):
    return SCENES[name](np.random.default_rng(seed))


def score(made):
    known = made.labels >= 0
    return adjusted_rand_score(made.labels[known], auto_cluster(made.rows).labels[known])


@pytest.mark.parametrize(
    ("made", "module", "constant", "off"),
    [
        (scene("curves", 6), decide, "DECISIVE", np.inf),
        (scene("crossing", 0), decide, "CROSSING_GAIN", np.inf),
        (scene("nested", 0), decide, "STRAND", np.inf),
        (scene("wide", 3), decide, "A_DIMENSION", 0),
        (scene("many lumps", 6), decide, "FAINT_DIP", decide.COUNT.slight),
        (simulate.arrows(0.6, each=300), decide, "SHOULDER", decide.COUNT.slight),
        (simulate.Simulated(load_digits().data, load_digits().target), view_choice, "WIDE_BONUS", 0),
    ],
    ids=["beside gaps", "crossing", "strands", "dimensions", "faint dips", "shoulders", "wide views"],
)
def test_an_exception_finds_groups(made, module, constant, off, monkeypatch):
    with_it = score(made)
    monkeypatch.setattr(module, constant, off)
    assert with_it > score(made) + 0.03


def test_a_few_pieces_of_one_shape_are_counted_beside_a_gap():
    assert auto_cluster(simulate.arrows(1, each=30, seed=2).rows).labels.max() + 1 == 3


@pytest.mark.parametrize(
    ("shape", "seed", "owner", "name", "off"),
    [
        ((150, 2), 16, decide, "DOUBT", decide.PROOF),
        ((300, 6), 0, view_choice, "is_projection_artefact", lambda *_: False),
        ((300, 3), 135, Measurements, "_may_curve", lambda _, n_pieces: n_pieces > 3),
    ],
    ids=["doubt", "shadows", "a few turned pieces"],
)
def test_an_exception_keeps_an_arc_whole(shape, seed, owner, name, off, monkeypatch):
    rows = simulate.make("band", *shape, seed=seed).rows
    assert auto_cluster(rows).verdict.kind == "none"
    monkeypatch.setattr(owner, name, off)
    assert auto_cluster(rows).verdict.kind != "none"


def office_hours(seed):
    rng = np.random.default_rng(seed)
    days = np.arange(np.datetime64("2024-01-01"), np.datetime64("2024-01-22"))
    times = rng.choice(days[np.is_busday(days)], 600) + rng.integers(9 * 60, 17 * 60, 600).astype("m8[m]")
    return pl.DataFrame({"opened": times.astype("M8[ms]")})


def banded_ages(seed):
    ages = np.random.default_rng(seed).uniform(18, 80, 600)
    return pl.DataFrame({"age": ages, "band": surveys.LETTERS[np.digitize(ages, [35, 55])]})


def ratings_and_total(seed):
    ratings = surveys._rated(surveys._scores(np.random.default_rng(seed), 1500, 2), 4)
    return surveys._frame(ratings).with_columns(total=ratings @ [1, 4])


def sorted_rows(name, *keys):
    made = simulate.make(name, seed=0)
    columns = {"x": made.rows[:, 0], "angle": np.arctan2(made.rows[:, 1], made.rows[:, 0]), "group": made.labels}
    return made.rows[np.lexsort([columns[key] for key in keys[::-1]])]


def has_groups(table):
    return (fitted if isinstance(table, pl.DataFrame) else auto_cluster)(table).verdict.kind != "none"


@pytest.mark.parametrize(
    ("table", "owner", "name", "off"),
    [
        (simulate.make("partly-rounded", 1000, 1, seed=0).rows, dither_numbers, "TEETH_SHARE", np.inf),
        (simulate.make("zero-inflated", 1000, 2, seed=1).rows, dither_numbers, "_run_out", lambda spread, *_: spread),
        (office_hours(0), dither, "CALENDAR_BLUR", 0),
        (banded_ages(2), dither, "is_banded", lambda *_: False),
        (ratings_and_total(27), dither, "EXACT", np.inf),
    ],
    ids=["partly rounded", "floors", "weekends", "bands", "totals"],
)
def test_an_exception_keeps_ties_from_making_a_gap(table, owner, name, off, monkeypatch):
    assert not has_groups(table)
    monkeypatch.setattr(owner, name, off)
    assert has_groups(table)


@pytest.mark.parametrize(
    ("table", "constant", "off"),
    [
        (sorted_rows("rings", "x"), "ONE_WAY", np.inf),
        (sorted_rows("rings", "group", "angle"), "JUMP", np.inf),
        (sorted_rows("moons", "group", "x"), "GROWS", 0),
        (two_states(np.random.default_rng(0), 400, 2), "SHOCK", np.inf),
    ],
    ids=["sort keys", "jumps", "steps that add up", "shocks"],
)
def test_an_exception_keeps_real_groups_from_passing_for_a_walk(table, constant, off, monkeypatch):
    assert has_groups(table)
    monkeypatch.setattr(dependence, constant, off)
    assert not has_groups(table)


def test_blends_among_categories_lose_to_a_view_that_has_only_the_gap(monkeypatch):
    table, apart = surveys.one_kind_apart(np.random.default_rng(1), 500, 6)
    assert adjusted_rand_score(apart, fitted(table).labels) > 0.98
    monkeypatch.setattr(view_choice, "FLAT_WITH_LEVELS", np.inf)
    assert fitted(table).labels.max() > 1


def test_pieces_that_only_tile_one_mode_are_no_guess():
    rows, truth = load_breast_cancer(return_X_y=True)
    fit = auto_cluster(rows)
    pieces = fit.evidence.found.grouping.measured.mixture.predict(fit.evidence.view.projection.transform(rows))
    assert adjusted_rand_score(truth, fit.guess) > 0.65 > 2 * adjusted_rand_score(truth, pieces)


def test_a_piece_of_very_few_rows_is_dropped_from_a_mixture_with_one_covariance():
    means = np.array([[0.0, 0], [9, 0], [0, 9]])
    rows = np.random.default_rng(0).normal(means.repeat([49, 49, 2], axis=0))
    tied = Mixture.of("tied", np.array([0.49, 0.49, 0.02]), means, np.eye(2))
    model = PieceModel.of(2, Projection((), np.zeros(2), np.eye(2)), tied, np.array([0, 1, 1]), rows)
    assert model.mixture.means.tolist() == means[:2].tolist()
    assert model.mixture.predict(rows[:98]).tolist() == [0] * 49 + [1] * 49


def test_one_leap_across_the_table_shows_that_rows_are_only_sorted(public_data, monkeypatch):
    with np.load(public_data / "clusters" / "graves_parabolic.npz") as stored:
        rows = stored["X"]
    assert has_groups(rows)
    monkeypatch.setattr(dependence, "LEAP", np.inf)
    assert not has_groups(rows)
