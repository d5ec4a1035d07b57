"""The short summary that a command prints. Each section gives its lines, or none where it does not apply."""

from textwrap import fill

from untaught.core.wording import printable
from untaught.findings.whole import Findings
from untaught.report.sections import SECTIONS

WIDTH = 100


def render_text(findings: Findings) -> str:
    """The sections, a blank line apart."""
    sections = ("\n".join(map(_wrapped, section.lines(findings))) for section in SECTIONS)
    return printable("\n\n".join(filter(None, sections)))


def _wrapped(line: str) -> str:
    if line.startswith("    untaught "):  # a command to copy
        return line
    indent = " " * (len(line) - len(line.lstrip()))
    return fill(line, WIDTH, subsequent_indent=indent and indent + "  ", break_on_hyphens=False, break_long_words=False)
