"""The range and the shapes in a browser: what they say when things go less than smoothly."""

import pytest
from playwright.sync_api import expect

from tests.playground.test_archery import settled
from untaught.playground.archery import show_field
from untaught.report.charts.style import PALETTE

PATIENCE = 90_000
COUNT_PIXELS = """(canvas, colours) => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const counts = colours.map(() => 0), wanted = colours.map((colour) => parseInt(colour.slice(1), 16));
    for (let at = 0; at < data.length; at += 4) {
        const place = wanted.indexOf((data[at] << 16) + (data[at + 1] << 8) + data[at + 2]);
        if (place >= 0 && data[at + 3] === 255) counts[place] += 1;
    }
    return counts;
}"""
expect.set_options(timeout=PATIENCE)


def fail_once(page, path):
    """An answer that cannot be read. A refusal would be an error in the console too."""
    page.route(f"**/api/{path}", lambda route: route.fulfill(body="?"), times=1)


def find_groups(page):
    page.click("[data-shoot='100']")
    page.click("#find")
    expect(page.locator("#range-badge")).to_have_text("verdict: distinct")


def test_a_stuck_start_is_blamed_and_another_is_offered(page):
    start = next(start for start in range(1, 30) if show_field(settled(start))["stuck"])
    find_groups(page)
    for _ in range(start - 1):
        page.click("#step")
        page.click("#find")
    expect(page.locator("#step")).to_have_text("Move by move")
    for _ in range(settled(start).count("move", 0, 99) + 1):
        with page.expect_response("**/api/range"):
            page.click("#step")
    expect(page.locator("#narration")).to_contain_text("this start got stuck")
    expect(page.locator("#range-verdict")).to_contain_text("not your k")
    expect(page.locator("#chart-elbow .textpoint")).to_have_text(["this start", "direct answer"])
    assert "another k" not in page.inner_text("#narration")
    page.click("button.primary:text('Another start')")
    expect(page.locator("#narration")).to_contain_text("dropped on a random arrow")


@pytest.mark.parametrize("path", ["range", "range/verdict"])
def test_a_failed_request_takes_the_old_verdict_away(page, path):
    find_groups(page)
    fail_once(page, path)
    page.fill("#together", "100")
    expect(page.locator("#narration")).to_contain_text("got no answer")
    expect(page.locator("#range-badge")).to_be_hidden()
    expect(page.locator("#range-evidence")).to_be_hidden()
    page.click("#find")
    expect(page.locator("#range-badge")).to_have_text("verdict: none")


def test_one_group_a_key_a_full_field_and_clear_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    find_groups(page)
    page.fill("#range-k", "1")
    expect(page.locator("#narration")).to_contain_text("no border to judge")
    assert "no evidence" not in page.inner_text("#range")

    page.fill("#range-k", "3")
    expect(page.locator("#group-key .dot")).to_have_count(3)
    grouped = page.locator("#field").evaluate(COUNT_PIXELS, PALETTE[:3])
    page.check("#reveal")
    expect(page.locator("#kind-key")).to_be_visible()
    revealed = page.locator("#field").evaluate(COUNT_PIXELS, PALETTE[:3])
    assert all(centre < arrows / 3 for centre, arrows in zip(revealed, grouped, strict=True))

    page.locator("[data-shoot='100']").evaluate("(button) => { while (!button.disabled) button.click(); }")
    expect(page.locator("#field-full")).to_have_text("The field is full, at 2,000 arrows. Clear it to shoot more.")
    expect(page.locator("#field-full")).to_be_visible()
    page.fill("#together", "60")
    expect(page.locator("#range-badge")).to_have_text("verdict: overlapping")
    badge, field = (page.locator(each).bounding_box() for each in ("#range-badge", "#field"))
    assert badge["x"] + badge["width"] <= field["x"] + field["width"] < 390

    page.click("#clear-field")
    expect(page.locator("#together")).to_have_value("0")
    expect(page.locator("#field-full")).to_be_hidden()


def test_shapes_give_their_reasons_and_drop_them_with_a_failed_request(page):
    page.click("#tab-shapes")
    verdicts = page.locator(".rival .badge:visible")
    expect(verdicts).to_have_count(6)
    assert all(len(reason) > 20 for reason in page.locator(".rival .reason:visible").all_inner_texts())
    expect(page.locator("[data-method=auto] .reason")).to_contain_text("distinct")
    fail_once(page, "shape/verdicts")
    page.get_by_role("button", name="Noise").click()
    expect(page.locator(".rival .found")).to_have_text(["No answer"] * 6)
    expect(verdicts).to_have_count(0)
    page.fill("#shape-k", "4")
    expect(verdicts).to_have_text(["none"] * 6)
