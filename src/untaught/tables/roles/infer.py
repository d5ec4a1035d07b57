"""From records to typed columns: each column is read in the ways that might fit, and given a role."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Vector
from untaught.core.errors import InputError
from untaught.core.wording import counted
from untaught.tables.grid import Records
from untaught.tables.hints import hint
from untaught.tables.options import ReadOptions
from untaught.tables.parse.dates import Stamps, may_be_dates, numbers_are_dates, read_dates, scan_dates, table_order
from untaught.tables.parse.labels import as_strings, read_labels, read_text
from untaught.tables.parse.numbers import FEW_STRAYS, DecimalClues, are_numbers, read_numbers, to_numerals
from untaught.tables.parse.numerals import LEADING_ZERO, STRAY, Numerals
from untaught.tables.parse.words import NO_VALUE, missing_remark, quoted, tidy
from untaught.tables.roles import rules as roles
from untaught.tables.roles.duplicates import find_copies
from untaught.tables.roles.panel import days_of_months, numbered_subjects
from untaught.tables.roles.rules import Judgement, Setting
from untaught.tables.roles.sentinels import find_stand_in
from untaught.tables.table import Column, ColumnSpec

USED = "used"  # asked for by name, in whatever role fits
SCREENED_ROWS = 1000
SAMPLED_CELLS = 30


def type_columns(records: Records, wishes: Mapping[str, str], options: ReadOptions) -> tuple[Column, ...]:
    """Every column with its role. `wishes` holds a role, or `USED`, for each column that the user spoke of."""
    columns = records.cells.get_columns()
    numerals = _number_columns(columns, wishes)
    stamps = _date_columns([cells for cells in columns if cells.name not in numerals], wishes)
    block = roles.find_block(numerals) if records.has_names or records.separator else set(numerals)
    reader = _Reader(
        records,
        options,
        DecimalClues.of(records, numerals.values(), options.decimal),
        table_order(stamps.values()),
    )
    typed = []
    for position, cells in enumerate(columns):
        name = cells.name
        wish = wishes.get(name, "")
        setting = Setting(hint(name), len(cells), position == 0, name in block)
        if wish == "ignored":
            typed.append(ignored(cells, "Left out, as you asked."))
        elif name in numerals:
            typed.append(reader.numbers(numerals.pop(name), setting, wish))
        elif name in stamps:
            typed.append(reader.dates(stamps.pop(name), setting, wish))
        else:
            typed.append(_words(cells, setting, wish))
    unused = find_copies(typed, wishes, block) | numbered_subjects(typed, {*wishes, *block})
    unused |= days_of_months(typed, wishes)
    return tuple(
        ignored(cells, unused[cells.name]) if cells.name in unused else column
        for cells, column in zip(columns, typed, strict=True)
    )


def ignored(cells: pl.Series, note: str) -> Column:
    """A column that is not used."""
    return Column(ColumnSpec(cells.name, "ignored", note), cells)


def number_series(name: str, values: Vector) -> pl.Series:
    """Numbers as a column's values."""
    return pl.Series(name, values, nan_to_null=bool(np.isnan(values).any()))


def _number_columns(columns: list[pl.Series], wishes: Mapping[str, str]) -> dict[str, Numerals]:
    asked = [cells for cells in columns if wishes.get(cells.name) == "number"]
    free = [cells for cells in columns if wishes.get(cells.name, USED) == USED]
    stored = [cells for cells in free if cells.dtype.is_numeric() or cells.dtype == pl.Duration]
    spelled = [cells for cells in free if cells.dtype in (pl.String, pl.Time)]
    if len(columns[0]) > 2 * SCREENED_ROWS:
        # A sample spares columns of words the full scan. It only ever rules out; no value depends on it.
        rows = pl.Series(np.random.default_rng(0).integers(len(columns[0]), size=SCREENED_ROWS))
        samples = to_numerals([cells.gather(rows) for cells in spelled])
        spelled = [cells for cells in spelled if samples[cells.name].count(STRAY) < 0.6 * SCREENED_ROWS]
    found = to_numerals(asked + stored + spelled)
    return {name: numerals for name, numerals in found.items() if wishes.get(name) == "number" or are_numbers(numerals)}


def _date_columns(columns: list[pl.Series], wishes: Mapping[str, str]) -> dict[str, Stamps]:
    found = {}
    for cells in columns:
        wish = wishes.get(cells.name, USED)
        if wish == "date" or (wish == USED and cells.dtype in (pl.Date, pl.Datetime)):
            found[cells.name] = scan_dates(cells)
        elif wish == USED and cells.dtype in (pl.String, pl.Categorical) and may_be_dates(_sample(cells)):
            stamps = scan_dates(cells)
            strays = stamps.cells.filter(stamps.is_stray)
            if len(strays) <= FEW_STRAYS * stamps.n_read or (len(strays) < stamps.n_read and strays.n_unique() <= 2):
                found[cells.name] = stamps
    return found


