"""The playground's controls on 2,000 points, timed in Chromium from the event to the frame that shows the answer."""

import shutil
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.page import PAGE, fill
from tests.playground.running import playing
from untaught import simulate

HEADER = ["| Control | Until | Median | Slowest | Target |", "|---|---|---|---|---|"]
TARGET_MS = 200
RERUN_TARGET_MS = 400
# Each sign is a selector, and counts once what it matches has changed. A canvas is resized whenever it is painted.
TIMER = """([control, value, signs]) => new Promise((resolve) => {
  const times = signs.map(() => null), seen = new Set(), start = performance.now();
  const observer = new MutationObserver((changes) => signs.forEach((sign, at) => {
    if (seen.has(at) || !changes.some(({ target }) => target.closest?.(sign))) return;
    seen.add(at);
    requestAnimationFrame(() => scheduler.postTask(() => {
      times[at] = performance.now() - start;
      if (!times.includes(null)) { observer.disconnect(); resolve(times); }
    }, { priority: "user-blocking" }));
  }));
  observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  const element = document.querySelector(control);
  if (value === null) return element.click();
  element.value = value;
  element.dispatchEvent(new Event(element.matches("select") ? "change" : "input", { bubbles: true }));
})"""


def timed(
    page: Page,
    title: str,
    control: str | list[str],
    values: list[Any],
    signs: dict[str, str],
    target_ms: int = TARGET_MS,
) -> Iterator[str]:
    """A row for each sign. Every value is new, so that no answer comes from a cache. None is a click."""
    runs = []
    controls = [control] * len(values) if isinstance(control, str) else control
    for own, value in zip(controls, values, strict=True):
        page.wait_for_timeout(500)
        runs.append(page.evaluate(TIMER, [own, value, list(signs.values())]))
    for until, times in zip(signs, zip(*runs, strict=True), strict=True):
        target = f"{target_ms} ms" + (", missed" if median(times) > target_ms else "")
        yield f"| {title} | {until} | **{median(times):,.0f} ms** | {max(times):,.0f} ms | {target} |"


def rows(page: Page) -> Iterator[str]:
    """Go through the three tabs."""
    for _ in range(20):
        page.click("[data-shoot='100']")
    page.click("#find")
    page.wait_for_selector("#chart-elbow svg")
    field = {"arrows and groups": "#field"}
    judged = field | {"verdict": "#range-badge[aria-busy=false]"}
    yield from timed(page, "Push the causes together", "#together", [15, 30, 50, 70, 90], judged)
    yield from timed(page, "Another k", "#range-k", [2, 4, 5, 6, 8], judged)
    yield from timed(page, "The next move", "#step", [None] * 5, field)

    page.click("#tab-shapes")
    page.wait_for_selector(".rival[aria-busy=false]")
    page.fill("#n-points", "2000")
    compared = {"five methods": ".rival:last-of-type canvas", "all verdicts": ".rival[aria-busy=false]"}
    yield from timed(page, "Blur a shape", "#blur", [10, 20, 40, 60, 80], compared)
    yield from timed(page, "Another k for a shape", "#shape-k", [3, 4, 5, 6, 8], compared)

    page.click("#tab-file")
    table = simulate.make("mixed", 2000).to_frame().drop("truth").write_csv().encode()
    page.set_input_files("#chooser", {"name": "mixed.csv", "mimeType": "text/csv", "buffer": table})
    page.wait_for_selector("#found[aria-busy=false] .slice-name")
    yield from timed(page, "Move a weight", ".column input", [0.5, 1.5, 2, 3, 4], {"map": "#preview"})
    yield from timed(page, "Name a group", ".slice-name", list("abcde"), {"command": "#command"})
    whole = {"the whole of `explore`": "#found[aria-busy=false]"}
    roles = [f".column:nth-of-type({at}) select" for at in range(1, 6)]
    yield from timed(page, "Change a role", roles, ["ignored"] * 5, whole, RERUN_TARGET_MS)
    yield from timed(page, "Undo that", "#undo", [None] * 5, {"the earlier result": "#found[aria-busy=false]"})


if __name__ == "__main__":
    with TemporaryDirectory() as folder, playing(folder) as server, sync_playwright() as playwright:
        browser_page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        browser_page.goto(server.address)
        browser_page.wait_for_selector("body[data-ready]", timeout=120_000)
        lines = [*HEADER, *rows(browser_page)]
    print(*lines, sep="\n")
    fill(PAGE, "playground", lines)
