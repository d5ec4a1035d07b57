"""What the columns of a table mean together, beyond their roles. Each guess is noted with the option that undoes it."""

from collections.abc import Iterator

from untaught.core.errors import OptionError
from untaught.core.messages import Assumption, Message
from untaught.core.wording import clipped, counted, listed
from untaught.dataset.options import Request
from untaught.features.coders import NumberCoder
from untaught.features.encoding import Encoding
from untaught.features.per_row import PerRow
from untaught.features.proportions import SHAPE_UNIT
from untaught.tables.hints import match_names
from untaught.tables.layout.genes import gene_positions
from untaught.tables.roles.counts import totals_drive
from untaught.tables.roles.periods import run_of_periods
from untaught.tables.roles.survey import design_columns, weight_columns
from untaught.tables.table import Table

FEWEST_COLUMNS = {"share": 2, "shape": 3}
MOSTLY = 0.8  # of the used columns: a few labels beside the counts do not make it another kind of table
QUIET = 0.5  # of a column's usual say: less is worth a note
WEIGHTS_NOTE = Message("The rows' weights, as {row_weight} says.")
SUBJECT_NOTE = "It says whose row each is."


def set_aside(table: Table, request: Request, *, for_groups: bool) -> tuple[dict[str, str], list[str]]:
    """The columns that say nothing about their row, each with the reason; and notes. One that the user named stays."""
    names = table.names
    named = match_names([*request.reading.use, *request.reading.roles, *request.weights], names).values()
    numbers = [spec.name for spec in table.specs if spec.role == "number"]
    reasons: dict[str, str] = {}
    notes: list[str] = []
    may_offer = for_groups and request.row_weight is None
    for name, is_sure in weight_columns(table):
        if name in named or len(_used(table, request)) == 1:
            continue
        if is_sure:
            reasons[name] = Message("A survey weight, it seems. To use it, pass {roles:{name}=number}.", name=name)
        if may_offer and not notes:
            template = (
                '"{name}" seems to be a survey weight, and is left out. To weigh rows by it, pass {row_weight:{name}}.'
                if is_sure
                else '"{name}" is read as a measurement. If it is a survey weight, pass {row_weight:{name}}.'
            )
            notes.append(Assumption(template, name=name))
    if reasons or request.row_weight is not None:
        template = "It says how the survey's sample was drawn. To use it, pass {roles:{name}={role}}."
        for name in (name for name in design_columns(table) if name not in named):
            reasons[name] = Message(template, name=name, role=table.column(name).spec.role)
    if positions := [name for name in gene_positions(names, numbers) if name not in named]:
        reasons |= dict.fromkeys(positions, "A gene's position or length, and no sample.")
        template = "Left out {columns}: facts about the genes, and no samples. To use one, pass {roles:COL=number}."
        notes.append(Assumption(template, columns=listed(positions)))
    return reasons, notes


def choose_per_row(table: Table, request: Request, *, for_groups: bool) -> tuple[PerRow | None, list[str]]:
    """What is asked for or, for counts that differ mostly by their totals, shares; and a note on it."""
    kind = request.per_row
    if kind == "none" or (kind == "auto" and not for_groups):
        return None, []
    used = _used(table, request)
    numbers = [name for name in used if table.column(name).spec.role == "number"]
    periods = run_of_periods(numbers)
    if kind == "share" or kind == "shape":
        columns = periods or numbers
        if len(columns) < FEWEST_COLUMNS[kind]:
            template = "{per_row:{kind}} needs at least {least} columns of numbers, and this table uses {n}."
            raise OptionError(template, kind=kind, least=FEWEST_COLUMNS[kind], n=len(columns))
        what = "their shares of" if kind == "share" else "their shape, whatever its level and size, over"
        return PerRow(kind, tuple(columns)), [f"Rows are compared by {what} {_span(columns)}."]
    if periods:
        template = "{span} seem to be periods, and rows are compared by level. For their shape, pass {per_row:shape}."
        return None, [Assumption(template, span=_span(periods).replace("the", "The", 1))]
    if len(numbers) >= MOSTLY * len(used) and totals_drive([table.column(name) for name in numbers]):
        template = (
            "The columns seem to be counts of one kind, and the rows' totals would drive the result, so each row is "
            "taken as shares of its total. To compare the counts, pass {per_row:none}."
        )
        return PerRow("share", tuple(numbers)), [Assumption(template)]
    return None, []


def proportion_notes(table: Table, encoding: Encoding) -> Iterator[str]:
    """A note where keeping its proportions has left a column with little say."""
    coders = [coder for coder in encoding.coders if isinstance(coder, NumberCoder) and coder.scaling.common_spread]
    coders = [coder for coder in coders if table.column(coder.source).spec.unit != SHAPE_UNIT]
    quietest = min(coders, key=lambda coder: coder.scaling.say, default=None)
    if quietest and quietest.weight == 1 and quietest.scaling.say < QUIET:
        yield Assumption(
            "{columns} seem to be coordinates or in one unit, so they keep their proportions. "
            'To give "{name}" the say of any other column, pass {weights:{name}={weight}}.',
            columns=listed([f'"{clipped(coder.source)}"' for coder in coders]),
            name=quietest.source,
            weight=f"{1 / quietest.scaling.say:.1f}",
        )


def _used(table: Table, request: Request) -> list[str]:
    return [spec.name for spec in table.specs if spec.role != "ignored" and request.weights.get(spec.name) != 0]


def _span(columns: list[str]) -> str:
    return f'the {counted(len(columns), "column")} from "{clipped(columns[0])}" to "{clipped(columns[-1])}"'
