from importlib.resources import files

import numpy as np
import polars as pl
import pytest

from tests.tables.people import column_of
from untaught.core.errors import InputError, LimitError
from untaught.tables.options import ReadOptions
from untaught.tables.parse import labels
from untaught.tables.read import read_table

N = 300
random = np.random.default_rng(0)
WORDS = ["quick", "slow", "parcel", "came", "broken", "lovely", "again", "never", "price", "staff"]


def drawn(*choices):
    return random.choice(choices, N)


def roles_of(table):
    return {spec.name: spec.role for spec in table.specs}


CASES = [
    ("ignored", "x", np.arange(N)),
    ("ignored", "x", random.permutation(N) + 1),
    ("ignored", "x", random.choice(2 * N, N, replace=False) + 5000),
    ("ignored", "orderId", random.choice(10**6, N, replace=False)),
    ("ignored", "account", random.choice(10**6, N, replace=False) + 10**6),
    ("ignored", "x", [str(10**17 + at * 7) for at in range(N)]),
    ("ignored", "customer_id", random.integers(200, size=N)),
    ("ignored", "x", [f"{at * 7919:x}-Q" for at in range(N)]),
    ("ignored", "x", [f"user{at % 40}@example.org" for at in range(N)]),
    ("ignored", "x", [f"Smith{at}, Mrs. Mary Ann" for at in range(N)]),
    ("ignored", "x", ["same"] * N),
    ("ignored", "x", [2.5] * (N - 1) + [None]),
    ("ignored", "x", ["NA"] * N),
    ("ignored", "x", ["01/02/2021"] * N),
    ("ignored", "x", [1.5, 2.5, 4.0] + [None] * (N - 3)),
    ("number", "x", random.choice(10**6, N, replace=False)),
    ("number", "price", random.permutation(N) + 1000),
    ("number", "x", np.arange(N) + 1701),
    ("number", "x", drawn(1, 2, 3, 4, 5)),
    ("number", "children", drawn(0, 1)),
    ("number", "number_of_stores", drawn(1, 2, 3)),
    ("cyclic", "hour", drawn("01", "08", "17")),
    ("number", "x", random.choice(10**7, N, replace=False) + 1_700_000_000),
    ("category", "x", drawn(0, 1)),
    ("category", "x", drawn(True, False)),
    ("category", "SalesRegion", drawn(1, 2, 3)),
    ("category", "store_id", drawn(11, 12, 40)),
    ("category", "zip", drawn(90210, 10001, 60614)),
    ("category", "x", drawn("007", "012", "120")),
    ("category", "x", ["yes", None, None] * (N // 3)),
    ("category", "product_name", drawn("Tea", "Coffee")),
    ("category", "x", drawn("I agree with all of this very much", "I do not agree with this at all")),
    ("text", "x", [" ".join(random.choice(WORDS, 9)) for _ in range(N)]),
    ("text", "review", [" ".join(random.choice(WORDS, 3)) for _ in range(N)]),
    ("text", "x", ["".join(random.choice(list("商品很好快递太慢了"), 20)) for _ in range(N)]),
]


@pytest.mark.parametrize(("role", "name", "cells"), CASES)
def test_a_role_depends_on_neither_type_nor_row_order(role, name, cells):
    cells = pl.Series(cells)
    for form in (cells, cells.cast(pl.String), cells.shuffle(seed=1)):
        assert column_of(form, name).spec.role == role


@pytest.mark.parametrize(("name", "cells"), [case[1:] for case in CASES if case[0] == "ignored"])
def test_an_ignored_column_leaves_no_cell_in_its_spec_and_can_be_asked_for(name, cells):
    saved = repr(column_of(cells, name).spec)
    assert not any(cell in saved for cell in map(str, cells) if len(cell) > 4)
    assert column_of(cells, name, use=name, dates="dmy").spec.role != "ignored"


def test_tiny_tables_keep_their_columns():
    frame = pl.DataFrame({"n": [1, 2, 3], "twice": [2, 4, 6], "colour": ["red", "blue", "green"]})
    for rows in (frame, frame.head(1)):
        assert list(roles_of(read_table(rows)).values()) == ["number", "number", "category"]


def test_copies_count_once():
    level, heat = random.integers(4, size=N), random.normal(20, 5, N)
    nearly = np.append(heat[:-1], 0)
    columns = {"step": level + 1, "school": np.array(list("abcd"))[level], "fee": np.array([5, 9, 20, 70])[level]}
    frame = pl.DataFrame(columns | {"c": heat, "again": heat, "f": heat * 1.8 + 32, "nearly": nearly})
    table = read_table(frame)
    assert [name for name, role in roles_of(table).items() if role == "ignored"] == ["step", "again", "f"]
    assert '"school"' in table.column("step").spec.note
    assert roles_of(read_table(frame, ReadOptions(use=("c", "again"))))["again"] == "number"


def test_pixels_with_few_values_stay_numbers():
    pixels = {f"px{at}": random.integers(2 if at % 5 else 256, size=N) for at in range(25)}
    assert set(roles_of(read_table(pl.DataFrame(pixels))).values()) == {"number"}


@pytest.mark.parametrize(
    ("rest", "value", "count", "is_stand_in"),
    [
        (range(1, 400), -1, 900, True),
        (range(-20, 35), -999, 1, True),
        (range(18, 90), 999, 3, True),
        ([1, 2, 3, 4, 5] * 9, 99, 4, True),
        (range(35), -1, 2, False),
        ([0, 1, 2] * 9, -1, 9, False),
        (range(18, 90), 99, 2, False),
        (range(5, 990, 7), 999, 2, False),
        ([99, 199, 299] * 9, 999, 9, False),
    ],
)
def test_stand_ins(rest, value, count, is_stand_in):
    column = column_of([*rest, *[value] * count], "amount")
    assert (column.spec.stand_in, column.values[-1]) == (value if is_stand_in else None, value)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["New York", "new  york ", "NEW YORK.", "New York", "Rome"], ["New York"] * 4 + ["Rome"]),
        (["é", "e\u0301", "e"], ["é", "é", "e"]),
        (["yes", "Y", "TRUE", "yes", "no"], ["yes"] * 4 + ["no"]),
        (["None", "unknown", "N/A", "", "?"], ["None", "unknown", None, None, None]),
        (["EU", "NA", "AS", "AF"], ["EU", "NA", "AS", "AF"]),
        ([1.0, 2.0, float("nan")], ["1", "2", None]),
    ],
)
def test_spellings_of_a_label(cells, expected):
    assert column_of(cells, roles={"x": "category"}).values.to_list() == expected


