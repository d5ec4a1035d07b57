"""Which map the report draws, and what it says of it."""

from pathlib import Path

import numpy as np
import pytest

import untaught
from tests.reduce.test_layout import kept
from tests.samples import blobs


@pytest.fixture(scope="module")
def rows():
    """Three groups in eight columns, and one row far from all."""
    cells = blobs(150, 8, gap=6)[0]
    cells[7, :2] += 40, -40
    return cells


@pytest.fixture(scope="module")
def found(rows):
    return untaught.explore(rows)


def test_auto_changes_only_the_picture(rows, found):
    flat = untaught.explore(rows, map="pca")
    assert found.findings.map.kept is not None
    assert flat.findings.map.kept is None
    assert found.rows.equals(flat.rows)
    assert found.model.n_rows_held == 0
    assert found.model.apply(rows).equals(found.rows)


@pytest.mark.parametrize("choice", ["auto", "neighbours"])
def test_the_share_that_is_said_to_be_kept_is_kept(choice):
    cells = blobs(150, 8, 4, gap=6)[0]
    cells[150:300, :4] += 30
    result = untaught.find_groups(cells, method="kmeans", k=4, map=choice)
    drawn = result.findings.map
    assert drawn.kept == pytest.approx(
        kept(untaught.TableEncoder().fit_transform(cells), np.c_[drawn.x, drawn.y]), abs=0.005
    )
    assert f"it keeps {drawn.kept:.0%} nearest" in result.to_html()
    assert "The verdict found gaps" in result.to_html()


@pytest.mark.parametrize("case", ["noise", "flat groups", "few rows"])
def test_the_components_stay_where_islands_would_mislead_or_gain_nothing(case):
    rng = np.random.default_rng(0)
    cells = {
        "noise": rng.normal(size=(400, 8)),
        "flat groups": blobs(130, 2, gap=12)[0] @ rng.normal(size=(2, 5)),
        "few rows": blobs(25, 8, gap=8)[0],
    }[case]
    result = untaught.find_groups(cells)
    assert (result.verdict.kind == "none") == (case == "noise")
    assert np.array_equal(result.findings.map.x, result.rows["map_x"])


def test_islands_that_were_asked_for_in_noise_are_disowned():
    result = untaught.find_groups(np.random.default_rng(0).normal(size=(300, 6)), map="neighbours")
    assert "No test of the rows backs these islands" in result.to_html()


def test_unusual_rows_are_ringed_and_tears_can_be_coloured(found, open_report, tmp_path):
    traces = found.figures["map"].data
    ringed = [
        row
        for trace in traces
        for (row, *_), width in zip(trace.customdata, trace.marker.line.width or (), strict=False)
        if width
    ]
    assert sorted(ringed) == (np.flatnonzero(found.rows["flagged"]) + 1).tolist()
    assert 8 in ringed
    found.save(tmp_path)
    page = open_report(tmp_path / "report.html")
    page.select_option("#colour-by", label="neighbours torn away")
    assert page.text_content("#map-key") == "Coloured by neighbours torn away01"
    torn = found.map.colourings[-1].values
    assert len(torn) == 450
    assert 0 == min(torn) < max(torn) <= 1


@pytest.mark.parametrize("choice", ["auto", "neighbours"])
def test_rows_beyond_those_laid_out_are_drawn_among_their_own(rows, choice, monkeypatch):
    monkeypatch.setattr("untaught.steps.map.MOST_LAID_OUT", 400)
    result = untaught.explore(rows, map=choice)
    drawn = result.map
    places = np.c_[drawn.x, drawn.y]
    is_measured = ~np.isnan(drawn.colourings[-1].values)
    assert (len(places), is_measured.sum()) == (450, 400)
    nearest = np.linalg.norm(places[~is_measured, None] - places[is_measured], axis=2).argmin(axis=1)
    assert np.mean(drawn.labels[is_measured][nearest] == drawn.labels[~is_measured]) > 0.95
    assert "measured among a sample of 400 rows" in result.to_html()


def test_a_sample_holds_the_rows_that_the_report_names(rows, monkeypatch):
    monkeypatch.setattr("untaught.steps.map.MOST_POINTS", 20)
    result = untaught.explore(rows)
    named = {each.typical.row for each in result.groups} | {each.row for each in result.anomalies.rows}
    assert named <= set(result.map.rows)
    assert len(result.map.rows) <= 20 + len(named) + len(result.segments)


def test_groups_that_the_plane_tells_apart_are_not_shattered_by_their_categories():
    penguins = Path(untaught.__file__).parent / "data" / "penguins.csv"
    result = untaught.explore(penguins)
    assert len(result.groups) == 3
    assert result.findings.map.kept is None
