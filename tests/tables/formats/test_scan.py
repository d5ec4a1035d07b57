import polars as pl
import pytest

from untaught.core.errors import InputError
from untaught.core.messages import Assumption
from untaught.stream.first_pass import first_pass_over
from untaught.tables.formats.files import zstd
from untaught.tables.options import NO_OPTIONS
from untaught.tables.read import read_table


def month(number):
    return pl.DataFrame({"shop": ["North", "South"], "sold": [10 * number, 10 * number + 1]})


def sold(table):
    return sorted(table.cells["sold"].cast(int))


def test_each_file_of_a_folder_is_read_or_named(tmp_path):
    month(1).write_csv(tmp_path / "jan.csv")
    month(2).write_excel(tmp_path / "feb.xlsx")
    (tmp_path / "mar.csv.zst").write_bytes(zstd.compress(month(3).write_csv().encode()))
    month(4).write_csv(tmp_path / "apr.txt", separator="\t")
    month(5).write_ndjson(tmp_path / "may.jsonl")
    month(6).write_csv(tmp_path / "_jun.csv")
    month(1).write_excel(tmp_path / "jan.xlsx")
    pl.DataFrame({"code": ["N"], "meaning": ["North"]}).write_excel(tmp_path / "codes.xlsx")
    (tmp_path / "_temporary").mkdir()
    month(7).write_csv(tmp_path / "_temporary" / "jul.csv")
    for name, text in {"README.txt": "Sales, by month", "_SUCCESS": "", "aug.csv": "", "~$feb.xlsx": "lock"}.items():
        (tmp_path / name).write_text(text)
    table = read_table(tmp_path)
    assert sold(table) == [10 * number + at for number in range(1, 7) for at in (0, 1)]
    (assumed,) = (note for note in table.notes if isinstance(note, Assumption))
    assert assumed.endswith(": README.txt, _temporary/jul.csv, aug.csv, codes.xlsx and jan.xlsx.")
    streamed = first_pass_over(tmp_path, NO_OPTIONS, seed=0).sample
    assert streamed.cells.equals(table.cells)
    assert streamed.notes == table.notes


def test_a_folder_of_workbooks(tmp_path):
    for number in (1, 2):
        month(number).write_excel(tmp_path / f"{number}.xlsx")
    assert sold(read_table(tmp_path)) == [10, 11, 20, 21]


def test_the_null_partition_is_blank(tmp_path):
    for at, name in enumerate(["EU", "__HIVE_DEFAULT_PARTITION__"]):
        month(at).write_parquet(tmp_path / f"region={name}" / "0.parquet", mkdir=True)
    assert read_table(tmp_path).cells["region"].to_list() == ["EU", "EU", None, None]


@pytest.mark.parametrize("named", [".", "sales", "sales/data/year=2024"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/1.commit", "Hudi")],
)
def test_a_table_with_a_log_of_deletions_is_refused(tmp_path, log, kind, named):
    month(1).write_parquet(tmp_path / "sales/data/year=2024/0.parquet", mkdir=True)
    (tmp_path / "sales" / log).parent.mkdir()
    (tmp_path / "sales" / log).write_text("{}")
    with pytest.raises(InputError, match=kind):
        read_table(tmp_path / named)
    assert read_table(tmp_path / "sales/data/year=2024/0.parquet").n_rows == 2
