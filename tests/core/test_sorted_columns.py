import numpy as np
import pytest

from untaught.core import sorted_columns
from untaught.core.disclosure import shared_in
from untaught.core.sorted_columns import SortedColumns, by_columns


def gappy_counts(n_rows):
    rng = np.random.default_rng(n_rows)
    columns = rng.poisson(rng.uniform(0.2, 30, (40, 1)), (40, n_rows)).astype(float)
    columns[:, 1:][rng.random((40, n_rows - 1)) < rng.random((40, 1))] = np.nan
    return columns


@pytest.mark.parametrize("n_rows", [1, 2, 7, 64, 201])
def test_figures_are_those_of_each_column_alone(n_rows):
    columns = gappy_counts(n_rows)
    ordered = SortedColumns.of(columns)
    bounds = np.random.default_rng(0).integers(-1, 35, (3, 40)).astype(float)
    assert np.array_equal(ordered.n_below(bounds), (columns < bounds[..., None]).sum(axis=-1))
    assert np.array_equal(ordered.n_below(bounds, or_equal=True), (columns <= bounds[..., None]).sum(axis=-1))
    assert np.array_equal(ordered.medians(), np.nanmedian(columns, axis=1))
    assert np.allclose(ordered.moments(), [np.nanmean(columns, axis=1), np.nanstd(columns, axis=1)])
    assert ordered.n_different().tolist() == [len(np.unique(own[~np.isnan(own)])) for own in columns]


@pytest.mark.parametrize("n_rows", [3, 12, 90])
def test_a_shared_value_is_held_by_five_rows_or_is_a_mean_of_five(n_rows):
    columns = gappy_counts(n_rows)
    ordered = SortedColumns.of(columns)
    for share in (0, 0.4, 0.999):
        places = (share * ordered.counts).astype(int)
        for own, place, found in zip(columns, places, shared_in(ordered, places), strict=True):
            own = np.sort(own[~np.isnan(own)])
            start = max(min(place // 5 * 5, len(own) - 5), 0)
            is_shared = np.count_nonzero(own == own[place]) >= 5
            assert found == pytest.approx(own[place] if is_shared else own[start : start + 5].mean())


def test_blocks_of_columns_come_back_in_order(monkeypatch):
    monkeypatch.setattr(sorted_columns, "BLOCK_CELLS", 100)
    columns = gappy_counts(30)
    found = by_columns(lambda ordered, own: [ordered.at(0), np.arange(40)[own]], list(columns))
    assert np.array_equal(found, [np.nanmin(columns, axis=1), np.arange(40)])