def test_options_name_columns_loosely_and_mistakes_clearly(monkeypatch):
    frame = pl.DataFrame({"Unit Price": [1.5, 2.5, 4], "kind": ["a", "b", "c"], "size": [3, 1, 7]})
    options = ReadOptions(use=("unit_price",), roles={"size": "category"})
    assert list(roles_of(read_table(frame, options)).values()) == ["number", "ignored", "category"]
    mistakes = [
        ({"ignore": "knd"}, 'Did you mean "kind"'),
        ({"roles": {"kind": "number"}}, "has no numbers"),
        ({"roles": {"kind": "date"}}, "has no dates"),
        ({"roles": {"kind": "colour"}}, "must be one of"),
        ({"use": "kind", "ignore": "kind"}, "both used and ignored"),
        ({"separator": ";;"}, "separator must be"),
    ]
    for mistake, cause in mistakes:
        with pytest.raises(InputError, match=cause):
            read_table(frame, ReadOptions(**mistake))
    monkeypatch.setattr(labels, "MAX_LEVELS", 2)
    with pytest.raises(LimitError, match="3 different labels"):
        read_table(frame, ReadOptions(roles={"kind": "category"}))


def test_penguins():
    table = read_table(files("untaught") / "data" / "penguins.csv")
    assert [spec.role for spec in table.specs] == ["category"] * 2 + ["number"] * 4 + ["category", "number"]
    assert (table.n_rows, table.column("sex").values.null_count(), table.notes) == (344, 11, ())


def test_public_tables(public_data):
    def read(name):
        return read_table(public_data / "tables" / name)

    telco = read("telco_churn.csv")
    assert [roles_of(telco)[name] for name in ("customerID", "SeniorCitizen")] == ["ignored", "category"]
    assert telco.column("TotalCharges").values.is_finite().null_count() == 11
    assert {spec.name: spec.stand_in for spec in read("bank_marketing.csv.gz").specs if spec.stand_in} == {"pdays": -1}
    assert list(roles_of(read("wholesale.csv")).values()) == ["category"] * 2 + ["number"] * 6
    assert list(roles_of(read("tissue_genes.csv.gz")).values()) == ["ignored", *["number"] * 500, "category"]
    assert list(roles_of(read("neighbours.csv")).values()) == ["ignored", "number", "category", "ignored", "category"]


def test_the_day_of_a_month_is_left_out_unless_asked_for():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"Month": rng.integers(5, 10, 90), "Day": rng.integers(1, 32, 90), "wind": rng.random(90)})
    assert read_table(frame).column("Day").spec.role == "ignored"
    assert read_table(frame.drop("Month")).column("Day").spec.role == "number"
    assert read_table(frame, ReadOptions(roles={"Day": "number"})).column("Day").spec.role == "number"
