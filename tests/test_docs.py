import doctest
import gzip
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

from docs import write_reference
from tests.doc_files import provide
from tests.tables.databases.test_reading import customers

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DATABASES = ROOT / "docs" / "databases.md"
EDITING = ROOT / "docs" / "editing.md"
NEEDS = {"dask.md": "distributed", "images.md": "torch"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    """All but `play`, which serves until it is stopped, and has tests of its own."""
    typed = "".join(blocks(page, "(?:sh|console)")).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ )?untaught (?!play)(.*)", typed, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page not in (DATABASES, EDITING) and (blocks(page, "py(?:thon|con)") or commands(page))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, command):
    if page.name in NEEDS:
        pytest.importorskip(NEEDS[page.name])
    provide(["penguins.csv"])
    for words in commands(page):
        provide(words)
        assert "--scheduler" in words or command(*words).out
    exec("\n".join(blocks(page, "python")), {})
    for block in blocks(page, "pycon"):
        assert (
            not doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(block, {}, page.name, None, 0)).failed
        )


def test_the_examples_on_a_cluster_run(command, cluster):
    (words,) = [words for page in PAGES for words in commands(page) if "--scheduler" in words]
    provide(words)
    assert command(*words[:-1], cluster.address).out


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_from_a_postgresql_table_to_segments_written_back(command, database):
    database.load("customers", customers(2000))
    runs = [[database.source if "://" in word else word for word in words] for words in commands(DATABASES)]
    printed = "".join(command(*words).out for words in runs)
    shown = [line for line in blocks(DATABASES, "console")[0].splitlines() if not line.startswith(("$", "..."))]
    assert [line for line in shown if line not in printed] == []
    sizes = [row[:2] for row in database.run(*blocks(DATABASES, "sql"))]
    assert sizes == pl.read_csv("customers-explore/rows.csv")["segment"].value_counts().sort("segment").rows()


def test_from_the_banks_first_cut_to_named_segments_in_a_workbook(command, public_data):
    Path("bank.csv").write_bytes(gzip.decompress((public_data / "tables" / "bank_marketing.csv.gz").read_bytes()))
    printed = "".join(command(*words).out for words in commands(EDITING))
    edits = re.findall(r"^Segments? \d.*\.$", blocks(EDITING, "console")[1], re.MULTILINE)
    assert [line in printed for line in edits] == [True, True]
    first = pl.read_csv("first/rows.csv")["segment"]
    rows = pl.read_excel("final/rows.xlsx", sheet_name="Rows")
    assert rows["segment"].replace(5, 3).equals(first.replace(1, 0))
    assert rows["class"].drop_nulls().n_unique() == rows["segment"].n_unique()
    retired = rows.filter(pl.col("class") == "Retired")
    assert (retired["job"] == "retired").mean() > 0.5
    assert (retired["deposit"] == "yes").mean() > 2 * (rows["deposit"] == "yes").mean()
    provide(["penguins.csv"])
    exec(*blocks(EDITING, "python"), {})


def test_the_reference_is_what_make_reference_writes():
    assert write_reference.PAGE.read_text(encoding="utf-8") == write_reference.reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
