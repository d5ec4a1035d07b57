import pytest

from untaught.cli.flags import flag
from untaught.core.messages import Assumption, worded
from untaught.findings.whole import ColumnReading, Findings
from untaught.report.page import render_page
from untaught.report.terminal import render_text

NOTES = ("Left out 2 blank rows.", Assumption("Taken as {word}; pass {dates:mdy}.", word="<day {first}>"))
FOUND = Findings("explore", "t.csv", 9, {"id": ColumnReading("ignored", "Row numbers.", False)}, NOTES)


@pytest.mark.parametrize(("findings", "option"), [(FOUND, 'dates="mdy"'), (worded(FOUND, flag), "--dates mdy")])
def test_the_summary_opens_with_assumptions(findings, option):
    lines = render_text(findings).splitlines()
    assert lines[1] == f"Taken as <day {{first}}>; pass {option}."
    assert lines[2:] == ["Not used: id. The report says why.", NOTES[0]]


def test_the_page_has_them_once_in_its_header():
    header, _, rest = render_page(worded(FOUND, flag)).partition("</header>")
    assert "Taken as &lt;day {first}&gt;; pass --dates mdy." in header
    assert "Taken as" not in rest
    assert NOTES[0] in rest
