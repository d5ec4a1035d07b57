import re

import numpy as np
import pytest
from playwright.sync_api import expect

expect.set_options(timeout=90_000)


def first_of(page, held):
    for _ in range(3000):
        if held:
            break
        page.wait_for_timeout(20)  # routes are handled only while Playwright has its turn
    return held[0]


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
