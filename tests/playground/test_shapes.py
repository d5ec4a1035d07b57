import numpy as np
import pytest

import untaught
from untaught.core.errors import InputError
from untaught.playground.colours import matching_colours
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
        if method == "auto":
            found = untaught.AutoCluster().fit(points)
            labels, verdict = found.labels_.tolist(), found.verdict_
        else:
            found = untaught.find_groups(np.array(points), method=method, k=told, raw=True)
            labels, verdict = found.rows["group"].to_list(), found.verdict
        assert (judged[method]["labels"], judged[method]["sentence"]) == (labels, verdict.sentence)
    assert all(early.items() <= judged[method].items() for method, early in group_points(asked).items())


@pytest.mark.parametrize("height", [0.017, 0.002])
def test_blobs_in_a_row_are_three_groups_of_the_same_colours_in_every_panel(height):
    blobs = np.arange(180) % 3
    points = np.random.default_rng(0).normal(np.c_[0.1 + 0.4 * blobs, np.full(180, 0.5)], height)
    judged = judge_points(Fields({"points": points.tolist(), "k": 3}))
    painted = [[judged[name]["colours"][at] for at in judged[name]["labels"]] for name in RIVALS if name != "dbscan"]
    assert sorted(painted[0][:3]) == [0, 1, 2]
    assert painted == [painted[0][:3] * 60] * 5


def test_a_group_keeps_its_colour_where_a_few_points_change_the_order_of_sizes():
    halves, rings = np.arange(100) // 50, np.arange(100) % 2
    nearly = np.r_[1, 1 - rings[1:]]
    assert matching_colours([halves, rings, nearly])[1:] == [[0, 1], [1, 0]]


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
