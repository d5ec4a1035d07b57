import doctest
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from docs import write_reference
from tests.doc_files import is_public, provide
from tests.tables.databases.test_reading import customers
from tests.transcripts import blocks, examples, listed_files, not_printed

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
WITH_EXAMPLES = [name for name, text in PAGES.items() if blocks(text, "py(?:thon|con)") or examples(text)]
TESTED_APART = {"databases.md", "editing.md"}
NEEDS = {"dask.md": "distributed", "images.md": "torch", "text.md": "onnxruntime"}


@pytest.fixture
def run(command, request):
    """Runs an example on the files that it names. It must print what the page shows."""

    def run_(example, words=None):
        provide(["penguins.csv", *example.words], lambda: request.getfixturevalue("public_data"))
        printed = command(*(words or example.words)).out
        assert printed
        assert not_printed(example.shown, printed) == [], printed

    return run_


def follow(name, run):
    """Run a page's commands in order, and then its Python.

    A lone command on public data comes last, so that the rest are checked where that data is missing.
    """
    code = "\n".join(blocks(PAGES[name], "python"))
    provide(["penguins.csv", *(word for word in re.findall(r'"(\S+)"', code) if not is_public(word))])
    for file, content in listed_files(PAGES[name]).items():
        Path(file).write_text(content, encoding="utf-8")
    commands = [each for each in examples(PAGES[name]) if "--scheduler" not in each.words]
    on_public_data = [each for each in commands if any(map(is_public, each.words))]
    last = on_public_data if len(on_public_data) == 1 else []
    for example in commands:
        if example not in last:
            run(example)
    exec(code, {})
    for block in blocks(PAGES[name], "pycon"):
        session = doctest.DocTestParser().get_doctest(block, {}, name, None, 0)
        assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session).failed
    for example in last:
        run(example)


@pytest.mark.parametrize("name", [name for name in WITH_EXAMPLES if name not in TESTED_APART])
def test_the_examples_run_and_print_what_is_shown(name, run):
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    follow(name, run)


def test_the_examples_on_a_cluster_run(run, cluster):
    (example,) = [each for text in PAGES.values() for each in examples(text) if "--scheduler" in each.words]
    run(example, [*example.words[:-1], cluster.address])


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_from_a_postgresql_table_to_segments_written_back(run, database):
    database.load("customers", customers(2000))
    for example in examples(PAGES["databases.md"]):
        run(example, [database.source if "://" in word else word for word in example.words])
    sizes = [row[:2] for row in database.run(*blocks(PAGES["databases.md"], "sql"))]
    assert sizes == pl.read_csv("customers-explore/rows.csv")["segment"].value_counts().sort("segment").rows()


def test_from_the_banks_first_cut_to_named_segments_in_a_workbook(run):
    follow("editing.md", run)
    first = pl.read_csv("first/rows.csv")["segment"]
    rows = pl.read_excel("final/rows.xlsx", sheet_name="Rows")
    assert rows["segment"].replace(5, 3).equals(first.replace(1, 0))
    assert rows["class"].drop_nulls().n_unique() == rows["segment"].n_unique()
    retired = rows.filter(pl.col("class") == "Retired")
    assert (retired["job"] == "retired").mean() > 0.5
    assert (retired["deposit"] == "yes").mean() > 2 * (rows["deposit"] == "yes").mean()


@pytest.mark.parametrize(
    ("shown", "is_printed"),
    [
        ("3 groups ... 1,204 rows (35%),\nstability 0.91", True),
        ("3 groups ... 1,210 rows (34%), stability 0.92", True),
        ("4 groups", False),
        ("3 group", False),
        ("204 rows", False),
        ("1,300 rows", False),
        ("(33%)", False),
        ("stability ... groups", False),
        ("3 groups 1,204 rows", False),
        ("stability 0.91 at last", False),
    ],
)
def test_shown_output_may_differ_only_by_elisions_spaces_and_rounding(shown, is_printed):
    assert (not not_printed(shown, "3 groups.\n  Group 0: 1,204 rows (35%), stability 0.91")) == is_printed


def test_the_site_is_refused_for_a_broken_link_or_anchor_or_an_unlisted_page(tmp_path):
    pytest.importorskip("sphinx")
    broken = ["gone.md", "index.md#nowhere", "#not-here", "../gone.py"]
    links = " ".join(f"[link]({target})" for target in ["index.md#start", "#guide", *broken])
    pages = {
        "index": "# Manual\n\n## Start\n\n[Guide](guide.md)",
        "guide": f"# Guide\n\n{links} ![picture](gone.png)",
        "unlisted": "# Unlisted",
    }
    (tmp_path / "docs").mkdir()
    for name, text in pages.items():
        (tmp_path / "docs" / f"{name}.md").write_text(text)
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "--conf-dir", ROOT / "docs", ".", "site"]
    built = subprocess.run(sphinx, cwd=tmp_path, capture_output=True, text=True)
    assert built.returncode == 1
    assert built.stderr.count("WARNING") == len(broken) + 2
    assert all(fault in built.stderr for fault in ["nowhere", "not-here", "gone.py", "gone.png", "unlisted"])


def test_the_reference_is_what_make_reference_writes():
    assert write_reference.PAGE.read_text(encoding="utf-8") == write_reference.reference()
