"""What a workflow's function returns."""

from __future__ import annotations

import json
from dataclasses import dataclass, fields, replace
from functools import partial
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from untaught.commands.name import rename
from untaught.commands.options.declaration import slices
from untaught.commands.pandas_rows import as_pandas
from untaught.commands.similar import similar_rows
from untaught.core.errors import InputError, require_choice
from untaught.core.messages import option
from untaught.core.wording import encodable
from untaught.findings.conclusion import verdict_of
from untaught.report.page import page_bytes, render_page
from untaught.report.profile import profile_frame
from untaught.report.sections import charts
from untaught.report.summary import summarise
from untaught.report.terminal import render_text
from untaught.store.folder import FORMATS, Writers, earlier_results, write_folder
from untaught.store.model_file import save_model
from untaught.store.rows_file import write_rows
from untaught.store.workbook import write_workbook
from untaught.stream.many_rows import ManyRows

if TYPE_CHECKING:
    from collections.abc import Mapping

    import pandas as pd
    import polars as pl
    from plotly.graph_objects import Figure

    from untaught.commands.editor import Editor
    from untaught.core.arrays import Matrix
    from untaught.dataset.options import Answer
    from untaught.findings.verdict import Verdict
    from untaught.findings.whole import Findings
    from untaught.model.label_map import GivenNames
    from untaught.model.table_model import TableModel

    _Fields = Findings  # so that editors complete the fields that `__getattr__` passes on
