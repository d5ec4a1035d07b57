"""Which columns keep their proportions."""

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.features.encoding import encode_table
from untaught.tables.read import read_table

RNG = np.random.default_rng(0)
BLOBS = 6.0 * (np.arange(300) % 3) + RNG.normal(size=300)
NOISE = 60 + RNG.normal(size=300)


def ratio(columns):
    first, second = encode_table(read_table(pl.DataFrame(columns)))[1].std(axis=0)
    return first / second


@pytest.mark.parametrize("names", [("x", "y"), ("pos_x", "pos_y"), ("width_mm", "height_mm"), ("a (cm)", "b (cm)")])
def test_one_unit_keeps_the_ratio_of_spreads(names):
    assert ratio(dict(zip(names, (BLOBS, NOISE), strict=True))) == pytest.approx(BLOBS.std() / NOISE.std())


def test_a_degree_of_longitude_is_half_as_long_at_sixty_north():
    assert ratio({"lng": BLOBS, "lat": NOISE}) == pytest.approx(BLOBS.std() / NOISE.std() / 2, rel=0.01)


@pytest.mark.parametrize("names", [("a", "b"), ("a_mm", "b_kg"), ("price_x", "price_y"), ("x1", "y2")])
def test_other_columns_are_scaled_alone(names):
    assert ratio(dict(zip(names, (BLOBS, NOISE), strict=True))) == pytest.approx(1)


def test_a_narrow_column_that_tells_something_is_still_heard():
    assert ratio({"flipper_mm": 30 * NOISE, "bill_mm": BLOBS}) == pytest.approx(1)


def test_the_weight_that_the_note_offers_evens_the_columns():
    frame = pl.DataFrame({"x": BLOBS, "y": NOISE})
    (note,) = untaught.find_components(frame).findings.assumptions
    assert encode_table(read_table(frame), {"y": float(note.facts["weight"])})[1][:, 1].std() == pytest.approx(1, 0.02)
