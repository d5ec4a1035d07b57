"""The class, `judge` and the commands give one verdict."""

import numpy as np
import polars as pl
import pytest

import untaught
from untaught import AutoCluster, InputError, judge


def visits(n_patients=20):
    rng = np.random.default_rng(0)
    patients = np.arange(n_patients).repeat(25)
    rows = rng.normal(size=(n_patients, 4))[patients] + rng.normal(0, 0.15, (len(patients), 4))
    order = rng.permutation(len(rows))
    return rows[order], patients[order]


@pytest.mark.parametrize("n_patients", [5, 20])
def test_a_patients_visits_are_no_group_through_any_door(n_patients):
    rows, patients = visits(n_patients)
    names = [f"p{each}" for each in patients]
    frame = pl.DataFrame(rows).with_columns(who=patients, label=patients % 4)
    assert AutoCluster().fit(rows).verdict_.kind == "distinct"
    assert AutoCluster().fit(rows, subjects=names).verdict_.kind == "none"
    assert not AutoCluster().fit_predict(rows, subjects=patients).any()
    assert judge(rows, patients, subjects=patients).kind == "none"
    found = untaught.explore(frame, subject="WHO", ignore="label")
    assert found.verdict.kind == "none"
    assert not found.findings.columns["who"].used


def test_subjects_of_the_wrong_length_are_refused():
    rows, patients = visits()
    with pytest.raises(InputError, match="one subject a row"):
        AutoCluster().fit(rows, subjects=patients[1:])


@pytest.mark.parametrize("alpha", [0, 1e-6, 1, "0.05", None, float("nan")])
def test_an_alpha_that_was_not_calibrated_is_refused(alpha):
    with pytest.raises(InputError, match="alpha must be a number from"):
        AutoCluster(alpha=alpha).fit(visits()[0])
