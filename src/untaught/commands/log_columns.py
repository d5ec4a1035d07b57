"""What the commands on a log of events share: how its columns, and those of its people, were read."""

from collections.abc import Mapping, Sequence

from untaught.core.errors import OptionError
from untaught.core.messages import option
from untaught.findings.whole import ColumnReading, Findings
from untaught.tables.logs.events import Log
from untaught.tables.options import ReadOptions


def log_findings(command: str, log: Log, people: Findings | None = None, consulted: Sequence[str] = ()) -> Findings:
    """The findings that such a command starts from. `people` are those of a dataset of the people."""
    table = log.table
    used = set(log.spelled.values())
    ids = {log.spelled[name] for name in log.ids}
    columns = {
        spec.name: ColumnReading("category" if spec.name in ids else spec.role, spec.note, spec.name in used)
        for spec in table.specs
    }
    columns |= {
        name: ColumnReading("category", "Says how a line counts.", True) for name in consulted if name not in used
    }
    theirs: Mapping[str, ColumnReading] = people.columns if people else {}
    columns |= {f"{name} (people)" if name in columns else name: reading for name, reading in theirs.items()}
    return Findings(command, table.name, table.n_rows, columns, (*table.notes, *(people.notes if people else ())))


def refuse_column_options(reading: ReadOptions) -> None:
    """With no people, nothing is left for the options that pick columns to speak of."""
    for name in ("use", "ignore", "roles"):
        if getattr(reading, name):
            raise OptionError(
                "{given} picks columns of {people}, as a log's own are named one by one. Leave it out.",
                given=option(name),
            )
