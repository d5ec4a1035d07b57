import gzip
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.rules.shops import shop
from untaught import InputError, frequent_itemsets, read_baskets
from untaught.rules.read import lines
from untaught.stream.baskets import read_many_baskets
from untaught.tables.options import ReadOptions

NAMES = ["milk", "rye bread", "jam", "tea", "crème", "eggs", "ham", "figs"]
BASKETS = [[NAMES[int(item[5:])] for item in basket] for basket in shop(120, 8, seed=0, usual_size=3)]
WIDTH = max(map(len, BASKETS))


def as_sets(reading):
    baskets = reading.baskets
    return Counter(frozenset(baskets.labels[codes]) for codes in np.split(baskets.items, baskets.offsets[1:-1]))


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def padded(baskets):
    return [[*basket, *[""] * (WIDTH - len(basket))] for basket in baskets]


def marks(yes, no):
    return [[yes if name in basket else no for name in NAMES] for basket in BASKETS]


LOG = [(at + 500, item) for at, basket in enumerate(BASKETS) for item in basket]
FILES = {
    "lines": ("lines", text_of(BASKETS)),
    "semicolons and spaces": ("lines", text_of(BASKETS, " ; ")),
    "tabs, CRLF and blank lines": ("lines", text_of(BASKETS, "\t").replace("\n", "\r\n\r\n")),
    "under a title": ("lines", "# Exported today\nTill 4\n\n" + text_of(BASKETS)),
    "padded": ("lines", text_of(padded(BASKETS))),
    "padded under headings": ("lines", text_of([[f"Item {at}" for at in range(WIDTH)], *padded(BASKETS)])),
    "padded by pandas": ("lines", pd.DataFrame(padded(BASKETS)).to_csv(index=False)),
    "repeats and capitals": ("lines", text_of([*BASKETS[:-1], [*BASKETS[-1], BASKETS[-1][0].upper()]])),
    "quoted whole": ("lines", "".join(f'"{",".join(basket)}"\n' for basket in BASKETS)),
    "log": ("long", text_of([("Order ID", "Shop", "Product"), *((key, "a", item) for key, item in LOG[::-1])])),
    "log out of order": ("long", text_of([("basket", "item"), *sorted(LOG, key=lambda row: row[1])])),
    "log without names": ("long", text_of(LOG)),
    "lists in cells": ("long", text_of([("id", "items"), *((at, f'"{each}"') for at, each in enumerate(BASKETS))])),
    "JSON Lines": ("long", pl.DataFrame({"bought": BASKETS}).write_ndjson()),
    "ones": ("matrix", text_of([NAMES, *marks(1, 0)])),
    "crosses": ("matrix", text_of([["who", *NAMES], *([f"c{at}", *row] for at, row in enumerate(marks("x", "")))])),
    "truths": ("matrix", text_of([["", *NAMES], *([at, *row] for at, row in enumerate(marks(True, False)))])),
}


@pytest.mark.parametrize("name", FILES)
def test_each_way_of_writing_baskets_reads_the_same(name, tmp_path):
    form, text = FILES[name]
    (path := tmp_path / "baskets.csv").write_bytes(text.encode())
    reading = read_baskets(path)
    assert (reading.form, as_sets(reading)) == (form, Counter(map(frozenset, BASKETS)))