else:
    _Fields = object


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(_Fields):
    """Findings that print as the command's summary, and show as its report in a notebook.

    Every field of `findings` (`groups`, `verdict`, `columns` and so on) can be read from the result itself.

    Attributes
    ----------
    findings : Findings
        All that was found. A part that does not apply to the command is None.
    tables : dict of str to polars.DataFrame
        The tables that `save` writes, by name. For the rows of a large file, use `rows`.
    model : TableModel or None
        What `apply` needs to place new rows, where the command fits a model.
    inputs : tuple of Path
        The files that were read, which `save` never replaces.
    """

    findings: Findings
    tables: Mapping[str, Any]
    model: TableModel | None
    inputs: tuple[Path, ...]
    _points: Matrix | None = None
    _editor: Editor | None = None
    _index: Any = None  # that of a pandas source, with a label for each of `rows`

    def __getattr__(self, name: str) -> Any:
        if name == "findings":  # not set yet, while being unpickled
            raise AttributeError(name)
        return getattr(self.findings, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(field.name for field in fields(self.findings))})

    @property
    def verdict(self) -> Verdict | None:
        """Whether what the command found is real."""
        return verdict_of(self.findings)

    @property
    def rows(self) -> pl.DataFrame:
        """What rows.csv holds: every input row, with the answers for it.

        Those of a large file are made afresh on each use, and refused if they would not fit in memory.
        """
        if "rows" not in self.tables:
            raise AttributeError("rows")
        rows = self.tables["rows"]
        return rows.collect() if isinstance(rows, ManyRows) else rows

    @property
    def profile(self) -> pl.DataFrame | None:  # ty: ignore[incompatible-property-override]
        """Every column by every segment, or by every group where those are not cut. None where there is only one.

        A row has a `column`, a `level` if its `measure` is a share, the `total`, and a figure for "segment 0" and so
        on. `higher_in` and `lower_in` list the segments that differ from the other rows beyond chance.
        """
        return profile_frame(self.findings.profile, self.findings.slices) if self.findings.profile else None

    def to_pandas(self) -> pd.DataFrame:
        """`rows`, or the command's other table, as a pandas frame. The rows of a pandas source keep their index.

        >>> from untaught import explore, simulate
        >>> import pandas as pd
        >>> frame = pd.DataFrame(simulate.make("rings").rows, index=range(1000, 1600))
        >>> int(explore(frame).to_pandas().loc[1599, "group"]) in (0, 1)
        True
        """
        if not self.tables:
            raise InputError(f"{self.command} gives no table. Its figures are in `summary` and `profile`.")
        return as_pandas(self.rows if "rows" in self.tables else next(iter(self.tables.values())), self._index)

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        return summarise(replace(self.findings, verdict=self.verdict))

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's charts by name, as Plotly figures."""
        from plotly.graph_objects import Figure

        return {name: Figure(chart) for name, chart in charts(self.findings).items()}

    @property
    def sql(self) -> str | None:
        """What segments.sql holds, if `sql` was asked for: the rules as a CASE expression."""
        return self.findings.slice_rules.sql if self.findings.slice_rules else None

    def named(self, names: GivenNames) -> Result:
        """The same result with these names in its report, its model and the `class` column of its rows.

        A key is a number, "group 1" or "segment 2". An empty name brings back the automatic one.

        >>> from untaught import explore, simulate
        >>> found = explore(simulate.make("rings").rows).named({0: "outer", 1: "inner"})
        >>> found.groups[1].name, (found.rows["class"] == "inner").sum()
        ('inner', 200)
        """
        if self.model is None:
            raise InputError("This result has no model, so no groups to name.")
        findings, rows, model = rename(self.findings, self.tables["rows"], self.model, names)
        editor = self._editor and self._editor.named(model.label_maps)
        return replace(self, findings=findings, tables={**self.tables, "rows": rows}, model=model, _editor=editor)

    def merge(self, *segments: int | str) -> Result:
        """A new result in which these segments are one, judged and described again. The others stay as they are.

        It takes the lowest of their numbers. Segments of different groups merge those too, and `edits` says so.

        Parameters
        ----------
        *segments : int or str
            Two or more. A number is a segment's, or a group's where there are no segments. Or write "group 1".

        Examples
        --------
        >>> from untaught import explore, simulate
        >>> print(explore(simulate.make("rings").rows).merge(0, 1).edits[0].sentence)
        Segments 0 and 1 are now segment 0. Groups 0 and 1 are now group 0. This merges across a real gap.
        """
        return self._after(self._editing.edited(merges=[slices("", segments)]).answer())

    def split(self, segment: int | str, k: int | None = None) -> Result:
        """A new result with one segment in pieces, judged and described again. The others stay as they are.

        The largest piece keeps the number, and the rest get numbers that were never used.

        Parameters
        ----------
        segment : int or str
            As for `merge`.
        k : int or None, default=None
            How many pieces. By default as many as it holds real groups, or else two.

        Examples
        --------
        >>> from untaught import find_groups, simulate
        >>> find_groups(simulate.make("rings").rows).split(0, k=3).edits[0].after
        (0, 2, 3)
        """
        return self._after(self._editing.edited(splits=[(segment, k)]).answer())

    def inside(self, segment: int | str) -> Result:
        """The command's result for the rows of one segment, as if they were the whole table.

        They are scaled, grouped, judged and numbered afresh. Its model is for such rows only: to have the pieces
        beside the other segments, use `split`.

        Parameters
        ----------
        segment : int or str
            As for `merge`.

        Examples
        --------
        >>> from untaught import explore, simulate
        >>> explore(simulate.make("rings").rows).inside("group 1").rows.height
        200
        """
        found = self._after(self._editing.inside(segment))
        return replace(found, _index=None if self._index is None else self._index[self._editing.mask(segment)])

    def compare(self, first: Any, second: Any = None) -> pl.DataFrame:
        """What tells two segments, or any two sets of rows, apart: a row for each figure, the most telling first.

        Parameters
        ----------
        first : int, str, or array-like of int or bool
            A segment, as for `merge`; or rows, by their numbers from 1 or by a true or false for each.
        second : int, str, array-like or None, default=None
            The same. By default, all other rows. Rows that are on both sides count for the smaller.

        Returns
        -------
        polars.DataFrame
            `column`, `level` and `measure` as in `profile`; each side's figure; the `effect`, which is the first less
            the second in standard deviations of both together; and the same as a `text`.

        Examples
        --------
        >>> from untaught import explore, simulate
        >>> found = explore(simulate.make("rings").rows)
        >>> found.compare(0, 1).columns
        ['column', 'level', 'measure', 'segment 0', 'segment 1', 'effect', 'text']
        >>> found.compare([1, 2, 3]).columns[3:5]
        ['these rows', 'the rest']
        """
        return self._editing.compare(first, second)

    @property
    def _editing(self) -> Editor:
        if self._editor is None:
            raise InputError("This result has no segments to work on. Those come from explore, find_groups and rfm.")
        return self._editor

    def _after(self, answer: Answer) -> Result:
        return replace(result_of(answer), inputs=self.inputs, _index=self._index)

    def similar(self, row: int, n: int = 10) -> pl.DataFrame:
        """The rows that are most like one, by the columns that were used: texts by meaning, pictures by looks.

        Parameters
        ----------
        row : int
            Counted from 1, as in the report.
        n : int, default=10
            How many to give.

        Returns
        -------
        polars.DataFrame
            Those of `rows`, the nearest first and without `row` itself, each after its `row` and `distance`.

        Examples
        --------
        >>> from untaught import explore, simulate
        >>> explore(simulate.make("rings").rows).similar(1, n=3)["group"].n_unique()
        1
        """
        if self._points is None:
            raise InputError("This result has no rows to compare. Those come from a table that is explored in memory.")
        return similar_rows(self.rows, self._points, row, n)

    def to_text(self, *, verbose: bool = False) -> str:
        """The summary that the command prints: at most 25 lines beside any warnings, unless it is `verbose`."""
        return render_text(self.findings, verbose=verbose)

    def to_json(self) -> str:
        """The text of summary.json."""
        return json.dumps(self.summary, indent=2, allow_nan=False) + "\n"

    def to_html(self) -> str:
        """The text of report.html."""
        return render_page(self.findings)

    def save(self, folder: str | PathLike[str], *, format: str = "csv") -> list[str]:
        """Write the report, the summary, the tables and the model into `folder`, and return their names.

        Files that an earlier result left there are replaced, or removed if they have not been changed since.

        Parameters
        ----------
        folder : str or PathLike
            It is made if need be.
        format : {"csv", "parquet", "xlsx"}, default="csv"
            How to write the tables. A workbook also holds the profile and the unusual rows.
        """
        writers = self.writers(format)
        write_folder(Path(folder), writers, self.inputs, earlier_results(Path(folder)))
        return list(writers)

    def writers(self, format: str = "csv") -> Writers:
        """By the name of each file that `save` writes, a function that writes it to a path."""
        require_choice(option("format"), format, FORMATS)
        return {
            "report.html": lambda path: path.write_bytes(page_bytes(self.findings)),
            "summary.json": lambda path: path.write_text(self.to_json(), encoding="utf-8"),
            **{
                f"{name}.{format}": partial(write_workbook, self.findings, name, table)
                if format == "xlsx"
                else partial(write_rows, table)
                for name, table in self.tables.items()
            },
            **({"segments.sql": lambda path: path.write_bytes(str(self.sql).encode())} if self.sql else {}),
            **({"model.untaught": partial(save_model, self.model)} if self.model else {}),
        }

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" style="width:100%;height:80vh;border:0" title="untaught report"'
        return f'<iframe {frame} srcdoc="{escape(self.to_html())}"></iframe>'


def result_of(answer: Answer, *sources: Any) -> Result:
    """The result for `answer`. Saving it will never replace those of `sources` that are files."""
    inputs = tuple(Path(source).absolute() for source in sources if isinstance(source, str | PathLike))
    findings = replace(answer.findings, source=encodable(answer.findings.source))
    return Result(
        findings=findings,
        tables=answer.tables,
        model=answer.model,
        inputs=inputs,
        _points=answer.points,
        _editor=answer.editor,
    )  # ty: ignore[missing-argument]
