"""Small files that would take far more memory than they seem to, and damaged ones."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest

from tests.tables.saving import ods_of, xlsx_of
from untaught.core.errors import InputError, LimitError
from untaught.tables.formats.scan import bulk_of
from untaught.tables.options import NO_OPTIONS

CELL = '<table:table-cell table:number-columns-repeated="{}" office:value-type="float" office:value="1"/>'
ROW = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
SHEET = '<table:table table:name="a">{}</table:table>'


def edited(workbook, part, old, new):
    before, after = zipfile.ZipFile(io.BytesIO(workbook)), io.BytesIO()
    with zipfile.ZipFile(after, "w") as archive:
        for name in before.namelist():
            archive.writestr(name, before.read(name).replace(old, new) if name == part else before.read(name))
    return after.getvalue()


def test_a_sheet_is_as_large_as_its_cells_say(read):
    workbook = xlsx_of({"a": [["x", "y"], [1, 2]]})
    with pytest.raises(LimitError, match="row 1,048,576 and column 16,384"):
        read(edited(workbook, "xl/worksheets/sheet1.xml", b'r="B2"', b'r="XFD1048576"'))
    with pytest.raises(LimitError, match="row 1,000,000 and column 90"):
        read(ods_of(SHEET.format(ROW.format(10**6, CELL.format(90)))))


def test_blank_rows_and_columns_to_the_sheets_edge_do_not_count(read):
    blanks = '<table:table-cell table:number-columns-repeated="16000"/>'
    content = ods_of(SHEET.format(ROW.format(3, CELL.format(2) + blanks) + ROW.format(10**6, blanks)))
    assert read(content, header=0).cells.shape == (3, 2)


def test_json_with_a_key_of_its_own_in_each_row_is_refused(read):
    with pytest.raises(LimitError, match="100,001 columns"):
        read("".join(f'{{"k{at}": 1}}\n' for at in range(100_001)))


def test_a_stream_that_packs_as_no_table_does_is_refused_at_a_glance(saved):
    with pytest.raises(LimitError, match="unpacks to more than"):
        bulk_of(saved(gzip.compress(b"1,2\n" * 10**6) * 10_000), NO_OPTIONS)


def test_a_workbook_that_upsets_its_reader_is_called_damaged(read):
    binary = (Path(__file__).parent / "workbooks" / "sales.xlsb").read_bytes()
    for content in ods_of(""), edited(binary, "xl/_rels/workbook.bin.rels", b"rId", b"xId"):
        with pytest.raises(InputError, match="is damaged"):
            read(content)
