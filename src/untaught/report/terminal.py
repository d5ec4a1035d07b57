"""The summary that a command prints. Each section gives its lines, or none where it does not apply."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from textwrap import fill

from untaught.core.wording import printable
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Caution, Key, Row, Verbatim
from untaught.report.sections import SECTIONS

WIDTH = 100
TABLE_WIDTH = 120
MOST_LINES = 25  # a terminal's usual height
USUAL_HEIGHT = 12  # a table this tall gives way to the asides
FEWEST_ROWS = 2
CUT_SHORT = "    …"


def render_text(findings: Findings, closing: Sequence[str] = (), *, verbose: bool = False) -> str:
    """The short summary or every section, and then the lines of `closing`."""
    if verbose:
        return _joined([*(list(section.lines(findings)) for section in SECTIONS), closing])
    opening, *others = (list((section.brief or section.lines)(findings)) for section in SECTIONS)
    lines = [line for own in others for line in own]
    main = [line for line in lines if isinstance(line, Caution | Key | Row)]
    asides = [line for line in lines if isinstance(line, Aside)]

    def blocks(n_rows: int) -> list[Sequence[str]]:
        return [opening, _shortened(main, n_rows), asides, closing]

    rows = [line for line in main if isinstance(line, Row)]
    n_rows = min(len(rows), MOST_LINES)
    while n_rows > FEWEST_ROWS and _height(blocks(n_rows)) > MOST_LINES and _height([rows[:n_rows]]) >= USUAL_HEIGHT:
        n_rows -= 1
    while asides and _height(blocks(n_rows)) > MOST_LINES:
        asides.pop()
    cautions = [[line for line in (*opening, *main) if isinstance(line, Caution)]]
    while n_rows > FEWEST_ROWS and _height(blocks(n_rows)) - _height(cautions) > MOST_LINES:
        n_rows -= 1
    return _joined(blocks(n_rows))


def _shortened(lines: Sequence[str], n_rows: int) -> list[str]:
    """With at most `n_rows` of each table."""
    kept = []
    for kind, run in groupby(lines, type):
        own = list(run)
        kept += [*own[:n_rows], CUT_SHORT] if kind is Row and len(own) > n_rows else own
    return kept


def _height(blocks: Iterable[Sequence[str]]) -> int:
    return len(_joined(blocks).splitlines())


def _joined(blocks: Iterable[Sequence[str]]) -> str:
    """A blank line apart."""
    texts = ("\n".join(map(_wrapped, block)).strip("\n") for block in blocks)
    return printable("\n\n".join(filter(None, texts)))


def _wrapped(line: str) -> str:
    """An indented line hangs, and a table's last cell stays in its column."""
    if isinstance(line, Verbatim) or line.startswith("    untaught "):
        return line
    indent = len(line) - len(line.lstrip())
    cells = re.match(r".*\S {2,}", line[:WIDTH]) if isinstance(line, Row) else None
    width, hanging = (TABLE_WIDTH, cells.end() + 2) if cells else (WIDTH, indent and indent + 2)
    return fill(line, width, subsequent_indent=" " * hanging, break_on_hyphens=False, break_long_words=False)
