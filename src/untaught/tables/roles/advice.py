"""Tables whose rows are not the things that people want grouped, and the command that asks the better question."""

import shlex

import polars as pl

from untaught.core.wording import clipped, listed
from untaught.findings.advice import Advice
from untaught.tables import log_names
from untaught.tables.hints import hint, match_names, names_birth, names_party, words_of
from untaught.tables.log_names import keys_named, mentioning, mentions
from untaught.tables.options import FOR_FILES, NO_OPTIONS, ReadOptions
from untaught.tables.orders import order_column
from untaught.tables.roles.panel import is_plain
from untaught.tables.table import Column, Table

FEWEST_ROWS = 30
FEWEST_NAMES = 10
MOST_ROWS = 20_000  # looked at
MOST_LINK_COLUMNS = 5

MOST_UNNAMED_COLUMNS = 6  # in a wider table, some columns would look like a log's by luck
MOST_LOG_COLUMNS = 500  # the widest exports of shops have a few hundred
MOST_DISTINCT = 0.97  # of a key's cells: in a young shop, few customers have come back
ONE_FOR_ONE = 0.9  # of the pairs of a code and a name: over the years, a few products are renamed
NOT_THE_SALE = "tax vat shipping discount refund refunded fee fees cost tip outstanding compare balance quantity qty"
NOT_ITS_DAY = "ship shipped shipping delivery delivered due updated modified cancelled signup joined registered"
CURRENCY_SIGNS = ("$", "€", "£", "¥", "₹")
SPELLED = {"\t": "tab", " ": "space"}
CARRIED_OVER = (*FOR_FILES, "decimal", "dates", "query", "where")

PURPOSES = {
    "rfm": "To group its customers:",
    "rules": "To see what is bought together:",
    "recommend": "To see what to offer whom:",
}

ENDS = {"source", "target", "from", "to", "src", "dst", "sender", "receiver", "friend", "follower", "followee", "node"}
FREQUENCIES = {"freq", "frequency", "count", "counts", "n"}


def better_questions(table: Table, options: ReadOptions = NO_OPTIONS) -> tuple[Advice, ...]:
    """For a list of links, a log of events or a frequency table; nothing for any other table.

    The commands repeat the `options` by which the table was read.
    """
    file = shlex.quote(table.name or "FILE")
    if (found := _for_frequencies(table)) or table.n_rows < FEWEST_ROWS:
        return found
    given = {name: getattr(options, name) for name in CARRIED_OVER}
    reading = {name: SPELLED.get(value, str(value)) for name, value in given.items() if value is not None}
    of_links = _flags({name: value for name, value in reading.items() if name != "dates"})
    if table.cells.width > MOST_LOG_COLUMNS:
        return ()
    if holds_links(table):
        sentence = "Each row seems to link two things. To group those, and not the links:"
        return (Advice(sentence, f"untaught communities {file}{of_links}"),)
    commands = {PURPOSES[name]: _command(name, file, columns) for name, columns in log_columns(table).items()}
    asked = [(purpose, command + _flags(reading)) for purpose, command in commands.items() if command][:2]
    opening = "Each row seems to be one event in a log. "
    return tuple(Advice(purpose if at else opening + purpose, command) for at, (purpose, command) in enumerate(asked))


def holds_links(table: Table) -> bool:
    """Whether the first two columns name the same things, and few pairs of them come twice."""
    cells = table.cells.head(MOST_ROWS)
    if not 2 <= cells.width <= MOST_LINK_COLUMNS or not all(_holds_names(each, cells) for each in table.columns[:2]):
        return False
    ends = cells.columns[:2]
    stems = [[word for word in words_of(name) if len(word) > 1] for name in ends]
    is_named = any(ENDS.intersection(stem) for stem in stems) or (
        stems[0] == stems[1] and (hint(ends[0]) == "id" or names_party(ends[0]))
    )
    # Any two columns of small whole numbers share their values, so there the names must agree.
    if not is_named and any(cells[name].cast(pl.Float64, strict=False).count() for name in ends):
        return False
    first, second = (set(cells[name].cast(pl.String).unique()) for name in ends)
    return len(first & second) >= 0.3 * min(len(first), len(second)) and cells.select(ends).n_unique() >= len(cells) / 4


