import pytest

from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, and gives the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    """Reads text or bytes as a file."""
    return lambda content, **options: read_table(saved(content), ReadOptions(**options))
