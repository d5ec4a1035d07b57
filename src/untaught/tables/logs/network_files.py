"""Networks that are not a link a row: neighbour lists, and the files of networkx and Pajek."""

import csv
import re
from collections.abc import Iterator
from os import PathLike, fsdecode
from pathlib import Path

import polars as pl

from untaught.core.errors import InputError
from untaught.core.messages import Assumption
from untaught.tables.formats.encoding import decode
from untaught.tables.formats.files import kind_of, open_unpacked, read_bytes
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions

Link = tuple[str, str, str | None]

TOP_BYTES = 2**16
OPENING = r"(?i)\A(?:\s*[#%].*\n)*\s*"
PAJEK = re.compile(OPENING + r"\*(network|vertices)\b")
WITH_DICTIONARY = re.compile(r"(.+?)[ \t,;](\S+)[ \t,;](\{(?:'.*)?\})\s*")
DICTIONARY_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")
NOT_READ = {
    "GraphML": r"(?s)\A\s*<.*<graphml",
    "GEXF": r"(?s)\A\s*<.*<gexf",
    "GML": OPENING + r"(creator .*\s*)?(version .*\s*)?graph\s*\[",
    "Graphviz DOT": OPENING + r"(strict\s+)?(di)?graph\b[^\n,]*\{",
    "networkx JSON": r'\A\s*\{\s*"(directed|multigraph|nodes)"\s*:',
    "networkx multiline adjacency list": OPENING + r"\S+ \d+\r?\n\S+ \{",
    "Matrix Market": r"(?i)\A%%MatrixMarket",
    "UCINET DL": r"(?i)\Adl\s+n\s*=",
}
NEIGHBOURS = Assumption(
    "Each line was read as a node and its neighbours. If each is one link, pass {source} and {target}."
)
MOSTLY = 0.8


def network_records(source: object, options: ReadOptions) -> Records | None:
    """The links of such a file; None for any other source."""
    if not isinstance(source, str | PathLike) or not (path := Path(fsdecode(source))).is_file():
        return None
    with open_unpacked(path, path.name) as (stream, _):
        start = stream.read(TOP_BYTES)
    if kind_of(start) != "text":
        return None
    top = start.decode(errors="replace").lstrip("\ufeff")
    for name, pattern in NOT_READ.items():
        if re.search(pattern, top):
            raise InputError(
                f'"{path.name}" is in a format ({name}) that is not read. Save its links as a table, one a row: '
                "networkx does that with to_pandas_edgelist, and Gephi exports an edge table."
            )
    lines = _lines(top)
    is_whole = len(start) < TOP_BYTES
    lines = lines if is_whole else lines[:-1]
    is_adjlist = ".adjlist" in path.suffixes
    if PAJEK.match(top):
        read, note = _pajek_links, "Read as a Pajek file."
    elif lines and all(map(WITH_DICTIONARY.fullmatch, lines)):
        read, note = _networkx_links, "Read as a networkx edge list."
    elif is_adjlist or (options.header is None and _are_neighbour_lists(_split(lines), is_whole)):
        read, note = _neighbour_links, NEIGHBOURS
    else:
        return None
    text, guesses = decode(read_bytes(path)[0], path.name, options.encoding)
    schema = dict.fromkeys(("source", "target", "weight"), pl.String)
    cells = pl.DataFrame(list(read(_lines(text))), schema, orient="row")
    if not cells.height:
        raise InputError(f'"{path.name}" lists no links.')
    weights = pl.col("weight").fill_null("1")
    return Records(cells.with_columns(weights) if cells["weight"].count() else cells.drop("weight"), (*guesses, note))


def _lines(text: str) -> list[str]:
    return [
        line.strip() for line in text.splitlines() if line.strip() and not re.match(r"[#%]+(\s|$|\S*\.py|/|-)", line)
    ]


def _networkx_links(lines: list[str]) -> Iterator[Link]:
    for line in lines:
        found = WITH_DICTIONARY.fullmatch(line)
        if not found or (" " in found[1] and line[found.end(1)] == " "):
            raise InputError(
                "A line of this networkx edge list is not two names and a dictionary. If names hold spaces, write it "
                'with delimiter=",".'
            )
        weight = DICTIONARY_WEIGHT.search(found[3])
        yield found[1], found[2], weight[1] if weight else None


def _pajek_links(lines: list[str]) -> Iterator[Link]:
    """Nodes go by their labels, unless two share one."""
    labels: dict[str, str] = {}
    links: list[Link] = []
    section = ""
    for first, *others in csv.reader((" ".join(line.split()) for line in lines), delimiter=" "):
        if first.startswith("*"):
            section = first.lower()
        elif section == "*vertices":
            labels[first] = others[0] if others else first
        elif section in ("*edges", "*arcs") and others:
            has_weight = len(others) > 1 and not others[1].isalpha()
            links.append((first, others[0], others[1] if has_weight else None))
        elif section in ("*edgeslist", "*arcslist"):
            links += [(first, other, None) for other in others]
        elif section == "*matrix":
            raise InputError("This Pajek file holds a matrix. Save it with a list of edges instead.")
    labels = labels if len(set(labels.values())) == len(labels) else {}
    return ((labels.get(one, one), labels.get(other, other), weight) for one, other, weight in links)


def _split(lines: list[str]) -> list[list[str]]:
    """The names on each line, which may open as in "Al: Bo, Cy"."""
    separator = next((mark for mark in "\t;,|" if any(mark in line for line in lines)), " ")
    if all(re.match(r"[^:,;\t]+:(\s|$)", line) for line in lines):
        lines = [line.replace(":", separator, 1) for line in lines]
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [names for row in rows if (names := [cell.strip() for cell in row if cell.strip()])]


def _are_neighbour_lists(rows: list[list[str]], is_whole: bool) -> bool:
    """Whether each line opens with another node, and what follows its first neighbour are nodes too."""
    heads = {row[0] for row in rows}
    lengths = {len(row) for row in rows[1:]}
    if len(heads) < len(rows) or max(lengths, default=0) < 3 or (len(lengths) < 3 and max(lengths) < 4):
        return False
    if not is_whole:
        return len(lengths) > 4
    later = {name for row in rows[1:] for name in row[2:]}
    are_nodes = len(later & heads) >= MOSTLY * len(later) and len(later) >= len(heads) / (
        2 if len(lengths) > 1 else 1.25
    )
    return are_nodes or (len(lengths) > 4 and len(later & {row[1] for row in rows if row[1:]}) > len(later) / 4)


def _neighbour_links(lines: list[str]) -> Iterator[Link]:
    rows = _split(lines)
    if len(rows) > 1 and rows[0][1:] and {name for row in rows[1:] for name in row}.isdisjoint(rows[0]):
        rows = rows[1:] if re.search("(?i)node|neighbo|friend|source", " ".join(rows[0])) else rows  # a header
    # A node with no neighbours keeps its row, as the link with a blank end is left out later.
    return ((node, other, None) for node, *others in rows for other in others or [""])
