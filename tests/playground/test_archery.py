from itertools import count

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

import untaught
from untaught.playground.archery import FIELD, Volleys, draw_elbow, judge_field, show_field, territory
from untaught.playground.fields import Fields

AIM = {"direction": 0, "tension": 50}


def asked(*counts, **more):
    return Fields({"shots": [AIM | {"count": each} for each in counts], "together": 0, "seed": 3, **AIM, **more})


def test_arrows_stay_where_they_landed_whatever_comes_after():
    ten, more = show_field(asked(10)), show_field(asked(3, 7, 80, direction=20))
    assert more["arrows"][:10] == ten["arrows"]
    assert np.bincount(more["kinds"]).tolist() == [30, 30, 30]


def test_direction_and_tension_move_the_shot():
    def middle(**aim):
        return np.mean(show_field(asked(shots=[AIM | aim | {"count": 30}]))["arrows"], axis=0)

    assert middle(direction=-20)[0] < middle()[0] < middle(direction=20)[0]
    assert middle(tension=0)[1] < middle()[1] < middle(tension=100)[1]


def test_pushed_together_the_verdict_falls_while_kmeans_keeps_its_three_groups():
    steps = [asked(900, k=3, together=together) for together in (0, 60, 100)]
    assert [judge_field(step)["kind"] for step in steps] == ["distinct", "overlapping", "none"]
    fields = [show_field(step) for step in steps]
    assert all(np.bincount(field["labels"]).min() > 200 for field in fields)
    assert fields[0]["purity"]["share"] > 0.99
    assert fields[2]["purity"]["share"] == pytest.approx(1 / 3, abs=0.04)


@pytest.mark.parametrize("k", [1, 2, 3, 8])
def test_purity_and_verdict_are_the_library_s_for_the_groups_shown(k):
    step = asked(100, k=k, together=30)
    shown = show_field(step)
    kinds, labels = np.array(shown["kinds"]), np.array(shown["labels"])
    assert shown["purity"]["share"] == sum(np.bincount(kinds[labels == label]).max() for label in range(k)) / 100
    assert judge_field(step)["kind"] == untaught.judge(Volleys.of(step).land()[0], labels).kind
    assert draw_elbow(step)["elbow"]["layout"]["shapes"][0]["x0"] == k


def test_groups_are_numbered_as_their_causes_are():
    shown = show_field(asked(90, k=3))
    assert np.mean(np.equal(shown["labels"], shown["kinds"])) > 0.97


@pytest.mark.parametrize("start", [1, 2, 3])
def test_each_move_is_one_of_lloyd_s(start):
    rows = Volleys.of(asked(120, together=40)).land()[0]
    before = show_field(asked(120, together=40, k=4, start=start, move=0))
    assert "labels" not in before
    for move in count(1):
        now = show_field(asked(120, together=40, k=4, start=start, move=move))
        if move % 2:
            assert now["centres"] == before["centres"]
            assert now["labels"] == cdist(rows, now["centres"]).argmin(axis=1).tolist()
            assert now["settled"] == (now["labels"] == before.get("labels"))
        else:
            assert now["labels"] == before["labels"]
            means = [rows[np.equal(now["labels"], label)].mean(axis=0) for label in range(4)]
            np.testing.assert_allclose(now["centres"], means, atol=1e-5)
        if (before := now)["settled"]:
            break
    assert move > 3


def settled(start, n=100, k=3):
    return next(step for move in count(3, 2) if show_field(step := asked(n, k=k, start=start, move=move))["settled"])


def test_a_start_is_called_stuck_when_its_groups_are_not_the_kinds():
    ends = [(step, show_field(step)) for step in map(settled, range(1, 25))]
    assert [end["stuck"] for _, end in ends] == [end["purity"]["share"] < 0.9 for _, end in ends]
    step, end = next((step, end) for step, end in ends if end["stuck"])
    rows, labels = Volleys.of(step).land()[0], np.array(end["labels"])
    left = sum(rows[labels == at].var(axis=0).sum() * np.mean(labels == at) for at in range(3)) / rows.var(axis=0).sum()
    curve, marks = draw_elbow(step)["elbow"]["data"]
    assert marks["y"] == pytest.approx((left, curve["y"][2]), abs=1e-4)
    assert not show_field(settled(1, n=3))["stuck"]


@pytest.mark.parametrize("n", [1, 2, 3, 16])
def test_a_few_arrows_are_answered(n):
    step = asked(n, k=min(n, 3))
    assert len(show_field(step)["labels"]) == n
    assert draw_elbow(step)["elbow"]["data"][0]["x"][0] == 1
    assert judge_field(step)["kind"] in ("none", "distinct")


def test_territories_share_out_the_field_by_nearest_centre():
    centres = np.random.default_rng(0).uniform([-40, 5], [40, 70], (7, 2))
    parts = [territory(centres, at) for at in range(7)]
    assert sum(ConvexHull(part).volume for part in parts) == pytest.approx(ConvexHull(FIELD).volume)
    assert cdist([part.mean(axis=0) for part in parts], centres).argmin(axis=1).tolist() == list(range(7))
