"""Rows as shares or shapes."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.features.per_row import PerRow
from untaught.tables.read import read_table
from untaught.tables.roles.counts import totals_drive
from untaught.tables.roles.periods import run_of_periods

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def samples(depths):
    rng = np.random.default_rng(0)
    tissue = np.arange(len(depths)) % 2
    rates = 2 ** (rng.uniform(3, 9, 60) + 1.5 * np.outer(tissue, np.arange(60) < 15))
    return pl.DataFrame(rng.poisson(rates * depths[:, None]), [f"g{at}" for at in range(60)]), tissue


def shops():
    rng = np.random.default_rng(0)
    time = np.linspace(0, 1, 12)
    shapes = np.array([1 + time, 2 - time, 1 + 2 * (np.arange(12) == 6), np.ones(12)])
    kind = np.arange(240) % 4
    sales = shapes[kind] * rng.lognormal(6, 1, (240, 1)) * rng.normal(1, 0.03, (240, 12))
    return pl.DataFrame(sales.round(2), MONTHS), kind


def test_shares_are_of_the_cells_that_a_row_has():
    table = read_table(pl.DataFrame({"a": [1.0, 0.0, 2.5, 1.5], "b": [3.0, 0.0, None, 4.5]}))
    shares = PerRow("share", ("a", "b")).apply(table)
    assert [column.values.to_list() for column in shares.columns] == [[25, None, 100, 25], [75, None, None, 75]]


def test_a_shape_does_not_depend_on_level_or_size():
    frame = shops()[0]
    one, other = (PerRow("shape", tuple(MONTHS)).apply(read_table(each)) for each in (frame, frame * 7 - 900))
    for name in MONTHS:
        np.testing.assert_allclose(one.column(name).values, other.column(name).values, atol=1e-9)


def test_raw_counts_are_taken_as_shares_and_so_are_new_rows(tmp_path):
    frame, tissue = samples(np.repeat([1, 6], 30))
    found = untaught.find_groups(frame, k=2)
    assert adjusted_rand_score(tissue, found.rows["group"]) == 1
    assert any('per_row="none"' in note for note in found.findings.assumptions)
    found.save(tmp_path)
    deeper = untaught.apply(tmp_path, frame * 10)
    assert deeper.rows["group"].equals(found.rows["group"])
    assert not deeper.drift.drifted
    assert adjusted_rand_score(tissue, untaught.find_groups(frame, k=2, per_row="none").rows["group"]) < 0.1


def test_other_whole_numbers_are_left_as_they_are():
    rng = np.random.default_rng(0)
    trait = rng.normal(size=(300, 1)) + 0.5 * rng.normal(size=(300, 25))
    ratings = (3 + trait).round().clip(1, 5)
    marks = (60 + 18 * trait).round().clip(0, 100)
    for cells in (ratings, marks, samples(np.ones(60))[0]):
        assert not totals_drive(read_table(cells).columns)


def test_shapes_are_offered_then_found_named_and_drawn(tmp_path):
    frame, kind = shops()
    assert any('per_row="shape"' in note for note in untaught.find_components(frame).findings.assumptions)
    found = untaught.find_groups(frame, per_row="shape", k=4)
    assert adjusted_rand_score(kind, found.rows["group"]) > 0.95
    names = {group.id: group.name for group in found.groups}
    assert [names[group] for group in found.rows["group"][:4]] == ["rising", "falling", "peak at Jul", "flat"]
    found.save(tmp_path)
    assert (tmp_path / "report.html").read_text().count('class="sparkline"') == 4
    assert untaught.apply(tmp_path, frame).rows["group"].equals(found.rows["group"])


@pytest.mark.parametrize(
    ("names", "n_periods"),
    [
        ([f"week_{at}" for at in range(1, 9)], 8),
        ([f"2021-{at:02}" for at in range(1, 13)], 12),
        (["pop", *(f"gdp_{year}" for year in range(2001, 2007))], 6),
        ([f"{hour:02}:00" for hour in range(24)], 24),
        ([f"Q{at}" for at in range(1, 9)], 0),
        (["market", "margin", "decile", "separation", "sunshine"], 0),
        ([f"gene{at}" for at in range(3000)], 0),
    ],
)
def test_periods_are_known_by_name(names, n_periods):
    assert len(run_of_periods(names)) == n_periods


@pytest.mark.parametrize(
    ("per_row", "words"), [("share", "negative numbers"), ("shape", "at least 3 columns"), ("size", "must be")]
)
def test_what_cannot_be_done_is_refused(per_row, words):
    with pytest.raises(untaught.InputError, match=words):
        untaught.explore(np.random.default_rng(0).normal(size=(50, 2)), per_row=per_row)


@pytest.mark.parametrize("transpose", [True, False])
def test_positions_in_a_gene_table_are_no_samples(transpose):
    rng = np.random.default_rng(0)
    genes = {"Geneid": [f"g{at}" for at in range(40)], "Start": rng.integers(9e3, size=40) * 10}
    genes |= {"Length": rng.integers(400, size=40), **{name: rng.normal(size=40) for name in "abcdef"}}
    found = untaught.find_components(pl.DataFrame(genes), transpose=transpose).findings
    assert (found.n_rows if transpose else sum(column.used for column in found.columns.values())) == 6


def test_a_streamed_file_is_taken_as_shapes_throughout(tmp_path, streaming):
    frame, kind = shops()
    pl.concat([frame * scale for scale in range(1, 21)]).write_csv(file := tmp_path / "shops.csv")
    with streaming():
        found = untaught.find_groups(file, per_row="shape", method="kmeans", k=4)
        again = untaught.apply(found, file)
    assert found.sampling.n_sampled < found.n_rows
    assert adjusted_rand_score(np.tile(kind, 20), found.rows["group"]) > 0.95
    assert again.rows["group"].equals(found.rows["group"])


@pytest.mark.parametrize("n_periods", [4, 12])
def test_random_walks_are_not_parted_into_ups_and_downs(n_periods):
    walks = 50 + np.random.default_rng(0).normal(size=(400, n_periods)).cumsum(axis=1)
    assert untaught.explore(walks, per_row="shape").verdict.kind == "none"
    assert untaught.find_groups(shops()[0][:, :n_periods], per_row="shape").verdict.kind != "none"


def test_rough_and_smooth_shares_of_one_tissue_are_no_groups():
    rng = np.random.default_rng(0)
    rates = 2 ** rng.uniform(-2, 4, 200) * np.repeat([1, 5], 150)[:, None]
    assert untaught.find_groups(rng.poisson(rates)).verdict.kind == "none"
    rates[150:, :30] *= 4  # now the deeper samples are another tissue
    assert untaught.find_groups(rng.poisson(rates)).verdict.kind == "distinct"
