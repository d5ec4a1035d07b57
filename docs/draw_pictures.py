"""Draws the pictures in docs/images, with the Chromium on the path."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import untaught
from untaught import simulate
from untaught.report.charts.style import FONT, colour
from untaught.steps.methods import registry

IMAGES = Path(__file__).parent / "images"
PENGUINS = Path(untaught.__file__).parent / "data" / "penguins.csv"
MARGIN = 12  # pixels
SHAPES = {"rings": "rings", "moons": "moons", "blobs": "balls", "noise": "box"}
METHODS = {name: {"method": name} for name in registry.METHODS if name != "hierarchical"} | {
    linkage: {"method": "hierarchical", "linkage": linkage} for linkage in ("ward", "genie")
}


def cell(data: simulate.Simulated, options: dict) -> str:
    """One method's groups as dots, above the verdict on them."""
    told = data.n_groups > 1 and options["method"] != "auto" and options["method"] in registry.methods_taking("k")
    found = untaught.find_groups(data.rows, k=data.n_groups if told else None, **options)
    spots = 4 + 112 * (data.rows - data.rows.min(axis=0)) / np.ptp(data.rows, axis=0)
    dots = "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="1.6" fill="{colour(label)}"/>'
        for (x, y), label in zip(spots, found.rows["group"], strict=True)
    )
    return f'<td><svg width="120" height="120">{dots}</svg><br>{found.verdict.kind}</td>'


def methods_page() -> str:
    """A row for each shape, and a column for each method."""
    lines = ["<tr><th></th>" + "".join(f"<th>{name}</th>" for name in METHODS)]
    for title, shape in SHAPES.items():
        data = simulate.make(shape)
        lines.append(f"<tr><th>{title}</th>" + "".join(cell(data, options) for options in METHODS.values()))
    style = f"table {{ font: 13px {FONT}; text-align: center; border-spacing: 8px }} td {{ color: #5b6675 }}"
    return f"<style>{style}</style><table>{''.join(lines)}</table>"


def draw_playground(page: Page) -> None:
    """The range, with its kinds revealed, and the workbench."""
    command = [sys.executable, "-m", "untaught", "play", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.set_viewport_size({"width": 1200, "height": 1180})
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_selector("body[data-ready]", timeout=120_000)
            page.click("[data-shoot='100']", click_count=3)
            page.fill("#together", "20")
            page.check("#reveal")
            page.click("#find")
            page.wait_for_selector("#chart-elbow svg")
            page.screenshot(path=IMAGES / "playground.png", full_page=True)
            page.click("#tab-file")
            page.click("#example")
            page.locator(".slice-name").first.fill("My name for these")
            page.keyboard.press("Enter")
            page.wait_for_selector("#found h3:has-text('My name')")
            page.wait_for_selector("#found .chart svg")
            page.evaluate("scrollTo(0, 0)")
            page.screenshot(path=IMAGES / "workbench.png")
        finally:
            server.terminate()


def open_report(page: Page, result: untaught.Result) -> None:
    page.goto("about:blank")
    page.set_content(result.to_html())
    page.wait_for_selector("body[data-ready]")


def draw_section(page: Page, section: str, name: str, bottom: float | None = None) -> None:
    """A section of the open report, with a margin. It ends at `bottom`, if that is given."""
    box = page.locator(section).bounding_box()
    left, top = box["x"] - MARGIN, box["y"] - MARGIN
    bottom = bottom or box["y"] + box["height"] + MARGIN
    clip = {"x": left, "y": top, "width": box["width"] + 2 * MARGIN, "height": bottom - top}
    page.screenshot(path=IMAGES / f"{name}.png", clip=clip, full_page=True)


def draw_reports(page: Page) -> None:
    """The README's result, down to the cards' rules, and the tutorial's."""
    page.set_viewport_size({"width": 1200, "height": 900})
    open_report(page, untaught.explore(PENGUINS, ignore=["species"]))
    highest_rule = min(rule.bounding_box()["y"] for rule in page.locator(".rule").all())
    draw_section(page, "#verdict", "report", bottom=highest_rule)
    first = untaught.explore(PENGUINS, outcome=["species", "sex"], ignore=["year"])
    open_report(page, first)
    draw_section(page, "#map", "map")
    open_report(page, first.split(1))
    draw_section(page, "#profile", "profile")


with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.set_content(methods_page())
    page.locator("table").screenshot(path=IMAGES / "methods.png")
    draw_reports(page)
    draw_playground(page)
