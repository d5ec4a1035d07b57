"""The options that the page has a control for, and what it calls each."""

import re
from typing import Any

from untaught.core.messages import SEVERAL, Message, each_message, worded

READING = {
    "sheet": "Sheet",
    "header": "Header row",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "dates": "Dates",
}
# These name files. Their values are uploads, and never text from the page.
MODELS = {"model": "Saved model", "like": "Earlier model"}
FILES = MODELS | {"people": "Table of people", "friends": "Table of friends"}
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
    "user": "Who",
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


# How a template reads where options are controls. Users' text is never in a template.
_REWORDINGS = {
    r"\bPass (?=\{)": "Set ",
    r"\bpass (?=\{)": "set ",
    r"(?<=\. )(?=\{(ignore|roles):)": "Setting ",
    r"\brun untaught rules\b": 'choose "What goes with what"',
}


def on_the_page(value: Any) -> Any:
    """`value` with every message in it speaking of controls.

    >>> on_the_page(Message("{cell} is odd. Pass {roles:COL=text}.", cell="Pass {k}"))
    'Pass {k} is odd. Set the role "text".'
    """

    def reworded(message: Message) -> Message:
        template = message.template
        for pattern, words in _REWORDINGS.items():
            template = re.sub(pattern, words, template)
        return type(message)(template, **each_message(message.facts, reworded))

    return worded(each_message(value, reworded), control)


def control(option: str, value: str = "") -> str:
    """An option, and its value if there is one, by the page's control for it.

    >>> control("dates", "dmy"), control("roles", "zip=category"), control("ignore", "id"), control("source", "COL")
    ('"Dates: dmy"', 'the role "category" for "zip"', 'the role "ignored" for "id"', '"From"')
    """
    value = "" if value in ("COL", "MODEL") else value.replace(SEVERAL, ", ")
    if option == "roles" and value:
        column, _, role = value.rpartition("=")
        return f'the role "{role}"' if column == "COL" else f'the role "{role}" for "{column}"'
    if option in _IN_WORDS:
        return f'{_IN_WORDS[option]} for "{value}"' if value else _IN_WORDS[option]
    if option in LABELS:
        return f'"{LABELS[option]}: {value}"' if value else f'"{LABELS[option]}"'
    in_words = f"{option.replace('_', ' ')} {value}".strip()
    return f'the option "{in_words}" (not on this page)'
