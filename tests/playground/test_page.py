import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import untaught
from untaught import simulate

expect.set_options(timeout=90_000)
ODD = ["</script>", "<b>bold</b>", "=1+1", "<img src=x onerror=alert(1)>", "__proto__"]


def choose(page, name, text):
    page.click("#tab-file")
    page.set_input_files("#chooser", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def finished(page):
    expect(page.locator("#found")).to_have_attribute("aria-busy", "false")


def download(page, name):
    with page.expect_download() as event:
        page.click(f"[data-download='{name}']")
    assert event.value.suggested_filename == name
    return event.value.path()


def first_of(page, held):
    for _ in range(3000):
        if held:
            break
        page.wait_for_timeout(20)  # routes are handled only while Playwright has its turn
    return held[0]


def fits_the_width(page):
    return page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_the_range_from_an_empty_field_to_no_evidence(page):
    expect(page.locator("#find")).to_be_disabled()
    for name in ("Shoot one", "Shoot ten", "Shoot 100"):
        page.get_by_role("button", name=name).click()
    expect(page.locator("#arrow-count")).to_have_text("111 arrows")
    page.click("#find")
    expect(page.locator("#range-badge")).to_have_text("verdict: distinct")
    expect(page.locator("#chart-border-1 .point").first).to_be_attached()
    page.check("#reveal")
    expect(page.locator("#purity b")).to_have_text([re.compile(r"9\d%|100%"), "33%"])
    page.fill("#together", "100")
    expect(page.locator("#range-badge")).to_have_text("verdict: none")
    expect(page.locator("#kmeans-badge")).to_have_text("k-means: 3 groups")
    page.fill("#range-k", "5")
    page.wait_for_function("() => document.querySelector('#chart-elbow').layout?.shapes[0].x0 === 5")
    page.click("#clear-field")
    expect(page.locator("#arrow-count")).to_have_text("0 arrows")
    expect(page.locator("#range-evidence")).to_be_hidden()


def test_kmeans_moves_by_the_keyboard_until_it_stops(page):
    page.press("[data-shoot='100']", "Enter")
    for words in ("dropped on a random arrow", "joins the centre", "moves to the middle"):
        page.press("#step", "Space")
        expect(page.locator("#narration")).to_contain_text(words)
    while page.inner_text("#step") == "Next move":
        with page.expect_response("**/api/range"):
            page.keyboard.press("Space")
        page.wait_for_timeout(50)
    expect(page.locator("#narration")).to_contain_text("k-means stops")
    expect(page.locator("#range-badge")).to_be_visible()


def test_a_late_verdict_does_not_land_on_a_cleared_field(page):
    held = []
    page.route("**/api/range/verdict", lambda route: held.append(route))
    page.click("[data-shoot='100']")
    page.click("#find")
    expect(page.locator("#kmeans-badge")).to_be_visible()
    page.click("#clear-field")
    expect(page.locator("#arrow-count")).to_have_text("0 arrows")
    with page.expect_request_finished():
        first_of(page, held).continue_()
    page.wait_for_timeout(200)
    expect(page.locator("#range-badge")).to_be_hidden()
    expect(page.locator("#range-evidence")).to_be_hidden()


def test_a_slow_answer_is_followed_by_the_newest_alone(page):
    page.click("[data-shoot='100']")
    expect(page.locator("#arrow-count")).to_have_text("100 arrows")
    held = []
    page.route("**/api/range", lambda route: route.continue_() if held else held.append(route))
    for k in "2456":
        page.fill("#range-k", k)
    with page.expect_request("**/api/range") as following:
        first_of(page, held).continue_()
    assert following.value.post_data_json["k"] == 6
    expect(page.locator("#kmeans-badge")).to_have_text("k-means: 6 groups")


def test_shapes_are_compared_and_can_be_drawn(page):
    page.press("#tab-range", "ArrowRight")
    verdicts, default = page.locator(".rival .badge"), page.locator("[data-method=auto] .outcome")
    expect(verdicts).to_have_text(["distinct"] * 3 + ["none"] * 3)
    page.get_by_role("button", name="Noise").click()
    expect(verdicts).to_have_text(["none"] * 6)
    page.get_by_role("button", name="Draw").click()
    expect(default).to_have_text("Needs more points")
    pad = page.locator("#pad").bounding_box()
    for height in (0.2, 0.8):
        page.mouse.move(pad["x"] + 0.3 * pad["width"], pad["y"] + height * pad["height"])
        page.mouse.down()
        page.mouse.move(pad["x"] + 0.7 * pad["width"], pad["y"] + height * pad["height"])
        page.mouse.up()
    expect(default).to_have_text("2 groupsdistinct")


def test_points_can_be_drawn_by_keys_and_by_touch(page):
    page.click("#tab-shapes")
    page.get_by_role("button", name="Draw").tap()
    page.tap("#pad", position={"x": 30, "y": 30})
    for _ in range(10):
        page.press("#pad", "ArrowRight")
    with page.expect_request("**/api/shape/verdicts") as asked:
        page.press("#pad", "Space")
    points = np.array(asked.value.post_data_json["points"])
    assert points[:8].mean(axis=0) == pytest.approx([0.1, 0.9], abs=0.04)
    assert points[8:].mean(axis=0) == pytest.approx([0.5, 0.9], abs=0.04)


def test_a_table_is_corrected_weighed_named_and_taken_away(page, penguins):
    page.click("#tab-file")
    page.click("#example")
    expect(page.locator("#file-verdict")).to_contain_text("distinct")
    page.select_option("#file-k", "2")
    expect(page.locator("#command")).to_contain_text("-k 2")
    page.fill("#name-1", "Gentoos")
    page.get_by_label("Role of year").select_option("ignored")
    page.get_by_label("Weight of body_mass_g").press("ArrowRight")
    words = "untaught explore penguins.csv -k 2 --name 'group 1=Gentoos' --as year=ignored --weight body_mass_g=1.25"
    expect(page.locator("#command")).to_have_text(words)
    expect(page.get_by_label("Weight of body_mass_g")).to_be_focused()
    with download(page, "rows.csv").open() as file:
        assert {row["species"] for row in csv.DictReader(file) if row["class"] == "Gentoos"} == {"Gentoo"}
    assert "Gentoos" in download(page, "report.html").read_text()
    assert "Gentoos" in untaught.load(download(page, "model.untaught")).apply(penguins)["class"]
    page.set_viewport_size({"width": 360, "height": 740})
    for tab in ("file", "range", "shapes"):
        page.click(f"#tab-{tab}")
        assert fits_the_width(page)


def test_users_text_stays_text(page):
    rng = np.random.default_rng(0)
    lines = [f"{ODD[at % 3]},{','.join(map(str, rng.normal(9 * (at % 3), 1, 4).round(2)))}" for at in range(150)]
    choose(page, "<b>a.csv", "\n".join([",".join(ODD), *lines]))
    finished(page)
    expect(page.locator("#file-name")).to_have_text("<b>a.csv")
    expect(page.locator(".column b")).to_have_text(ODD)
    expect(page.locator("#findings")).to_contain_text("</script>")
    expect(page.locator("#chart-map .xtitle")).to_contain_text(re.compile("<|=1"))
    page.evaluate("Plotly.Fx.hover('chart-map', [{curveNumber: 0, pointNumber: 0}])")
    expect(page.locator("#chart-map .hovertext")).to_contain_text("<b>bold</b>")
    page.get_by_label("Weight of __proto__").fill("2")
    expect(page.locator("#command")).to_contain_text("--weight __proto__=2")
    page.fill("#name-0", "=2+2<i>")
    expect(page.locator("#command")).to_contain_text("=2+2<i>")
    assert page.locator("#file :is(img, script, b b, li b, pre *)").count() == 0
    with download(page, "rows.csv").open() as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'=2+2<i>", "</script>"} <= cells
    assert not any(cell.startswith("=") for cell in cells)


def test_a_dropped_file_that_is_misread_can_be_mended(page):
    text = "when,x\n" + "".join(f"0{1 + at % 9}/0{1 + at % 7}/20{10 + at % 11},{at % 13}\n" for at in range(60))
    script = "text => { const held = new DataTransfer(); held.items.add(new File([text], 'days.csv')); return held }"
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(script, text)})
    expect(page.locator("#file-problem")).to_contain_text("Dates: dmy")
    page.select_option("[name=dates]", "dmy")
    expect(page.locator("#command")).to_have_text("untaught explore days.csv --dates dmy")
    expect(page.locator("#file-problem")).to_be_hidden()


def test_long_work_shows_progress_and_can_be_cancelled(page):
    choose(page, "large.csv", simulate.make("mixed", 50_000).to_frame().write_csv())
    expect(page.locator("#working")).to_contain_text("groups")
    page.click("#cancel")
    expect(page.locator("#working")).to_contain_text("Cancelled")
    expect(page.locator("#retry")).to_be_focused()
    expect(page.locator("[data-download='rows.csv']")).to_be_disabled()


def test_the_key_leaves_the_address_and_survives_a_reload(page, server):
    assert page.url == f"{server.origin}/"
    page.reload()
    page.click("[data-shoot='10']")
    expect(page.locator("#arrow-count")).to_have_text("10 arrows")


def test_a_first_run_says_that_it_is_compiling(page):
    page.route("**/api/status", lambda route: route.fulfill(json={"ready": False, "compiling": True, "share": 0.4}))
    page.reload()
    expect(page.locator("#warming")).to_contain_text("First run")
    page.unroute("**/api/status")
    expect(page.locator("#warming")).to_be_hidden()
