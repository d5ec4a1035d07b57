"""Each exception in the decision has a table that it gets right, and that comes out wrong without it."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from benchmarks.verdict_scenes import SCENES
from untaught import simulate
from untaught.verdict import decide, view_choice
from untaught.verdict.auto import auto_cluster
from untaught.verdict.evidence.measurements import Measurements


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