@pytest.mark.parametrize("name", ["lines", "padded under headings", "log", "ones"])
def test_a_long_file_is_read_in_pieces(name, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_CHARACTERS", 700)
    (path := tmp_path / "baskets.gz").write_bytes(gzip.compress(FILES[name][1].encode()))
    assert as_sets(read_baskets(path)) == Counter(map(frozenset, BASKETS))


def test_workbooks_and_frames(tmp_path):
    expected, log = Counter(map(frozenset, BASKETS)), pd.DataFrame(LOG, columns=["visit", "bought"])
    pd.DataFrame(padded(BASKETS)).to_excel(tmp_path / "baskets.xlsx", header=False, index=False, engine="xlsxwriter")
    assert as_sets(read_baskets(tmp_path / "baskets.xlsx")) == expected
    assert as_sets(read_baskets(log.sample(frac=1, random_state=0), basket="visit", item="bought")) == expected
    assert as_sets(read_baskets(pd.DataFrame(marks(True, False), columns=NAMES))) == expected
    for frames in (pl, pd):
        assert as_sets(read_baskets(frames.DataFrame({"bought": BASKETS}))) == expected
        assert as_sets(read_baskets(frames.DataFrame({"visit": range(len(BASKETS)), "bought": BASKETS}))) == expected


def test_frames_keep_empty_baskets_constant_columns_and_the_type_of_items():
    matrix = pd.DataFrame({7: [1, 1, 1, 1], 9: [1, 0, 0, 0], 11: [0, 0, 0, 0]})
    assert frequent_itemsets(matrix, 1).rows() == [([9], 1, 0.25), ([7], 4, 1.0), ([7, 9], 1, 0.25)]
    assert frequent_itemsets(pl.DataFrame({"a": [[5], [], None, [5]]}), 1).rows() == [([5], 2, 0.5)]
    assert frequent_itemsets(matrix[:0]).is_empty()


def test_returns_and_blanks_are_left_out_of_a_log():
    log = pl.DataFrame({"bill": ["a", "a", "b", None], "sku": [1, 2, 1, 3], "Quantity": [1, 2, -1, 1]})
    reading = read_baskets(log, basket="bill", item="sku")
    assert as_sets(reading) == {frozenset([1, 2]): 1}
    assert "returns" in " ".join(reading.notes)


@pytest.mark.parametrize(
    "text",
    [
        text_of([("q1", "q2", "q3", "q4"), *np.random.default_rng(0).integers(1, 6, (80, 4))]),
        text_of([("age", "tenure", "note"), *((20 + at % 30, at % 40, "late" * (at % 2)) for at in range(80))]),
        text_of([("sky", "wind", "play"), *[("sunny", "weak", "no"), ("rain", "strong", "yes")] * 20]),
        text_of([("x1", "x2", "x3"), *np.random.default_rng(0).integers(0, 60, (200, 3))]),
        text_of([("smokes", "coughs"), *[("yes", "yes"), ("no", "no"), ("no", "yes")] * 20]),
        text_of(np.random.default_rng(0).normal(size=(50, 3)).round(1)),
    ],
)
def test_an_ordinary_table_is_not_taken_for_baskets(text, tmp_path):
    (path := tmp_path / "table.csv").write_text(text)
    assert read_baskets(path).form == "table"
    assert read_baskets(path, options=ReadOptions(header=1)).form == "table"


@pytest.mark.parametrize(
    ("name", "form", "n_baskets"),
    [
        ("baskets/groceries.csv", "lines", 9835),
        ("baskets/chess.dat.gz", "lines", 3196),
        ("baskets/mushroom.dat.gz", "lines", 8124),
        ("tables/wholesale.csv", "table", 440),
        ("tables/telco_churn.csv", "table", 7043),
    ],
)
def test_public_files(public_data, name, form, n_baskets):
    reading = read_baskets(public_data / name)
    assert (reading.form, len(reading.baskets)) == (form, n_baskets)


def test_the_name_of_a_bin_says_which_rows_it_counts():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "spend": random.lognormal(5, 1, 300),
            "claims": random.poisson(3, 300) * (random.random(300) < 0.2),
            "score": np.minimum(random.integers(0, 17, 300), 10),
            "tiny": random.normal(size=300) * 1e-9,
            "gaps": np.where(random.random(300) < 0.3, np.nan, random.normal(size=300) + 1.8e9),
        }
    )
    baskets = read_baskets(table, options=ReadOptions(roles=dict.fromkeys(table, "number"))).baskets
    counts = {label: count for label, count in zip(baskets.labels, baskets.counts, strict=True) if count}
    assert len(counts) == 14
    assert counts == {label: table.eval(label.replace(",", "").replace(" = ", " == ")).sum() for label in counts}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"basket": "visit"}, "needs item"),
        ({"basket": "vizit", "item": "bought"}, 'mean "visit"'),
        ({"basket": "visit", "item": "visit"}, "two columns"),
        ({"item": "bought"}, "with basket"),
        ({"item": "bought", "form": "matrix"}, "long form"),
        ({"form": "wide"}, "one of"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        read_baskets(pd.DataFrame(LOG, columns=["visit", "bought"]), **options)


@pytest.mark.parametrize("names", [None, [f"Item {at}" for at in range(WIDTH)], list("abcdefgh")[:WIDTH]])
def test_a_padded_frame_is_its_lists(names, tmp_path):
    frame = pd.DataFrame(BASKETS, columns=names)
    frame.to_csv(tmp_path / "padded.csv", index=False)
    expected = Counter(frozenset(basket) for basket in BASKETS if basket)
    for source in frame, tmp_path / "padded.csv":
        assert as_sets(read_baskets(source)) == expected, source


def test_a_padded_frame_of_numbers_and_tables_with_blanks():
    numbers = [[NAMES.index(name) + 10 for name in basket] for basket in BASKETS if basket]
    assert as_sets(read_baskets(pd.DataFrame(numbers))) == Counter(frozenset(map(str, each)) for each in numbers)
    answers = np.random.default_rng(0).choice(["good", "fair", "poor"], (200, 4)).astype(object)
    answers[::3, 3] = None
    assert read_baskets(pd.DataFrame(answers)).form == "table"
    assert read_baskets(pd.DataFrame({"plan": ["a", "b"] * 50, "why": [None, "price"] * 50})).form == "table"


@pytest.mark.parametrize("header", ["Items", "what was bought", "first,second,third", "basket,,,"])
def test_a_header_is_no_basket(header, tmp_path):
    (tmp_path / "b.csv").write_text(f"{header}\n{text_of(BASKETS)}")
    assert as_sets(read_baskets(tmp_path / "b.csv")) == Counter(frozenset(basket) for basket in BASKETS if basket)


def test_several_columns_name_a_basket(tmp_path, streaming):
    rows = [(at % 11 + 1, at // 11 + 1, item) for at, basket in enumerate(BASKETS) for item in basket]
    (tmp_path / "log.csv").write_text(text_of([("member", "day", "item"), *rows, (1, "", "tea")]))
    asked = {"basket": ["member", "Day"], "item": "item", "form": "auto"}
    with streaming(sample=100, piece=1000):
        streamed = read_many_baskets(tmp_path / "log.csv", ReadOptions(), **asked, seed=0, scheduler=None).reading
    for reading in read_baskets(tmp_path / "log.csv", **asked), streamed:
        assert as_sets(reading) == Counter(frozenset(basket) for basket in BASKETS if basket)
        assert 'the same "member" and "day"' in reading.notes[0]


@pytest.mark.parametrize("kind", ["polars", "pandas", "parquet", "csv"])
def test_a_vector_is_not_taken_for_the_items(kind, tmp_path):
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"plan": ["pro", "free"] * 30, "town": ["Leeds", "York", "Hull"] * 20})
    frame = frame.with_columns(embedding=pl.Series(random.normal(size=(60, 8)).tolist()))
    sources = {"polars": frame, "pandas": frame.to_pandas(), "parquet": tmp_path / "t.pq", "csv": tmp_path / "t.csv"}
    frame.write_parquet(sources["parquet"])
    sources["pandas"].to_csv(sources["csv"], index=False)
    reading = read_baskets(sources[kind])
    assert reading.form == "table"
    assert sorted(reading.baskets.counts) == [20, 20, 20, 30, 30]
