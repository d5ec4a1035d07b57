"""The options that the page has a control for, and what it calls each."""

from untaught.core.messages import SEVERAL

READING = {
    "sheet": "Sheet",
    "header": "Header row",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "dates": "Dates",
}
# These name files. Their values are uploads, and never text from the page.
FILES = {"model": "Saved model", "people": "Table of people", "friends": "Table of friends"}
# No other option can be reached from the page. Keep out any that names a path, an address, a database or a query.
CHOICES = {
    "k": "Number of groups",
    "segments": "Number of segments",
    "outcome": "Outcome",
    "labels": "Known labels",
    "show": "Show beside rows",
    "subject": "Subject",
    "row_weight": "Row weight",
    "per_row": "Compare rows by",
    "text": "Compare texts by",
    "map": "Map",
    "alpha": "False-alarm rate",
    "sql": "Rules as SQL",
    "seed": "Seed",
    "within": "Own history of",
    "time": "Time",
    "counterparty": "Counterparty",
    "place": "Place",
    "clean": "All rows are good",
    "top": "How many",
    "contamination": "Share to flag",
    "customer": "Customer",
    "date": "Date",
    "amount": "Amount",
    "quantity": "Quantity",
    "order": "Order",
    "refund": "Refunds",
    "skip": "Lines to skip",
    "rate": "Exchange rates",
    "literal": "Guess nothing",
    "as_of": "Last day",
    "window": "Period",
    "basket": "Basket",
    "item": "Item",
    "about": "Only rules about",
    "min_support": "Fewest baskets",
    "min_confidence": "Least confidence",
    "max_length": "Most items",
    "everything": "Every rule",
    "form": "Form of baskets",
    "n": "Number of components",
    "columns": "Columns to pick",
    "rotate": "Rotate",
    "user": "Who",
    "rating": "Rating",
    "by": "Go by",
    "liked_from": "Liked from",
    "source": "From",
    "target": "To",
    "strength": "Strength",
    "distance": "Distance",
    "kinds": "Kinds of node",
    "resolution": "Resolution",
}
LABELS = READING | FILES | CHOICES
_IN_WORDS = {
    "roles": "a role",
    "use": "a role",
    "ignore": 'the role "ignored"',
    "weights": "the slider",
    "names": "a name",
    "real": 'the mark "Real"',
    "fine": 'the mark "Fine"',
}


def control(option: str, value: str = "") -> str:
    """An option, and its value if there is one, by the page's control for it.

    >>> control("dates", "dmy"), control("roles", "zip=category"), control("ignore", "id"), control("source", "COL")
    ('"Dates: dmy"', 'the role "category" for "zip"', 'the role "ignored" for "id"', '"From"')
    """
    value = "" if value == "COL" else value.replace(SEVERAL, ", ")
    if option == "roles" and value:
        column, _, role = value.rpartition("=")
        return f'the role "{role}" for "{column}"'
    if option in _IN_WORDS:
        return f'{_IN_WORDS[option]} for "{value}"' if value else _IN_WORDS[option]
    if option in LABELS:
        return f'"{LABELS[option]}: {value}"' if value else f'"{LABELS[option]}"'
    in_words = f"{option.replace('_', ' ')} {value}".strip()
    return f'the option "{in_words}" (not on this page)'
