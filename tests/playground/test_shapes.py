import numpy as np
import polars as pl
import pytest

import untaught
from untaught.core.errors import InputError
from untaught.playground.fields import Fields
from untaught.playground.shapes import RIVALS, SHAPES, draw_shape, group_points, judge_points


def drawn(shape, n=400, blur=0):
    return draw_shape(Fields({"shape": shape, "n": n, "blur": blur, "seed": 0}))["points"]


@pytest.mark.parametrize(("shape", "k"), [("moons", 2), ("balls", 5), ("box", 3)])
def test_each_method_answers_as_the_cluster_command_does(shape, k):
    asked = Fields({"points": (points := drawn(shape)), "k": k})
    judged = judge_points(asked)
    for method in RIVALS:
        told = k if method in ("kmeans", "mixture", "hierarchical") else None
        found = untaught.find_groups(pl.DataFrame(points, ["x", "y"], orient="row"), method=method, k=told)
        assert judged[method]["labels"] == found.rows["group"].to_list()
        assert judged[method]["sentence"] == found.verdict.sentence
    assert all(judged[method]["labels"] == early["labels"] for method, early in group_points(asked).items())


@pytest.mark.parametrize("shape", SHAPES.values())
def test_a_shape_fits_the_pad(shape):
    points = np.array(drawn(shape, 2000, 100))
    assert points.shape == (2000, 2)
    assert 0 < points.min() < points.max() < 1


@pytest.mark.parametrize(
    "points", [[[at / 20, 0.5] for at in range(20)], [[0, 0], [1, 1]] * 10, [[at / 40, at / 40] for at in range(40)]]
)
def test_a_line_or_two_piles_are_answered(points):
    assert {len(each["labels"]) for each in judge_points(Fields({"points": points, "k": 8})).values()} == {len(points)}


@pytest.mark.parametrize("points", [[], [[0.5]] * 30, [["a", 0]] * 30, [[float("nan"), 0]] * 30, [[0.5, 0.5]] * 30])
def test_unusable_points_are_refused(points):
    with pytest.raises(InputError):
        judge_points(Fields({"points": points, "k": 2}))
