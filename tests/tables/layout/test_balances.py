import pytest

from untaught.stream.first_pass import first_pass_over
from untaught.tables.options import NO_OPTIONS

PAYMENTS = [
    f"2023-03-{1 + at % 28:02},{('Shop', 'New Balance', 'Opening balance fee')[at % 3]},-{at}.50" for at in range(30)
]


def statement(opening, closing, n_months=1):
    month = [f"2023-03-01,{opening},15230.00", *PAYMENTS, f",{closing},10480.12"]
    return "\n".join(["date,description,amount", *month * n_months])


@pytest.mark.parametrize(
    "labels",
    [
        ("Opening balance", "Closing balance"),
        ("BALANCE BROUGHT FORWARD", "Balance c/f"),
        ("Beginning balance as of 03/01/2023", "Ending Balance on 31 Mar 2023"),
        ("Anfangssaldo", "Neuer Kontostand"),
    ],
)
def test_balances_are_no_transactions(read, labels):
    table = read(statement(*labels, n_months=2))
    assert [",".join(row) for row in table.cells.rows()] == PAYMENTS * 2
    assert table.notes == ("Left out 4 rows of opening or closing balances.",)


def test_nor_in_a_file_that_is_streamed(saved, streaming):
    with streaming(sample=600, piece=6000):
        read = first_pass_over(saved(statement("Opening balance", "Closing balance", 50)), NO_OPTIONS, seed=0)
    assert read.cells.n_rows == 1500
    assert read.sample.notes == ("Left out 100 rows of opening or closing balances.",)


def test_they_stay_where_they_are_the_subject(read):
    assert read("date,line,amount\n" + "2023-01-01,Opening balance,5\n2023-01-31,Closing balance,7\n" * 9).n_rows == 18
    assert read(statement("Opening balance", "Closing balance").replace("amount", "minutes")).n_rows == 32
