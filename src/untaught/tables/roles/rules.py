"""An analyst's judgement of what a column is, from its values and the hint in its name.

Nothing here may put a cell into the note of an ignored column: notes are saved in models and reports.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.messages import Message
from untaught.tables.hints import Hint
from untaught.tables.table import Role

Judgement = tuple[Role, str]

ENOUGH_ROWS = 8  # below this, "every row differs" says nothing
MOST_LEVELS = 10_000
MOST_ID_LEVELS = 100
MOST_CODE_LEVELS = 60
LEAST_FILLED = 0.05
EXAMINED_ROWS = 5000
LEAST_FAMILY = 16
LEAST_WIDE = 100
FEWEST_QUERIES = 30  # fewer short phrases are more likely the names of the rows
EXACT_UP_TO = 2.0**53  # every float beyond is whole, which then says nothing

CONTACT = re.compile(r"\S+@\S+\.\w+|(?:https?://|www\.)\S+")
NUMBERED = re.compile(r"\D*\d+")
SPACELESS_SCRIPT = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff]")
LOWER_WORD = re.compile(r"\b[^\W\dA-Z_]{2,}\b")
ID_NOTE = "An ID: it names a row and says nothing about it."
IF_MEASURES = Message("If they measure something, pass {roles:COL=number}.")
RATINGS_NOTE = Message("A few whole numbers, read as counts or ratings; if they are codes, pass {roles:COL=category}.")


@dataclass(frozen=True)
class Setting:
    """What is known of a column apart from its values."""

    hint: Hint
    n_rows: int
    is_first: bool = False
    in_block: bool = False
    fills_gaps: bool = False


def find_block(names: Collection[str]) -> set[str]:
    """Those columns of numbers that are many of one kind, such as pixels or genes, and so are not judged one by one."""
    if len(names) >= LEAST_WIDE:
        return set(names)
    stems = {name: re.sub(r"\d+", "0", name) for name in names if not name.startswith("column_")}
    sizes = Counter(stems.values())
    return {name for name, stem in stems.items() if sizes[stem] >= LEAST_FAMILY}


def find_gap_fillers(columns: Mapping[str, Vector]) -> set[str]:
    """The mostly blank columns of numbers that are filled just where another is blank, as Credit is beside Debit."""
    tops = {name: np.isnan(values[:EXAMINED_ROWS]).mean() for name, values in columns.items()}
    gappy = [np.isnan(columns[name]) for name, share in tops.items() if 0 < share < 0.5]
    sparse = {name: ~np.isnan(columns[name]) for name, share in tops.items() if share > 0.5}
    return {
        name
        for name, is_filled in sparse.items()
        if is_filled.sum() >= ENOUGH_ROWS
        and any(np.count_nonzero(is_filled != is_blank) <= is_filled.sum() / 4 for is_blank in gappy)
    }


def judge_emptiness(n_filled: int, is_constant: bool, setting: Setting) -> Judgement | None:
    """The judgement on a column that holds next to nothing, whatever its type."""
    n_missing = setting.n_rows - n_filled
    if not n_filled:
        return "ignored", "Empty in every row."
    if n_filled < LEAST_FILLED * setting.n_rows and not (setting.in_block or setting.fills_gaps):
        return "ignored", f"Empty in all but {n_filled:,} of the rows."
    if is_constant and setting.n_rows > 1:
        if n_missing >= LEAST_FILLED * setting.n_rows and not setting.in_block:
            return "category", "One value or none, so read as yes or no."
        return "ignored", "The same in every row that has it." if n_missing else "The same in every row."
    return None


def judge_numbers(values: Vector, ordered: Vector, has_leading_zeros: bool, setting: Setting) -> Judgement:
    """Whether numbers measure something, or are codes or IDs. `ordered` are those that are not missing, sorted."""
    hint = setting.hint
    is_one_of_many = setting.in_block and not hint and not setting.is_first
    if is_one_of_many or max(-ordered[0], ordered[-1]) > EXACT_UP_TO or (ordered != np.floor(ordered)).any():
        return "number", "Numbers."
    n_distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    if note := _id_note(values, ordered, n_distinct, setting):
        return "ignored", note
    if hint == "serial" and len(values) >= ENOUGH_ROWS and np.mean(np.diff(values) == 1) > 0.8:
        return "ignored", "Row numbers that start again, as within each batch."
    if hint == "measure" or hint == "date":
        return "number", "Numbers."
    if has_leading_zeros:
        return "category", "Codes, since they have leading zeros."
    is_long = ordered[0] >= 1000 and ordered[-1] < 10 * ordered[0]
    rows_a_code = 3 if ordered[0] <= 1 else 10
    is_few = n_distinct <= min(MOST_CODE_LEVELS, max(3, len(ordered) / rows_a_code)) and ordered[0] >= -1
    if hint in ("id", "postcode") or (hint in ("serial", "party") and is_long) or (hint == "code" and is_few):
        return "category", "Whole numbers that the column's name marks as codes."
    if n_distinct == 2 and ordered[0] in (0, 1) and ordered[-1] == ordered[0] + 1 and not setting.in_block:
        return "category", "Two codes, read as labels."
    if n_distinct <= 10 and n_distinct <= len(ordered) / 5 and not setting.in_block:
        return "number", RATINGS_NOTE
    return "number", "Numbers."


def _id_note(values: Vector, ordered: Vector, n_distinct: int, setting: Setting) -> str:
    hint = setting.hint
    n_filled = len(ordered)
    if hint in ("measure", "date", "postcode") or n_distinct < 0.95 * n_filled or n_filled < 2:
        return ""
    span = float(ordered[-1]) - float(ordered[0]) + 1
    is_enough = n_filled >= ENOUGH_ROWS and n_distinct == n_filled
    if span == n_filled and ordered[0] in (0, 1) and (is_enough or hint in ("id", "serial")):
        return "Row numbers."
    if hint == "id":
        return ID_NOTE
    are_years = 1500 <= ordered[0] <= ordered[-1] <= 2050 and not hint
    if not is_enough or ordered[0] < 0 or are_years:
        return ""
    is_one_length = ordered[0] >= 1000 and len(f"{ordered[0]:.0f}") == len(f"{ordered[-1]:.0f}")
    is_rising = n_filled == len(values) and bool((values == ordered).all())
    is_unix_time = any(scale <= ordered[0] <= ordered[-1] < 2 * scale for scale in (1e9, 1e12))
    # Measurements as close together as these would have had ties; IDs are handed out so as to have none.
    middle = ordered[n_filled // 4 : n_filled - n_filled // 4]
    expected_ties = len(middle) ** 2 / (2 * (float(middle[-1]) - float(middle[0]) + 1))
    if (
        (span == n_filled and (n_filled >= 30 or setting.is_first))
        or expected_ties > 10
        or (hint in ("serial", "party") and (is_one_length or is_rising))
        or (setting.is_first and is_rising and n_filled >= 20 and (is_one_length or span < 2 * n_filled))
        or (is_one_length and ordered[0] >= 1e8 and n_filled >= 30 and not is_unix_time)
    ):
        return "An ID, it seems: whole numbers that never repeat. " + IF_MEASURES
    return ""


def is_prose(sample: list[str], n_distinct: int, n_filled: int, hint: Hint) -> bool:
    """Whether cells are free text, rather than labels, names or addresses."""
    if hint == "person" or not sample or (n_distinct < n_filled / 2 and n_distinct <= MOST_CODE_LEVELS):
        return False
    n_words = np.mean([len(cell.split()) + len(SPACELESS_SCRIPT.findall(cell)) / 2 for cell in sample])
    n_lower = np.mean([len(LOWER_WORD.findall(cell)) for cell in sample])
    # Names and addresses have capitals or digits, and labels repeat more.
    are_queries = n_words >= 2.5 and n_lower >= 0.75 * n_words and (hint == "text" or n_distinct >= n_filled / 2)
    if n_distinct < n_filled / 2 and n_words < (4 if hint == "text" and n_lower >= 2 else 7):
        return bool(are_queries)
    is_long = n_words >= 7 or (n_words >= 4 and n_lower >= 2.5) or (hint == "text" and n_words >= 2.5)
    return bool(is_long or (are_queries and n_distinct >= FEWEST_QUERIES))


def judge_labels(counts: Counter[str], setting: Setting) -> Judgement | None:
    """The judgement on labels that are too many, or too personal, to be a category."""
    hint = setting.hint
    n_levels = len(counts)
    n_filled = counts.total()
    n_alone = sum(count == 1 for count in counts.values())
    sample = sorted(counts)[:50]
    is_varied = n_levels > n_filled / 2 and n_filled > 1
    if (is_varied or n_levels > 20) and sum(bool(CONTACT.fullmatch(label[:200])) for label in sample) > len(sample) / 2:
        return "ignored", "Email or web addresses: they name a row and say nothing about it."
    if hint == "person" and (is_varied or n_levels > MOST_ID_LEVELS):
        return "ignored", "Names or addresses: they name a row and say nothing about it."
    if hint in ("id", "serial", "party") and (is_varied or n_levels > MOST_ID_LEVELS):
        return "ignored", ID_NOTE if n_alone == n_filled else f"An ID, with {n_levels:,} different values."
    if n_alone == n_filled and (n_filled >= ENOUGH_ROWS or (n_filled > 3 and all(map(NUMBERED.fullmatch, sample)))):
        return "ignored", "Different in every row, like an ID or a name."
    is_sparse = n_levels > MOST_ID_LEVELS and n_levels > n_filled / 3 and hint != "postcode"
    if is_sparse or (n_filled >= ENOUGH_ROWS and n_alone > 0.7 * n_filled):
        return too_many_labels(n_levels)
    return None


def too_many_labels(n_levels: int) -> Judgement:
    """The judgement on a column whose labels are too thinly spread for rows to share them."""
    return "ignored", f"Too many different labels ({n_levels:,}) to compare rows by, like IDs or names."