def log_columns(table: Table) -> dict[str, dict[str, str]]:
    """For each command on a log of events, the likeliest column for each of its options, or "" where there is none."""
    cells = table.cells.head(MOST_ROWS)

    def first_key(names: list[str]) -> str:
        return next((name for name in names if _holds_names(table.column(name), cells, MOST_DISTINCT)), "")

    person = first_key(keys_named(cells.columns, f"{log_names.CUSTOMERS} subject person employee student card"))
    item = first_key(
        [*keys_named(cells.columns, log_names.ITEMS), *match_names(["description"], cells.columns).values()]
    )
    item = _readable(item, cells) if item else ""
    basket = (order_column(cells, None) or "") if item else ""
    dates = [spec.name for spec in table.specs if spec.role == "date" and not names_birth(spec.name)]
    date = min(dates, key=lambda name: (mentions(name, NOT_ITS_DAY), cells[name].null_count()), default="")
    money = _money_columns(table)
    if date and not (person and money) and cells.width <= MOST_UNNAMED_COLUMNS:
        money = money or _like_money(table)
        others = [name for name in cells.columns if name not in (date, item, basket, *money.values())]
        person = person or (first_key(_like_customers(table, others, date)) if money else "")
    return {
        "rfm": {"customer": person, "date": date, "amount": "", **money},
        "rules": {"basket": basket, "item": item},
        "recommend": {"user": person, "item": item} | ({"date": date} if date else {}),
    }


def _readable(item: str, cells: pl.DataFrame) -> str:
    """The column that names the same items in words, if there is one: nobody can read a rule about codes."""
    for name in mentioning(cells.columns, "description name title"):
        pairs = cells.select({item, name}).drop_nulls()
        if 0 < ONE_FOR_ONE * pairs.n_unique() <= min(column.n_unique() for column in pairs):
            return name
    return item


def _for_frequencies(table: Table) -> tuple[Advice, ...]:
    """One column counts, the others are categories, and no combination of those comes twice."""
    used = [column for column in table.columns if column.spec.role != "ignored"]
    counts = [each for each in used if each.spec.role == "number" and each.spec.name.lower() in FREQUENCIES]
    factors = [each.values for each in used if each.spec.written_as == "category"]
    if len(counts) != 1 or not 2 <= len(factors) == len(used) - 1 or pl.DataFrame(factors).is_duplicated().any():
        return ()
    sentence = (
        f"This seems to be a frequency table: {clipped(counts[0].spec.name)} counts the cases with each combination of "
        f"{listed([clipped(values.name) for values in factors])}. Each row counts once here, however many cases it "
        "holds. To learn about the cases, give a table with a row for each."
    )
    return (Advice(sentence),)


def _money_columns(table: Table) -> dict[str, str]:
    """The amount of a line, or else its price and quantity."""
    numbers = [spec for spec in table.specs if spec.role == "number" and not mentions(spec.name, NOT_THE_SALE)]
    names = [spec.name for spec in numbers]
    if amounts := mentioning(names, log_names.AMOUNTS):
        return {"amount": amounts[0]}
    if prices := mentioning(names, log_names.PRICES):
        quantities = mentioning((spec.name for spec in table.specs if spec.role == "number"), log_names.QUANTITIES)
        return {"amount": prices[0]} | (
            {"quantity": quantities[0]} if quantities and quantities[0] != prices[0] else {}
        )
    others = [
        *(spec.name for spec in numbers if spec.unit in CURRENCY_SIGNS),
        *mentioning(names, "value gross net debit"),
    ]
    return {"amount": others[0]} if others else {}


def _like_money(table: Table) -> dict[str, str]:
    """In any language: the only column of positive numbers in cents, with a long tail."""
    numbers = [each.values for each in table.columns if each.spec.role == "number"]
    in_cents = [own for own in numbers if (own.round(2) == own).all() and (own.round(1) != own).any()]
    names = [own.name for own in in_cents if (own > 0).sum() > 0.9 * own.count() and (own.skew() or 0) > 1]
    return {"amount": names[0]} if len(names) == 1 else {}


def _like_customers(table: Table, names: list[str], date: str) -> list[str]:
    """In any language: labels that each come on few of the days, as shops and sensors do not."""
    days = table.column(date).values.head(MOST_ROWS).dt.date()
    cells = table.cells.head(MOST_ROWS)
    labels = [name for name in names if hint(name) not in ("code", "measure", "postcode")]
    n_distinct = {name: cells[name].n_unique() for name in labels if is_plain(table.column(name))}
    sparse = [name for name, n in n_distinct.items() if n >= 2 * FEWEST_NAMES and len(cells) < n * days.n_unique() / 4]
    return sorted(sparse, key=lambda name: -n_distinct[name])


def _holds_names(column: Column, cells: pl.DataFrame, most_distinct: float = 0.8) -> bool:
    """Whether cells are labels or whole numbers, of which there are many, and which repeat."""
    role = column.spec.role
    if not (is_plain(column) or role == "text") or (role == "number" and (column.values % 1 != 0).any()):
        return False
    values = cells[column.spec.name].drop_nulls()
    return FEWEST_NAMES <= values.n_unique() <= most_distinct * len(values)


def _command(name: str, file: str, columns: dict[str, str]) -> str:
    """Empty unless each option has a column."""
    return f"untaught {name} {file}{_flags(columns)}" if all(columns.values()) else ""


def _flags(options: dict[str, str]) -> str:
    return "".join(f" --{option} {shlex.quote(value)}" for option, value in options.items())
