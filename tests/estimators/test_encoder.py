"""TableEncoder, as scikit-learn's tools use it."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from untaught import InputError, KMeans, TableEncoder


@pytest.fixture
def members():
    rng, is_old = np.random.default_rng(0), np.arange(200) % 2
    return pd.DataFrame(
        {
            "member_id": [f"M{number:05}" for number in range(200)],
            "age": np.where(rng.random(200) < 0.05, np.nan, rng.normal(25, 3, 200) + 40 * is_old),
            "spend": rng.lognormal(size=200),
            "plan": pd.Categorical(np.array(["web", "post"])[is_old]),
            "area": rng.choice(["north", "south", "west"], 200),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 200), "D"),
        },
        index=np.arange(200)[::-1] * 3,
    )


@parametrize_with_checks([TableEncoder()])
def test_the_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_is_cloned_pickled_and_matches_columns_by_name(members):
    model = clone(make_pipeline(TableEncoder(weights={"age": 2}), KMeans(2, random_state=0))).fit(members)
    labels = pickle.loads(pickle.dumps(model)).predict(members.iloc[:, ::-1])
    assert adjusted_rand_score(members["plan"], labels) == 1


def test_frames_come_out_with_names_and_the_index(members):
    encoded = TableEncoder().set_output(transform="pandas").fit_transform(members)
    assert encoded.index.equals(members.index)
    assert list(encoded.columns[:2]) == ["age", "spend"]
    assert not any("member_id" in name for name in encoded.columns)
    in_polars = TableEncoder().set_output(transform="polars").fit(members).transform(members)
    assert in_polars.columns == list(encoded.columns)
    np.testing.assert_array_equal(in_polars.to_numpy(), encoded.to_numpy())


def test_a_row_is_encoded_the_same_alone_and_from_another_library(members):
    encoder, before = TableEncoder(), members.copy()
    together = encoder.fit_transform(members)
    for row in 0, int(members["age"].isna().argmax()):
        np.testing.assert_allclose(encoder.transform(members.iloc[[row]]), together[[row]], atol=1e-12)
    as_lists = {name: [None if pd.isna(cell) else cell for cell in members[name]] for name in members}
    np.testing.assert_allclose(encoder.transform(pl.DataFrame(as_lists)), together, atol=1e-12)
    pd.testing.assert_frame_equal(members, before)


def test_new_rows_may_have_new_levels_and_lack_unused_columns(members):
    encoder = TableEncoder().fit(members)
    later = members.drop(columns="member_id").assign(area="east", spend=None, extra=1)
    assert np.isfinite(encoder.transform(later)).all()
    with pytest.raises(InputError, match="age"):
        encoder.transform(members.drop(columns="age"))


def test_columns_named_by_number(members):
    frame = members[["age", "spend"]].set_axis([1, 0], axis=1)
    encoder = TableEncoder(weights={0: 3}).fit(frame)
    np.testing.assert_allclose(encoder.transform(frame[[0, 1]]).std(axis=0), [1, 3], atol=0.1)


def test_one_name_stands_for_a_list_of_it(members):
    assert TableEncoder(use="spend").fit(members).get_feature_names_out().tolist() == ["spend"]