def _sample(cells: pl.Series) -> list[str]:
    """A few different cells that are not missing, from all along the column."""
    filled = cells.drop_nulls() if cells.null_count() else cells
    step = max(1, len(filled) // SAMPLED_CELLS)
    spread = filled.to_list()[::step] if len(filled) <= SCREENED_ROWS else filled.gather_every(step).to_list()
    sample = [tidied for cell in dict.fromkeys(spread) if (tidied := tidy(str(cell)[:2000])).lower() not in NO_VALUE]
    if not sample and step > 1:
        return _sample(filled.unique(maintain_order=True).head(SAMPLED_CELLS))
    return sample


def _are_long_codes(cells: pl.Series, ordered: Vector) -> bool:
    """Whether cells have more digits than a float can tell apart."""
    if not len(ordered) or ordered[0] < roles.EXACT_UP_TO or cells.dtype.is_float() or cells.dtype == pl.Duration:
        return False
    return bool(cells.cast(pl.String).str.contains(r"^\s*[0-9]*[1-9]\s*$").any())


def _note(reason: str, remarks: tuple[str, ...], values: pl.Series) -> str:
    missing = (missing_remark(values.null_count()),) if values.null_count() else ()
    return " ".join((reason, *remarks, *missing))


@dataclass(frozen=True)
class _Reader:
    """Reads columns of numbers and dates with what the whole table says of their spelling."""

    records: Records
    options: ReadOptions
    clues: DecimalClues
    date_order: str

    def numbers(self, numerals: Numerals, setting: Setting, wish: str) -> Column:
        cells = numerals.cells
        name = numerals.cells.name
        numbers = read_numbers(numerals, self.clues)
        ordered = np.sort(numbers.values)
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        if wish == "number" and numbers.n_unread and not len(ordered):
            raise InputError(f'Column "{name}" has no numbers, only cells like {quoted(_sample(cells)[0])}.')
        if wish != "number" and numbers.n_unread - numerals.count(STRAY) > FEW_STRAYS * len(ordered):
            return _words(cells, setting, wish, "Numbers with different words or units beside them.")

        if wish != "number" and setting.hint not in ("measure", "date") and _are_long_codes(cells, ordered):
            return _words(cells, setting, wish, "Codes, too long to be amounts.")

        role = "number"
        reason = "Numbers, as you asked." if wish == "number" else "Numbers."
        if wish != "number":
            is_constant = len(ordered) > 0 and ordered[0] == ordered[-1]
            is_plain = numerals.unit_codes is None and cells.dtype != pl.Duration
            if found := roles.judge_emptiness(len(ordered), is_constant, setting):
                role, reason = found
            elif is_plain and numbers_are_dates(ordered, setting.hint == "date") and setting.hint != "id":
                return self.dates(scan_dates(cells), setting, wish)
            elif is_plain:
                role, reason = roles.judge_numbers(numbers.values, ordered, bool(numerals.seen & LEADING_ZERO), setting)
        if role == "ignored" and not wish:
            return ignored(cells, reason)
        if role == "category" or (role == "ignored" and len(ordered) and setting.hint == "id"):
            return _words(cells, setting, wish, reason if role == "category" else "Codes.")
        if role == "ignored":
            reason = "Numbers, used as you asked."

        remarks = numbers.remarks
        stand_in = find_stand_in(ordered, 3 if setting.in_block else 1) if len(ordered) else None
        if stand_in is not None:
            remarks += (f'{stand_in:.10g} seems to stand for "none" or "unknown", so it is kept apart from the scale.',)
        unit = "s" if cells.dtype == pl.Duration else numbers.unit
        values = number_series(name, numbers.values)
        note = _note(reason, remarks, values)
        is_fraction = len(ordered) > 0 and bool(max(-ordered[0], ordered[-1]) <= 1)
        return Column(ColumnSpec(name, "number", note, stand_in, unit, numbers.decimal, is_fraction), values)

    def dates(self, stamps: Stamps, setting: Setting, wish: str) -> Column:
        cells = stamps.cells
        name = stamps.cells.name
        if wish == "date" and not stamps.n_read and stamps.is_stray.any():
            example = quoted(cells[int(stamps.is_stray.argmax())])
            raise InputError(f'Column "{name}" has no dates, only cells like {example}. Write them as 2021-03-04.')
        # A column that goes unused must not stop the reading with a question about its order.
        is_constant = stamps.n_read > 0 and cells.filter(~stamps.is_stray).drop_nulls().n_unique() == 1
        if not wish and (found := roles.judge_emptiness(stamps.n_read, is_constant, setting)):
            return (
                ignored(self.records.cells[name], found[1]) if found[0] == "ignored" else _words(cells, setting, wish)
            )
        dates = read_dates(stamps, self.options.dates, self.date_order)
        note = _note("Dates, as you asked." if wish == "date" else "Dates.", dates.remarks, dates.values)
        return Column(ColumnSpec(name, "date", note, date_order=dates.order), dates.values)


def _words(cells: pl.Series, setting: Setting, wish: str, reason: str = "") -> Column:
    """A column of labels or of text. `reason` says why numbers are read as labels."""
    name = cells.name
    strings = as_strings(cells)
    n_distinct = strings.n_unique()
    may_be_text = wish != "category" and not reason and n_distinct > 1 and cells.dtype == pl.String
    if wish == "text" or (may_be_text and roles.is_prose(_sample(cells), n_distinct, cells.count(), setting.hint)):
        text = read_text(cells)
        found = None if wish else roles.judge_emptiness(text.count(), False, setting)
        note = _note("Text, as you asked." if wish == "text" else "Free text.", (), text)
        return ignored(cells, found[1]) if found else Column(ColumnSpec(name, "text", note), text)
    if not wish and n_distinct > roles.MOST_LEVELS:
        is_id = n_distinct == len(cells)
        return ignored(cells, roles.ID_NOTE if is_id else roles.too_many_labels(n_distinct)[1])

    labels = read_labels(strings)
    counts = labels.counts
    judgement: Judgement = ("category", "A category, as you asked." if wish == "category" else reason)
    if not wish:
        empty = roles.judge_emptiness(counts.total(), len(counts) == 1, setting)
        judgement = empty or roles.judge_labels(counts, setting) or judgement
    role, why = judgement
    if role == "ignored":
        return ignored(cells, f"{reason} {why}" if reason.startswith("Numbers") else why)
    note = _note(why or f"A category with {counted(len(counts), 'label')}.", labels.remarks, labels.values)
    return Column(ColumnSpec(name, "category", note, levels=tuple(sorted(counts))), labels.values)
