import io
import struct
import zipfile
from datetime import datetime

import pytest
import xlsxwriter

from untaught import InputError
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.tables.read import read_table, reread

# From B2, on the last sheet: column D and row 4 are hidden, and each customer is merged over two rows.
ROWS = [["customer", "paid", "salary"], ["Ann", 5, 71001], [None, 7, 71002], ["Bo", 2, 71003], [None, 9, 71004]]
CELLS = [(row, column, cell) for row, cells in enumerate(ROWS, 1) for column, cell in enumerate(cells, 1) if cell]
MERGED = [(2, 3, 1, 1), (4, 5, 1, 1)]


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def written(fill):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        fill(book)
    return content.getvalue()


def xlsx():
    def fill(book):
        book.add_worksheet().set_column(2, 2, options={"hidden": True})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Sheet2!C3:C6"})
        book.add_chartsheet().set_chart(chart)
        sheet = book.add_worksheet()
        for top, bottom, left, right in MERGED:
            sheet.merge_range(top, left, bottom, right, "")
        for cell in CELLS:
            sheet.write(*cell)
        sheet.set_column(3, 9, options={"hidden": True})
        sheet.set_row(3, options={"hidden": True})

    return written(fill)


def xls():
    book = pytest.importorskip("xlwt").Workbook()
    book.add_sheet("first").col(2).hidden = True
    sheet = book.add_sheet("second", cell_overwrite_ok=True)
    for span in MERGED:
        sheet.merge(*span)
    for cell in CELLS:
        sheet.write(*cell)
    sheet.col(3).hidden = True
    sheet.row(3).hidden = True
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods():
    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        span = ' table:number-rows-spanned="2"' * (value in ("Ann", "Bo"))
        return f"<table:table-cell office:value-type={kind}{span}><text:p>{value}</text:p></table:table-cell>"

    hidden = ' table:visibility="collapse"'
    rows = "".join(
        f"<table:table-row{hidden * (at == 3)}><table:table-cell/>{''.join(map(cell, row))}</table:table-row>"
        for at, row in enumerate([[], *ROWS])
    )
    columns = f'<table:table-column table:number-columns-repeated="3"/><table:table-column{hidden}/>'
    first = f"<table:table-column{hidden}/><table:table-row><table:table-cell/></table:table-row>"
    sheets = (
        f'<table:table table:name="a">{first}</table:table><table:table table:name="b">{columns}{rows}</table:table>'
    )
    content = f"<office:document-content><office:spreadsheet>{sheets}</office:spreadsheet></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def xlsb():
    """By [MS-XLSB], as no library writes it."""

    def record(number, body=b""):
        return bytes([number] if number < 128 else [number % 128 + 128, number // 128]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 1, 5, 1, 3))
    sheet += record(390) + record(60, struct.pack("<4IH", 3, 3, 2340, 0, 1)) + record(391) + record(145)
    for row in range(1, 6):
        sheet += record(0, struct.pack("<2IH3BI", row, 0, 300, 0, 0x10 * (row == 3), 0, 0))
        for _, column, cell in (each for each in CELLS if each[0] == row):
            place = struct.pack("<2I", column, 0)
            sheet += (
                record(6, place + wide(cell)) if isinstance(cell, str) else record(5, place + struct.pack("<d", cell))
            )
    sheet += record(146) + b"".join(record(176, struct.pack("<4I", *span)) for span in MERGED) + record(130)
    book = record(131) + record(143) + record(156, struct.pack("<2I", 0, 1) + wide("rId1") + wide("b")) + record(144)
    links = '<Relationships><Relationship Id="rId1" Target="worksheets/sheet7.bin"/></Relationships>'
    root = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    start = f'<Relationships><Relationship Id="a" Type="{root}" Target="xl/workbook.bin"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": start,
            "xl/workbook.bin": book + record(157, bytes(26)) + record(132),
            "xl/_rels/workbook.bin.rels": links,
            "xl/worksheets/sheet7.bin": sheet,
        }
    )


@pytest.mark.parametrize("workbook", [xlsx, xls, ods, xlsb])
def test_a_sheet_is_read_as_it_is_seen(read, workbook):
    table = read(workbook())
    assert table.cells.rows() == [("Ann", "5"), ("Ann", "7"), ("Bo", "2"), ("Bo", "9")]
    assert "Read 1 hidden row along with the others." in table.notes
    assert "Left out 1 hidden column (D); use takes one by its name." in table.notes
    assert read(workbook(), use=["Salary"]).column("salary").values.to_list() == [71001, 71002, 71003, 71004]


def test_a_hidden_column_that_a_model_uses_is_read(read, saved):
    specs = read(xlsx(), roles={"salary": "number"}).specs
    assert reread(saved(xlsx()), specs).column("salary").values[0] == 71001


def test_a_hidden_column_can_be_held_out_or_shown(saved):
    assert "Salary" in open_dataset(Request(saved(xlsx())), {"Salary": "The outcome."}).held_out
    assert open_dataset(Request(saved(xlsx()), show=("Salary",))).cells([0], []) == {"salary": ["71001"]}


def test_titles_headings_and_footnotes_are_not_filled(read):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Sales in the year")
        sheet.merge_range("A2:A3", "shop")
        sheet.merge_range("B2:C2", "sold")
        sheet.write_row("B3", ["spring", "autumn"])
        for at in range(6):
            sheet.write_row(3 + at, 0, [f"s{at}", at + 0.5, 7 * at])
        sheet.merge_range("B10:C10", 3)
        sheet.write("A10", "s6")
        sheet.merge_range("A12:C13", "Source: the tills")

    cells = read(written(fill)).cells
    assert cells.columns == ["shop", "spring", "autumn"]
    assert (cells.height, cells.row(-1)) == (7, ("s6", "3", "3"))


@pytest.mark.parametrize("hours", [[30, 41.5, 2000.25], [3, 30, 900], [-3, 26, 50]])
def test_hours_past_a_day_are_durations_and_early_dates_are_dates(saved, hours):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["worked", "born"])
        sheet.write_column(1, 0, [each / 24 for each in hours], book.add_format({"num_format": "[h]:mm"}))
        sheet.write_column(1, 1, born, book.add_format({"num_format": "yyyy-mm-dd"}))

    born = [datetime(year, 5, 6) for year in (1901, 1907, 1912)]
    table = read_table(saved(written(fill)))
    assert table.column("worked").values.to_list() == hours
    assert table.column("born").values.to_list() == born


def test_an_old_workbook_whose_sectors_lead_in_a_circle_is_refused(read, monkeypatch):
    monkeypatch.setattr("fastexcel.read_excel", lambda _: pytest.fail("It would take all of the memory."))
    content = bytearray(xls())
    directory, table = (int.from_bytes(content[at : at + 4], "little") for at in (48, 76))  # by [MS-CFB] 2.2
    struct.pack_into("<I", content, 512 * (table + 1) + 4 * directory, directory)
    with pytest.raises(InputError, match="damaged"):
        read(bytes(content))
