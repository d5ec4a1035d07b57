import errno
import io
import os
import threading
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given

from tests.stream.cuts import cut, cuts_of
from untaught import InputError, threads
from untaught.core import spill
from untaught.stream.parts import array_parts, in_parts, itself, spilled
from untaught.stream.rows import drawn_rows

ROWS = np.arange(600.0).reshape(300, 2)


@given(cuts_of(len(ROWS)))
def test_a_sample_does_not_depend_on_the_cuts(cuts):
    parts = cut(ROWS, cuts)
    positions = parts.positions(40, np.random.default_rng(0))
    assert positions.tolist() == array_parts(ROWS).positions(40, np.random.default_rng(0)).tolist()
    assert len(set(positions)) == 40
    np.testing.assert_array_equal(np.concatenate(parts.take(positions)), ROWS[positions])


@given(cuts_of(len(ROWS)))
def test_nor_does_a_draw_by_chance(cuts):
    def drawn(parts):
        return drawn_rows(parts, 2, lambda rows, _: rows[:, 0] / 400, np.random.default_rng(0))

    rows, weights = drawn(cut(ROWS, cuts))
    np.testing.assert_array_equal(rows, drawn(array_parts(ROWS))[0])
    np.testing.assert_allclose(weights, np.maximum(400 / rows[:, 0], 1))
    assert (rows[:, 0] >= 400).sum() == 100


def test_results_and_errors_come_in_order_and_few_parts_run_ahead():
    started, second_failed = [], threading.Event()

    def load(number):
        started.append(number)
        if number == 2:
            second_failed.set()
        if number in (1, 2):
            second_failed.wait(5)
            raise InputError(f"part {number}")
        return number

    with threads(2):
        results = in_parts([partial(load, number) for number in range(50)]).map(itself)
        assert next(results) == 0
        with pytest.raises(InputError, match="part 1"):
            next(results)
    assert len(started) <= 4


def test_kept_parts_are_made_once_and_leave_nothing(tmp_path):
    made = []
    parts = cut(ROWS, [0, 100]).then(lambda rows: made.append(len(rows)) or rows * 2)
    with parts.kept(tmp_path) as kept:
        for _ in range(2):
            np.testing.assert_array_equal(np.concatenate(list(kept.map(itself))), ROWS * 2)
        assert kept.sizes.tolist() == [0, 100, 200]
        assert os.name == "nt" or not list(tmp_path.iterdir())
    assert sorted(made) == [0, 100, 200]


def test_any_part_can_be_spilled_and_set_beside_another(tmp_path):
    frames = [pl.DataFrame({"a": ["x", "y"]}), pl.DataFrame({"a": ["z"]})]
    with spilled(iter(frames), tmp_path) as parts:
        both = parts.beside(array_parts(np.asfortranarray(ROWS[:3]), 2).then(np.negative))
        assert [(frame["a"][0], rows[0, 1]) for frame, rows in both.map(itself)] == [("x", -1), ("z", -5)]
        assert both.n_rows == 3
        assert [piece["a"].to_list() for piece in parts.take(np.array([1, 2]))] == [["y"], ["z"]]


def test_a_full_disk_is_explained(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spill, "TemporaryFile", lambda **_: Full())
    with pytest.raises(InputError, match=r"No space left.*TMPDIR"), spilled([ROWS], tmp_path):
        pass
