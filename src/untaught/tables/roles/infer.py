"""From records to typed columns: each column is read in the ways that might fit, and given a role."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Vector
from untaught.core.errors import InputError
from untaught.core.messages import Example, Message, joined
from untaught.core.wording import counted
from untaught.tables.grid import Records
from untaught.tables.hints import Hint, hint, words_of
from untaught.tables.options import ReadOptions
from untaught.tables.parse import stamps as date_traits
from untaught.tables.parse.columns import ColumnParser, Parsed
from untaught.tables.parse.dates import lacks_years
from untaught.tables.parse.labels import Spellings, Texts, as_strings
from untaught.tables.parse.numbers import FEW_STRAYS, are_numbers
from untaught.tables.parse.numerals import LEADING_ZERO, MULTIPLE, STRAY, Numerals, to_numerals
from untaught.tables.parse.stamps import Stamps, are_recent_moments, may_be_dates, numbers_are_dates, scan_dates
from untaught.tables.parse.twins import Twin, find_twins
from untaught.tables.parse.words import NO_VALUE, quoted, tidy
from untaught.tables.roles import rules as roles
from untaught.tables.roles.duplicates import find_copies
from untaught.tables.roles.listed import listed_column
from untaught.tables.roles.panel import days_of_months, numbered_subjects
from untaught.tables.roles.results import result_columns
from untaught.tables.roles.rules import Judgement, Setting
from untaught.tables.roles.scaled import MOST_STEPS, period_of, scale_note, scaled_labels
from untaught.tables.roles.sentinels import find_no_answer_codes, find_stand_in, may_be_code
from untaught.tables.table import Column, ColumnSpec
from untaught.tables.wishes import USED, Wish

NO_WISH = Wish()
SCREENED_ROWS = 1000
LEAST_DATE = 1900_01_01
MANY_COUNTS = 1000  # columns of numbers
CODED_BY_CHANCE = 0.05  # of those; simulated gene counts gave 0.01
SAMPLED_CELLS = 30
MIXED_UNITS = "Numbers with different words or units beside them."
CODES_NOTE = 'Its codes for "no answer" were taken as missing.'
RESULT_NOTE = Message("A result of an earlier run, which would only be found again. To use it, name it in {use}.")


def type_columns(records: Records, wishes: Mapping[str, Wish], options: ReadOptions) -> tuple[Column, ...]:
    """Every column with its role. `wishes` are for the columns that the user spoke of."""
    ours = result_columns(records.cells.columns) - wishes.keys()
    wishes = {**wishes, **dict.fromkeys(ours, Wish("ignored"))}
    columns = records.cells.get_columns()
    numerals = _number_columns(columns, wishes)
    stamps = _date_columns([cells for cells in columns if cells.name not in numerals], wishes)
    block = roles.find_block(numerals) if records.has_names or records.separator else set(numerals)
    hints = {name: hint(name) for name in records.cells.columns}
    twins = _twins(records, {name: own for name, own in numerals.items() if name in block}, hints, wishes)
    witnesses = [own for name, own in numerals.items() if name not in twins]
    parser = ColumnParser(records, options, [*witnesses, *stamps.values()])
    fillers = roles.find_gap_fillers({name: own.values for name, own in numerals.items() if name not in block})
    by_name: dict[str, Column] = {}
    for position, (name, cells) in enumerate(zip(hints, columns, strict=True)):
        if twin := twins.get(name):
            by_name[name] = Column(by_name[twin.first].spec.but(name=name), twin.values)
            continue
        wish = wishes.get(name, NO_WISH)
        setting = Setting(hints[name], len(cells), position == 0, name in block, name in fillers)
        if wish.role == "ignored":
            by_name[name] = ignored(cells, RESULT_NOTE if name in ours else "Left out, as you asked.")
        elif name in numerals:
            by_name[name] = _numbers(parser, numerals[name], setting, wish)
        elif name in stamps:
            by_name[name] = _dates(parser, stamps[name], setting, wish)
        else:
            by_name[name] = _lists_or_words(parser, cells, setting, wish)
    typed = _with_shared_codes(parser, list(by_name.values()), numerals, wishes)
    unused = find_copies(typed, wishes, block) | numbered_subjects(typed, {*wishes, *block})
    unused |= days_of_months(typed, wishes)
    return tuple(
        ignored(cells, unused[cells.name]) if cells.name in unused else column
        for cells, column in zip(columns, typed, strict=True)
    )


def ignored(cells: pl.Series, note: str) -> Column:
    """A column that is not used."""
    return Column(ColumnSpec(cells.name, "ignored", note), cells)


def _twins(
    records: Records, block: Mapping[str, Numerals], hints: Mapping[str, Hint], wishes: Mapping[str, Wish]
) -> dict[str, Twin]:
    """The columns of a block that need no judging, as an earlier one is like them in all that a judge would ask."""
    first = records.cells.to_series().name
    usual = [own for name, own in block.items() if not hints[name] and name not in wishes and name != first]
    return find_twins(records, usual, are_ordinary=_are_ordinary)


def _are_ordinary(lowest: Vector, highest: Vector) -> Array:
    """Which ranges are neither one value, nor dates or long codes, nor end in what may stand for "unknown"."""
    return (lowest < highest) & (lowest < LEAST_DATE) & ~may_be_code(lowest) & ~may_be_code(highest)


def _number_columns(columns: list[pl.Series], wishes: Mapping[str, Wish]) -> dict[str, Numerals]:
    forced = {name for name, wish in wishes.items() if wish.role == "number"}
    asked = [cells for cells in columns if cells.name in forced]
    free = [cells for cells in columns if wishes.get(cells.name, NO_WISH).allows_numbers]
    stored = [cells for cells in free if cells.dtype.is_numeric() or cells.dtype == pl.Duration]
    spelled = [cells for cells in free if cells.dtype in (pl.String, pl.Time)]
    if len(columns[0]) > 2 * SCREENED_ROWS:
        # A sample spares columns of words the full scan. It only ever rules out; no value depends on it.
        rows = pl.Series(np.random.default_rng(0).integers(len(columns[0]), size=SCREENED_ROWS))
        samples = to_numerals([cells.gather(rows) for cells in spelled])
        spelled = [cells for cells in spelled if samples[cells.name].count(STRAY) < 0.6 * SCREENED_ROWS]
    found = to_numerals(asked + stored + spelled)
    return {name: numerals for name, numerals in found.items() if name in forced or are_numbers(numerals)}


def _date_columns(columns: list[pl.Series], wishes: Mapping[str, Wish]) -> dict[str, Stamps]:
    found = {}
    for cells in columns:
        wish = wishes.get(cells.name, NO_WISH).role or USED
        if wish == "date" or (wish == USED and cells.dtype in (pl.Date, pl.Datetime)):
            found[cells.name] = scan_dates(cells)
        elif wish == USED and cells.dtype in (pl.String, pl.Categorical) and may_be_dates(_sample(cells)):
            stamps = scan_dates(cells)
            strays = stamps.cells.filter(stamps.by_row(stamps.traits[date_traits.STRAY]))
            n_read = stamps.evidence.counts[date_traits.READ]
            are_few = len(strays) <= FEW_STRAYS * n_read or (len(strays) < n_read and strays.n_unique() <= 2)
            if are_few and not lacks_years(stamps.evidence):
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


def _are_dotted_codes(cells: pl.Series, ordered: Vector) -> bool:
    """Whether cells are like the diagnoses 008.45 and 401.9. Padded amounts have one width, and many values."""
    if cells.dtype != pl.String or not len(ordered) or not 0 <= ordered[0] < 100:
        return False
    some = cells.gather_every(len(cells) // (2 * SCREENED_ROWS) + 1)
    if not some.str.contains(r"^0[0-9]+\.[0-9]+$").any():
        return False
    n_widths = some.str.extract(r"\.([0-9]+)$").drop_nulls().str.len_bytes().n_unique()
    is_named_so = hint(cells.name) in ("postcode", "code", "id") or cells.name.lower().startswith(("icd", "diag", "dx"))
    are_few = some.n_unique() <= min(roles.MOST_CODE_LEVELS, len(some) / 5)
    return is_named_so or (some.str.contains(r"^0[0-9]{2}\.").any() and (n_widths > 1 or are_few))


def _noted(parsed: Parsed, reason: str) -> Column:
    return Column(replace(parsed.spec, note=parsed.note(reason)), parsed.values)


def _numbers(parser: ColumnParser, numerals: Numerals, setting: Setting, wish: Wish) -> Column:
    cells = numerals.cells
    parsed = parser.parse(numerals)
    values = parsed.values.to_numpy()
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    role = "number"
    reason = "Numbers, as you asked." if wish.role == "number" else "Numbers."
    if wish.role in ("number", "cyclic"):
        if parsed.n_unread and not parsed.n_read:
            raise InputError(f'Column "{cells.name}" has no numbers, only cells like {quoted(parsed.first_unread)}.')
    elif parsed.n_unread and (scale := _numbered_scale(parser, cells, setting, wish)):
        return scale
    elif parsed.n_unread - parser.evidence(numerals).counts[STRAY] > FEW_STRAYS * parsed.n_read:
        return _words(parser, cells, setting, wish, MIXED_UNITS)
    elif setting.hint not in ("measure", "date") and _are_long_codes(cells, ordered):
        return _words(parser, cells, setting, wish, "Codes, too long to be amounts.")
    elif setting.hint != "measure" and not setting.in_block and _are_dotted_codes(cells, ordered):
        return _words(parser, cells, setting, wish, "Codes, since they have leading zeros.")
    elif found := roles.judge_emptiness(len(ordered), len(ordered) > 0 and ordered[0] == ordered[-1], setting):
        role, reason = found
    elif numerals.unit_codes is None and MULTIPLE not in numerals.evidence and cells.dtype != pl.Duration:
        is_time = words_of(cells.name)[-1:] in (["time"], ["ts"]) and are_recent_moments(ordered)
        if numbers_are_dates(ordered, setting.hint == "date" or is_time) and setting.hint != "id":
            return _dates(parser, scan_dates(cells), setting, wish)
        role, reason = roles.judge_numbers(values, ordered, bool(numerals.seen & LEADING_ZERO), setting)
    if role == "ignored" and not wish.role:
        return ignored(cells, reason)
    if role == "category" or (role == "ignored" and len(ordered) and setting.hint == "id"):
        return _words(parser, cells, setting, wish, reason if role == "category" else "Codes.")
    if role == "ignored":
        reason = "Numbers, used as you asked."

    if wish.role != "number" and (codes := find_no_answer_codes(ordered)):
        parsed = _without_codes(parsed, codes)
        ordered = ordered[~np.isin(ordered, codes)]
    remark = ""
    stand_in = find_stand_in(ordered, 3 if setting.in_block else 1) if len(ordered) else None
    if stand_in is not None:
        value = Example("{value:.10g}", value=stand_in, instead="A number at one end")
        remark = value + ' seems to stand for "none" or "unknown", so it is kept apart from the scale.'
    unit = "s" if cells.dtype == pl.Duration else parsed.spec.unit
    spec = replace(parsed.spec, note=parsed.note(reason, remark), stand_in=stand_in, unit=unit)
    may_go_round = wish.role == "cyclic" or (wish.role != "number" and not setting.in_block)
    if may_go_round and (
        period := period_of(spec, ordered if stand_in is None else ordered[ordered != stand_in], wish)
    ):
        if stand_in is not None:  # a circle has no end to keep it apart at
            parsed = _without_codes(parsed, (*spec.no_answer_codes, stand_in))
        spec = replace(parsed.spec, role="cyclic", period=period)
        spec = replace(spec, note=parsed.note(scale_note(spec)))
    return Column(spec, parsed.values)


def _without_codes(parsed: Parsed, codes: tuple[float, ...]) -> Parsed:
    return replace(
        parsed,
        spec=replace(parsed.spec, no_answer_codes=codes),
        values=parsed.values.replace(codes, None),
        remarks=(*parsed.remarks, CODES_NOTE),
    )


def _with_shared_codes(
    parser: ColumnParser, columns: list[Column], numerals: Mapping[str, Numerals], wishes: Mapping[str, Wish]
) -> list[Column]:
    """Where some questions of a survey have several codes for "no answer", one of those is enough in the others.

    Among thousands of small counts, a few end in 8 and 9 by chance. A survey of that size has codes all over.
    """
    coded = {each.spec.name: each.spec for each in columns if each.spec.role == "number" and each.spec.no_answer_codes}
    if len(numerals) >= MANY_COUNTS and len(coded) < CODED_BY_CHANCE * len(numerals):
        plain = {name: _noted(parser.parse(numerals[name]), "Numbers.") for name in coded}
        return [plain.get(column.spec.name, column) for column in columns]
    known = {code for spec in coded.values() for code in spec.no_answer_codes}

    def recoded(column: Column) -> Column:
        spec = column.spec
        if spec.role != "number" or spec.no_answer_codes or wishes.get(spec.name, NO_WISH).role == "number":
            return column
        if not (codes := find_no_answer_codes(np.sort(column.numbers)[: column.values.count()], known)):
            return column
        return _noted(_without_codes(parser.parse(numerals[spec.name]), codes), "Numbers.")

    return list(map(recoded, columns)) if known else columns


def _numbered_scale(parser: ColumnParser, cells: pl.Series, setting: Setting, wish: Wish) -> Column | None:
    """Numbers among which a few are labels, as in 1 - Poor, 2, 3, or 0, 1, 2-5."""
    column = _words(parser, cells, setting, wish) if cells.n_unique() <= MOST_STEPS else None
    return column if column and column.spec.role == "ordered" else None


def _lists_or_words(parser: ColumnParser, cells: pl.Series, setting: Setting, wish: Wish) -> Column:
    if wish.role in ("", USED, "set", "vector") and (column := listed_column(parser, cells, setting, wish)):
        return column
    return _words(parser, cells, setting, wish)


def _dates(parser: ColumnParser, stamps: Stamps, setting: Setting, wish: Wish) -> Column:
    cells = stamps.cells
    seen = stamps.evidence
    n_read = seen.counts[date_traits.READ]
    if wish.role == "date" and not n_read and date_traits.STRAY in seen:
        example = quoted(seen.example(date_traits.STRAY))
        raise InputError(f'Column "{cells.name}" has no dates, only cells like {example}. Write them as 2021-03-04.')
    # A column that goes unused must not stop the reading with a question about its order.
    is_constant = cells.filter(stamps.by_row(stamps.traits[date_traits.READ])).n_unique() == 1
    if not wish.role and (found := roles.judge_emptiness(n_read, is_constant, setting)):
        role, why = found
        if role == "ignored":
            return ignored(parser.records.cells[cells.name], why)
        return _words(parser, cells, setting, wish)
    return _noted(parser.parse(stamps), "Dates, as you asked." if wish.role == "date" else "Dates.")


def _words(parser: ColumnParser, cells: pl.Series, setting: Setting, wish: Wish, reason: str = "") -> Column:
    """A column of labels or of text. `reason` says why numbers are read as labels."""
    strings = as_strings(cells)
    n_distinct = strings.n_unique()
    may_be_text = wish.role in ("", USED) and not reason and n_distinct > 1 and cells.dtype == pl.String
    if wish.role == "text" or (may_be_text and roles.is_prose(_sample(cells), n_distinct, cells.count(), setting.hint)):
        parsed = parser.parse(Texts.of(cells))
        if not wish.role and (found := roles.judge_emptiness(parsed.values.count(), False, setting)):
            return ignored(cells, found[1])
        return _noted(parsed, "Text, as you asked." if wish.role == "text" else "Free text.")
    if not wish.role and n_distinct > roles.MOST_LEVELS:
        is_id = n_distinct == len(cells)
        return ignored(cells, roles.ID_NOTE if is_id else roles.too_many_labels(n_distinct)[1])

    spellings = Spellings.of(strings)
    parsed = parser.parse(spellings)
    judgement: Judgement = ("category", "A category, as you asked." if wish.role == "category" else reason)
    counts = (spellings if parsed.values.equals(strings) else Spellings.of(parsed.values)).counts
    if not wish.role:
        empty = roles.judge_emptiness(counts.total(), len(counts) == 1, setting)
        judgement = empty or roles.judge_labels(counts, setting) or judgement
    role, why = judgement
    if role == "ignored":
        return ignored(cells, joined((reason, why)) if reason == MIXED_UNITS else why)
    if wish.role != "category" and (scale := scaled_labels(parsed.spec, counts, cells.dtype, wish)):
        return _noted(parser.parse(spellings, scale), scale_note(scale))
    return _noted(parsed, why or f"A category with {counted(len(parsed.spec.levels), 'label')}.")
