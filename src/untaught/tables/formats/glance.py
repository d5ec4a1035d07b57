"""How large a file's table is, from a glance at its top."""

from dataclasses import dataclass
from typing import IO

from untaught.tables import limits
from untaught.tables.formats.chunks import Opened
from untaught.tables.formats.columnar import columnar_shape
from untaught.tables.formats.files import ARROW_STREAM, kind_of, open_unpacked, require_unpackable
from untaught.tables.formats.json_text import is_json
from untaught.tables.formats.plain_lines import count_byte

# packed, and unpacked
MEASURED_BYTES = 2**20
MOST_MEASURED_BYTES = 2**28


@dataclass(frozen=True)
class Bulk:
    """About how large a table is, unpacked."""

    n_bytes: float = 0
    n_rows: float = 0
    n_cells: float = 0

    def __add__(self, other: "Bulk") -> "Bulk":
        return Bulk(self.n_bytes + other.n_bytes, self.n_rows + other.n_rows, self.n_cells + other.n_cells)

    @property
    def n_pieces(self) -> int:
        """Into how many to cut it."""
        return max(round(max(self.n_bytes / limits.PIECE_BYTES, self.n_cells / limits.PIECE_CELLS)), 1)

    @property
    def n_sampled(self) -> int:
        """How many rows its sample has."""
        fitting = self.n_rows * min(limits.SAMPLE_CELLS / self.n_cells, limits.LARGE_BYTES / self.n_bytes)
        return min(max(round(fitting / 1000) * 1000, limits.LEAST_SAMPLE_ROWS), limits.SAMPLE_ROWS)

    @property
    def is_large(self) -> bool:
        """Whether to read it in pieces."""
        is_over = self.n_bytes > limits.LARGE_BYTES or self.n_cells > limits.LARGE_CELLS
        return (is_over or self.n_rows > limits.LARGE_ROWS) and self.n_rows > self.n_sampled


def glance(origin: Opened) -> tuple[Bulk | None, bytes, bool]:
    """A file's size, or None if it can only be read whole; its first bytes, and whether it is packed."""
    with open_unpacked(origin.path, origin.name) as (stream, file):
        content = stream.read(limits.TOP_BYTES)
        is_packed = stream is not file
        while count_byte(content, "\n") + count_byte(content, "\r") < 400 and len(content) < limits.MAX_LINE_LENGTH:
            if not (more := stream.read(len(content))):
                break
            content += more
        times = (_unpacked_size(stream, file, origin.size) if is_packed else origin.size) / max(len(content), 1)
    if times * len(content) > max(limits.MAX_PACKING * origin.size, limits.MAX_UNPACKED_BYTES):
        require_unpackable(times * len(content), origin.name)
    kind = kind_of(content)
    if kind == "columnar" and not is_packed and not content.startswith(ARROW_STREAM):
        n_rows, width = columnar_shape(origin.path, origin.name)
        return Bulk(origin.size, n_rows, n_rows * width), content, False
    if kind != "text" or is_json(content[:1000].decode(errors="ignore").replace("\0", "").lstrip("\ufeff")):
        return None, content, is_packed
    n_lines = max(count_byte(content, "\n"), count_byte(content, "\r"), 1)
    n_doubled = content.count(b"::") if b":" in content else 0
    n_marks = max(n_doubled, *(count_byte(content, mark) for mark in ",;\t|")) or count_byte(content, " ")
    return Bulk(times * max(len(content), 1), times * n_lines, times * (n_lines + n_marks)), content, is_packed


def _unpacked_size(stream: IO[bytes], file: IO[bytes], size: int) -> float:
    """From the start of the file. Unpacking reads ahead, so it takes more than the top to tell."""
    while file.tell() < MEASURED_BYTES or file.tell() == size:
        if not stream.read(MEASURED_BYTES):
            return stream.tell()
        if stream.tell() > MOST_MEASURED_BYTES:
            break
    return stream.tell() * size / file.tell()
