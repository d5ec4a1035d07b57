"""report.html: one file that opens offline."""

from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache
from markupsafe import Markup

from untaught.core import wording
from untaught.core.disk_cache import cache_root, read_cached, write_cached
from untaught.core.messages import Message, Worded
from untaught.findings.whole import Findings
from untaught.report.charts.borders import shown_borders
from untaught.report.charts.style import colour
from untaught.report.columns import column_lines
from untaught.report.comparison_lines import model_remarks
from untaught.report.customer_lines import by_worth
from untaught.report.map_dots import map_dots
from untaught.report.nesting import nests
from untaught.report.rule_table import rule_table
from untaught.report.sections import SECTIONS, charts, titled_findings
from untaught.report.topics import themes


def render_page(findings: Findings) -> str:
    """The whole page, as text."""
    return page_bytes(findings).decode()


def page_bytes(findings: Findings) -> bytes:
    """The whole page. Plotly is included only where there is a chart, and its 5 MB are never decoded."""
    values = page_values(findings)
    page = wording.encodable(environment().get_template("page.html").render(values)).encode()
    return page.replace(b"<!-- plotly -->", plotly_script() if values["drawn"]["charts"] else b"", 1)


def page_values(findings: Findings) -> dict[str, Any]:
    """What the templates are given. The script gets `drawn`. The playground shows a report by these too."""
    drawn = {"charts": charts(replace(findings, map=None))}  # the page paints the map itself
    sections = [section.template for section in SECTIONS if section.applies_to(findings)]
    return {"findings": findings, "borders": shown_borders(findings), "sections": sections, "drawn": drawn}


def plotly_script() -> bytes:
    """The chart library, as Plotly's package holds it. Finding the package is quicker than importing it."""
    package = Path(str(getattr(find_spec("plotly"), "origin", ""))).parent
    return (package / "package_data" / "plotly.min.js").read_bytes()


def with_options(sentence: str) -> Markup:
    """A sentence with its options set as code, so that no line breaks inside one."""
    pieces = sentence.pieces() if isinstance(sentence, Message | Worded) else [sentence]
    return Markup().join(Markup("<code>{}</code>").format(text) if at % 2 else text for at, text in enumerate(pieces))


FILTERS = (
    *(wording.clipped, wording.counted, wording.listed, wording.number, wording.percent, colour, with_options),
    *(by_worth, column_lines, map_dots, model_remarks, nests, rule_table, themes, titled_findings),
)


class _TemplateCache(BytecodeCache):
    """Compiling the templates takes a tenth of a small table's run. Jinja checks that the source is the same."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(read_cached(self._path(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        write_cached(self._path(bucket), bucket.bytecode_to_string())

    def _path(self, bucket: Bucket) -> Path:
        return cache_root() / "templates" / bucket.key


@cache
def environment() -> Environment:
    """The report's templates and filters. The playground draws with them too."""
    made = Environment(
        loader=PackageLoader("untaught.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        bytecode_cache=_TemplateCache(),
    )
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": lambda array: array.tolist()}
    made.filters |= {each.__name__: each for each in FILTERS}
    return made
