import csv

import numpy as np
import polars as pl
import pytest

import untaught
from tests.samples import blobs

HOSTILE = ["</script><script>alert(1)</script>", "<b>bold</b>", "=1+1", '"><img src=x onerror=alert(1)>', "%{x}&amp;"]


@pytest.fixture(scope="module")
def found(penguins):
    return untaught.explore(penguins, outcome="sex")


@pytest.fixture
def report(found, tmp_path):
    found.save(tmp_path)
    return tmp_path / "report.html"


def test_the_page_shows_the_verdict_the_groups_and_every_chart(open_report, report, found):
    page = open_report(report)
    assert page.inner_text("#verdict h2") == found.verdict.sentence
    assert page.locator("#groups .card h3").all_inner_texts() == [group.name for group in found.groups]
    assert page.locator(".chart").count() == page.locator(".chart:has(svg)").count() == len(found.figures) - 1
    assert page.locator("#chart-map canvas").is_visible()


def test_nothing_overflows_a_phone(open_report, report):
    assert open_report(report, width=360).evaluate("document.documentElement.scrollWidth") == 360


def test_a_phone_keeps_the_profile_s_names_whole_and_in_sight(open_report, report):
    page = open_report(report, width=360)
    page.locator(".profile").evaluate("panel => panel.scrollTo(200, 0)")
    lines = """cell => {
      const text = document.createRange();
      text.selectNodeContents(cell);
      return [...text.getClientRects()].map((box) => 0 < box.left && box.right < innerWidth);
    }"""
    assert page.locator(".profile th:text-is('flipper_length_mm')").evaluate(lines) == [True]


def test_hostile_names_and_cells_stay_text(open_report, tmp_path):
    rows, labels = blobs(40, 4, 5, gap=9)
    frame = pl.DataFrame(rows, schema=HOSTILE[:4]).with_columns(pl.Series(HOSTILE[4], np.array(HOSTILE)[labels]))
    found = untaught.explore(frame, outcome=HOSTILE[1])
    found.save(tmp_path)
    page = open_report(tmp_path / "report.html")
    assert page.locator("#columns th[scope]").all_inner_texts() == HOSTILE
    assert "mean <b>bold</b>" in page.text_content("#chart-outcome")
    page.select_option("#colour-by", label=HOSTILE[4])
    assert "<b>bold</b>" in page.text_content("#map-key")
    page.fill("#find-row", "121")
    assert f"{HOSTILE[4]}: {HOSTILE[3]}" in page.text_content("#chart-map .tip")
    assert HOSTILE[3] in page.text_content("#map-rows")
    with (tmp_path / "rows.csv").open() as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)


def test_a_notebook_gets_the_same_report(open_report, found, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8><body data-ready>{found._repr_html_()}", "utf-8")
    inner = open_report(tmp_path / "notebook.html").frame_locator("iframe")
    inner.locator("body[data-ready]").wait_for()
    assert inner.locator("#verdict h2").inner_text() == found.verdict.sentence


def test_the_headings_lead_to_their_sections(open_report, report):
    page = open_report(report)
    page.click("nav >> text=How the columns were read")
    page.wait_for_function("() => document.getElementById('columns').getBoundingClientRect().top < innerHeight")
    assert page.locator("#verdict code").all_inner_texts() == ["ignore"]  # as Python spells it


def test_many_columns_read_alike_share_a_line(open_report, tmp_path):
    frame = pl.DataFrame(blobs(40, 20, 2, gap=9)[0]).with_columns(id=pl.int_range(80))
    untaught.explore(frame).save(tmp_path)
    names = open_report(tmp_path / "report.html").locator("#columns th[scope]").all_inner_texts()
    assert len(names) == 2
    assert names[0] == "id"
    assert names[1].endswith("column_11 and 8 more")
