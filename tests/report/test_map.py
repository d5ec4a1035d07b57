"""The map, as a reader uses it. It is a canvas, so its dots are found by their pixels."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import untaught
from tests.report.firefox import opened_in_firefox
from untaught.report.charts.style import PALETTE

N_ROWS = 6000  # more than a map of neighbours lays out
MARK = "#1c2430"  # around a dot that was looked for
BLANK = "#c2185b"
LOWEST = "#440154"
PIXELS = """(colour) => {
    const canvas = document.querySelector("#chart-map canvas");
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const wanted = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    const box = canvas.getBoundingClientRect();
    const found = {count: 0, x: 0, y: 0};
    for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] < 150 || wanted.some((value, part) => Math.abs(data[at + part] - value) > 3)) continue;
        found.count += 1;
        found.x += (at / 4) % canvas.width;
        found.y += Math.floor(at / 4 / canvas.width);
    }
    const scale = box.width / canvas.width / found.count;
    return {count: found.count, x: box.left + found.x * scale, y: box.top + found.y * scale};
}"""


def pixels(page, colour):
    """How many have this colour, and their middle in the window."""
    return page.evaluate(PIXELS, colour)


def listed_rows(page):
    return [int(text.replace(",", "")) for text in page.locator("#map-rows tbody th").all_inner_texts()]


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    kinds = np.arange(N_ROWS) % 2
    cells = random.normal(size=(N_ROWS, 2)) + 14 * kinds[:, None]
    cells[77] = 40, -20
    return pl.DataFrame(
        {
            "customer": [f"{at:04}-HQ" for at in range(1, N_ROWS + 1)],
            "calls": cells[:, 0],
            "minutes": cells[:, 1],
            "year": [None if at % 500 == 4 else 2007 + at % 3 for at in range(N_ROWS)],
            "joined": [date(2020, 1, 1) + timedelta(int(day)) for day in random.integers(366, size=N_ROWS)],
            "payment": np.array(["Bank transfer (automatic)", "Credit card (automatic)"])[kinds],
        }
    )


@pytest.fixture(scope="module")
def found(table):
    return untaught.explore(table, show="customer", weights={"year": 0.1, "joined": 0.1}, segments=4)


@pytest.fixture(scope="module")
def report(found, tmp_path_factory):
    folder = tmp_path_factory.mktemp("map")
    found.save(folder)
    return folder / "report.html"


def test_every_row_is_drawn_and_is_found_by_its_name_or_number(open_report, report, found):
    assert found.map.rows.tolist() == list(range(1, N_ROWS + 1))
    page = open_report(report)
    page.locator("#chart-map").scroll_into_view_if_needed()
    for wanted, rows in [
        ("5,999", [5999]),
        ("12", [12]),
        ("599", [599]),
        ("999-", [999, 1999, 2999, 3999, 4999, 5999]),
    ]:
        page.fill("#find-row", wanted)
        assert listed_rows(page) == rows
    page.fill("#find-row", "nobody")
    assert page.inner_text("#map-status") == "No match by row number or customer."
    assert pixels(page, MARK)["count"] == 0

    page.fill("#find-row", "0078-hq")
    mark = pixels(page, MARK)
    page.click("#show-all")
    assert page.locator("#map-rows").is_hidden()
    page.mouse.move(mark["x"], mark["y"])
    assert all(text in page.inner_text(".tip") for text in ("Row 78", "customer: 0078-HQ", "calls: 40\n"))


def test_an_unusual_row_leads_to_its_dot(open_report, report):
    page = open_report(report)
    page.locator("#anomalies").get_by_role("link", name="78", exact=True).press("Enter")
    page.wait_for_function("() => Math.abs(document.querySelector('#map .panel').getBoundingClientRect().top) < 50")
    assert listed_rows(page) == [78]
    assert pixels(page, MARK)["count"]


def test_a_segment_gives_its_rows(open_report, report, found):
    page = open_report(report)
    own = (np.flatnonzero(found.rows["segment"] == 1) + 1).tolist()
    page.click("#map-legend [data-label='1']")
    assert page.inner_text("#map-status") == f"{len(own):,} rows in segment 1."
    page.click("#more-rows")
    assert listed_rows(page) == own[:100]
    assert [bool(pixels(page, colour)["count"]) for colour in PALETTE[:2]] == [False, True]
    page.click("#map-legend [data-label='1']")
    assert pixels(page, PALETTE[0])["count"]


def test_a_card_gives_its_rows_and_its_typical_row_leads_to_a_dot(open_report, report, found):
    page = open_report(report)
    group = found.groups[1]
    own = (np.flatnonzero(found.rows["group"] == group.id) + 1).tolist()
    page.get_by_role("heading", name=f"Group {group.id}").click()
    assert page.inner_text("#map-status").startswith(f"{len(own):,} rows in segments")
    assert listed_rows(page) == own[:25]
    segment = found.segments[2]
    card = page.locator(f".card[data-label='{segment.id}']")
    card.locator("h3").click()
    assert page.inner_text("#map-status") == f"{segment.size:,} rows in segment {segment.id}."
    card.get_by_role("link").click()
    assert listed_rows(page) == [segment.typical.row]


def test_blanks_are_set_apart_and_years_and_dates_read_as_such(open_report, report, table):
    page = open_report(report)
    page.select_option("#colour-by", label="year")
    assert page.inner_text("#map-key").split("\n") == ["Coloured by year", "2007", "2009", "blank (12 rows)"]
    page.fill("#find-row", "5")
    assert "year: blank" in page.inner_text(".tip")
    assert pixels(page, BLANK)["count"] > pixels(page, LOWEST)["count"] == 0
    page.select_option("#colour-by", label="joined")
    assert page.inner_text("#map-key").split("\n") == ["Coloured by joined", "2020-01-01", "2020-12-31"]
    assert str(table["joined"][4]) in page.inner_text("#map-rows")


def test_the_map_matches_its_label_after_back_and_on_paper(open_report, report):
    page = open_report(report)
    page.select_option("#colour-by", label="calls")
    page.emulate_media(media="print")
    assert "Coloured by calls" in page.inner_text("#map")
    page.emulate_media(media="screen")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("body[data-ready]")
    chosen = page.locator("#colour-by option:checked").inner_text()
    assert page.inner_text("#map-key b") == f"Coloured by {chosen}"
    assert bool(pixels(page, LOWEST)["count"]) == (chosen == "calls")


def test_a_drag_zooms_and_a_double_click_goes_back(open_report, report):
    page = open_report(report)
    page.select_option("#colour-by", label="payment")
    page.locator("#chart-map").scroll_into_view_if_needed()
    middle = pixels(page, PALETTE[0])
    page.mouse.move(middle["x"] - 15, middle["y"] - 15)
    page.mouse.down()
    page.mouse.move(middle["x"] + 15, middle["y"] + 15)
    page.mouse.up()
    assert [bool(pixels(page, colour)["count"]) for colour in PALETTE[:2]] == [True, False]
    page.dblclick("#chart-map")
    assert pixels(page, PALETTE[0]) == middle
    assert pixels(page, PALETTE[1])["count"]


def test_long_levels_leave_a_phone_its_map(open_report, report):
    page = open_report(report, width=390)
    page.select_option("#colour-by", label="payment")
    page.click("#map-legend [data-label='0']")
    assert page.locator("#chart-map canvas").bounding_box()["width"] > 320
    assert "Credit card (automatic)" in page.inner_text("#map-key")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_story_shows_its_opening(open_report, tmp_path):
    random = np.random.default_rng(0)
    words = [["match", "goal", "coach", "league", "season"], ["shares", "profit", "market", "bank", "trade"]]
    stories = [" ".join(random.choice(words[at % 2], 60)) for at in range(80)]
    found = untaught.find_groups(pl.DataFrame({"story": stories}), text="words", method="kmeans", k=2)
    found.save(tmp_path)
    page = open_report(tmp_path / "report.html")
    page.fill("#find-row", stories[6][:100])
    assert stories[6][:200] in page.inner_text(".tip")
    assert page.locator(".tip").bounding_box()["width"] < 400
    assert page.inner_text("#map-status") == "Found 1 row by row number or the opening of story."
    hovered = {row: text for trace in found.figures["map"].data for row, _, text in trace.customdata}
    assert hovered[7].replace("<br>", " ").startswith(stories[6][:200])


def test_a_wide_table_is_coloured_by_the_columns_that_matter(open_report, tmp_path):
    random = np.random.default_rng(0)
    cells = random.normal(size=(120, 80))
    cells[:, 70:] += 3 * random.normal(size=(120, 1))
    untaught.find_components(cells).save(tmp_path)
    offered = open_report(tmp_path / "report.html").locator("#colour-by option").all_inner_texts()
    assert {f"x{at}" for at in range(70, 80)} <= set(offered)


def test_no_rows_leaves_no_row_to_find(table):
    page = untaught.explore(table.head(300), no_rows=True).to_html()
    assert not any(text in page for text in ("-HQ", 'id="map-dots"', 'data-row="'))


def test_the_report_works_in_firefox(report, tmp_path):
    with opened_in_firefox(report, tmp_path) as evaluate:
        assert evaluate("[...document.querySelectorAll('.chart')].map((chart) => !!chart.querySelector('svg'))[0]")
        enter = (
            "(id, value, name) => Object.assign(document.getElementById(id), {value}).dispatchEvent(new Event(name))"
        )
        assert evaluate(f"({PIXELS})('{LOWEST}').count") == 0
        evaluate(f"({enter})('colour-by', document.querySelector('#colour-by option:last-child').value, 'change')")
        assert evaluate(f"({PIXELS})('{LOWEST}').count") > 0
        evaluate(f"({enter})('find-row', '0078-HQ', 'input')")
        assert evaluate("document.querySelector('#map-rows tbody th').textContent") == "78"
