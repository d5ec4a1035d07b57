"""Tables whose rows are not the things that people want grouped, and the command that asks the better question."""

import shlex

import polars as pl

from untaught.core.wording import clipped, listed
from untaught.findings.advice import Advice
from untaught.tables.hints import hint, names_party, words_of
from untaught.tables.roles.panel import is_plain
from untaught.tables.table import Column, Table

FEWEST_ROWS = 30
FEWEST_NAMES = 10
MOST_ROWS = 20_000  # looked at
MOST_LINK_COLUMNS = 5

AMOUNTS = "amount", "total", "revenue", "sales", "spend", "price", "value"  # the likeliest first
QUANTITIES = "quantity", "qty", "units"
BASKETS = "invoice", "order", "basket", "transaction", "receipt", "cart"
ITEMS = "item", "product", "sku", "stock", "article", "movie", "film", "book", "song", "track", "artist"
ENDS = {"source", "target", "from", "to", "src", "dst", "sender", "receiver", "friend", "follower", "followee", "node"}
FREQUENCIES = {"freq", "frequency", "count", "counts", "n"}


def better_questions(table: Table) -> tuple[Advice, ...]:
    """For a list of links, a log of events or a frequency table; nothing for any other table."""
    cells = table.cells.head(MOST_ROWS)
    file = shlex.quote(table.name or "FILE")
    if (found := _for_frequencies(table)) or len(cells) < FEWEST_ROWS:
        return found
    return _for_links(table, cells, file) or _for_events(table, cells, file)


def _for_links(table: Table, cells: pl.DataFrame, file: str) -> tuple[Advice, ...]:
    """The first two columns name the same things, and few pairs of them come twice."""
    if not 2 <= cells.width <= MOST_LINK_COLUMNS or not all(_holds_names(each, cells) for each in table.columns[:2]):
        return ()
    ends = cells.columns[:2]
    stems = [[word for word in words_of(name) if len(word) > 1] for name in ends]
    is_named = any(ENDS.intersection(stem) for stem in stems) or (
        stems[0] == stems[1] and (hint(ends[0]) == "id" or names_party(ends[0]))
    )
    # Any two columns of small whole numbers share their values, so there the names must agree.
    if not is_named and any(cells[name].cast(pl.Float64, strict=False).count() for name in ends):
        return ()
    first, second = (set(cells[name].cast(pl.String).unique()) for name in ends)
    if len(first & second) < 0.3 * min(len(first), len(second)) or cells.select(ends).n_unique() < len(cells) / 4:
        return ()
    return (
        Advice("Each row seems to link two things. To group those, and not the links:", f"untaught communities {file}"),
    )


def _for_events(table: Table, cells: pl.DataFrame, file: str) -> tuple[Advice, ...]:
    keys = [each.spec.name for each in table.columns if _is_key(each.spec.name) and _holds_names(each, cells)]
    numbers = [spec.name for spec in table.specs if spec.role == "number"]
    basket = _named(keys, BASKETS)
    item = _named(keys, ITEMS)
    person = next((name for name in keys if names_party(name) and not _named([name], (*BASKETS, "ticket"))), "")
    date = next((spec.name for spec in table.specs if spec.role == "date"), "")
    amount = _named(numbers, AMOUNTS)
    quantity = _named(numbers, QUANTITIES) if "price" in words_of(amount) and "total" not in words_of(amount) else ""
    by_quantity = {"quantity": quantity} if quantity else {}
    commands = {
        "To group its customers:": _command("rfm", file, customer=person, date=date, amount=amount, **by_quantity),
        "To see what is bought together:": _command("rules", file, basket=basket, item=item),
        "To see what to offer whom:": _command("recommend", file, user=person, item=item),
    }
    asked = [(purpose, command) for purpose, command in commands.items() if command][:2]
    opening = "Each row seems to be one event in a log. "
    return tuple(Advice(purpose if at else opening + purpose, command) for at, (purpose, command) in enumerate(asked))


def _for_frequencies(table: Table) -> tuple[Advice, ...]:
    """One column counts, the others are categories, and no combination of those comes twice."""
    used = [column for column in table.columns if column.spec.role != "ignored"]
    counts = [each for each in used if each.spec.role == "number" and each.spec.name.lower() in FREQUENCIES]
    factors = [each.values for each in used if each.spec.role == "category"]
    if len(counts) != 1 or not 2 <= len(factors) == len(used) - 1 or pl.DataFrame(factors).is_duplicated().any():
        return ()
    sentence = (
        f"This seems to be a frequency table: {clipped(counts[0].spec.name)} counts the cases with each combination of "
        f"{listed([clipped(values.name) for values in factors])}. Each row counts once here, however many cases it "
        "holds. To learn about the cases, give a table with a row for each."
    )
    return (Advice(sentence),)


def _is_key(name: str) -> bool:
    words = [word for word in words_of(name) if hint(word) not in ("id", "serial") and word not in ("code", "name")]
    return names_party(name) or (len(words) == 1 and words[0].removesuffix("id") in (*BASKETS, *ITEMS))


def _holds_names(column: Column, cells: pl.DataFrame) -> bool:
    """Whether cells are labels or whole numbers, of which there are many, and which repeat."""
    if not is_plain(column) or (column.spec.role == "number" and (column.values % 1 != 0).any()):
        return False
    values = cells[column.spec.name].drop_nulls()
    return FEWEST_NAMES <= values.n_unique() <= 0.8 * len(values)


def _named(names: list[str], words: tuple[str, ...]) -> str:
    held = {name: {word.removesuffix("id") for word in words_of(name)} for name in names}
    return next((name for word in words for name in names if word in held[name]), "")


def _command(name: str, file: str, **columns: str) -> str:
    """Empty unless each option has a column."""
    options = " ".join(f"--{option} {shlex.quote(column)}" for option, column in columns.items())
    return f"untaught {name} {file} {options}" if all(columns.values()) else ""
