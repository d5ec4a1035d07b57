"""What the commands that put groups to work write: users' text stays text, and people stay out of it."""

import csv
import zipfile

import numpy as np
import polars as pl
import pytest

import untaught
from tests.report.test_page import HOSTILE

TAG, FORMULA = HOSTILE[1:3]
HOVER_OVER_THE_TAG = """() => {
    const chart = document.querySelector(".chart");
    const place = (trace) => [trace.hovertext ?? trace.hovertemplate].flat().findIndex((text) => /bold/.test(text));
    const curveNumber = chart.data.findIndex((trace) => place(trace) >= 0);
    Plotly.Fx.hover(chart, [{curveNumber, pointNumber: place(chart.data[curveNumber])}]);
    return chart.querySelector(".hoverlayer").textContent;
}"""


@pytest.fixture(scope="module")
def people():
    random, kinds = np.random.default_rng(0), np.arange(150) % 5
    traits = {HOSTILE[0]: np.array(HOSTILE)[kinds], TAG: random.normal(9 * kinds), HOSTILE[4]: random.normal(size=150)}
    return pl.DataFrame({"email": [f"p{at}@private.example" for at in range(150)], **traits})


@pytest.fixture(scope="module")
def log(people):
    random = np.random.default_rng(0)
    who = random.integers(150, size=900)
    items = [f"{HOSTILE[kind]} {at}" for kind, at in zip(who % 5, random.integers(8, size=900), strict=True)]
    days = np.datetime64("2024-01-01") + random.integers(300, size=900).astype("m8[D]")
    return pl.DataFrame({"email": people["email"].gather(who), FORMULA: items, TAG: days, HOSTILE[3]: 5.0 ** (who % 5)})


def rfm(people, log, **options):
    names = dict(enumerate(HOSTILE))
    return untaught.rfm(log, customer="email", date=TAG, amount=HOSTILE[3], people=people, names=names, **options)


def recommend(people, log, **options):
    return untaught.recommend(log, user="email", item=FORMULA, date=TAG, people=people, **options)


def communities(_, log, **options):
    items = log[FORMULA].sort()
    return untaught.find_communities(pl.DataFrame({TAG: items[:-30], FORMULA: items[30:]}), **options)


def segment_models(people, _, **options):
    return untaught.segment_models(people, TAG, by=HOSTILE[0], **options)


def apply(people, _):
    fitted = untaught.find_groups(people, method="kmeans", k=5, names=dict(enumerate(HOSTILE)))
    return untaught.apply(fitted, people.with_columns(pl.col(TAG) * 100, pl.col(HOSTILE[0]).replace(FORMULA, "<i>")))


@pytest.mark.parametrize("run", [rfm, recommend, communities, segment_models, apply])
def test_text_stays_text_and_ids_stay_out(run, people, log, open_report, tmp_path):
    found = run(people, log)
    found.save(tmp_path)
    page = open_report(tmp_path / "report.html", 390)
    assert all(text in page.inner_text("main") for text in HOSTILE[:3])
    assert page.locator("main img, main script, main b:text-is('bold')").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    if run in (rfm, communities):
        assert TAG in page.evaluate(HOVER_OVER_THE_TAG)

    (table,) = tmp_path.glob("*.csv")
    with table.open(encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert any(cell.startswith(f"'{FORMULA}") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)

    shared = [found.to_html().encode(), found.to_json().encode(), found.to_text(verbose=True).encode()]
    if found.model:
        with zipfile.ZipFile(tmp_path / "model.untaught") as model:
            shared += map(model.read, model.namelist())
    assert not any(b"@private" in content for content in shared)


@pytest.mark.parametrize(
    ("run", "part"),
    [(rfm, 'id="cloud"'), (recommend, 'id="examples"'), (communities, "around"), (segment_models, "Typical: row")],
)
def test_no_rows_leaves_individuals_out(run, part, people, log):
    shown, bare = (run(people, log, no_rows=no_rows).to_html().split("</main>")[0] for no_rows in (False, True))
    assert (part in shown, part in bare) == (True, False)
