"""`untaught rules`."""

import re
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.shared import streaming_command
from untaught.core.errors import InputError

Basket = Annotated[str | None, Option(metavar="COL", description="In a log with an item a row, the column of baskets.")]
Item = Annotated[
    str | None, Option(metavar="COL", description="The column of items; alone, a column of lists of them.")
]
Support = Annotated[
    str | None,
    Option(metavar="S", description="Fewest baskets for a rule: 25, 0.01 or 1%. Default: as suits the data."),
]
Confidence = Annotated[
    str | None,
    Option(metavar="C", description="How often a rule must hold: 0.5 or 50%. Default: 10%, and 50% in a table."),
]
Length = Annotated[int | None, Option(metavar="N", description="The most items in a rule.")]
About = Annotated[str | None, Option(metavar="ITEM", description="Only the rules for this item, even a rare one.")]
Everything = Annotated[bool, Option("--all", description="Every rule that meets the thresholds, with its verdict.")]
FormOption = Annotated[str, Option(metavar="NAME", description="How baskets are held: lines, long, matrix or table.")]


@partial(streaming_command, without=("show", "text", "text_model", "image_model"))
def rules(
    file: Path,
    basket: Basket = None,
    item: Item = None,
    min_support: Support = None,
    min_confidence: Confidence = None,
    max_length: Length = None,
    about: About = None,
    everything: Everything = False,
    form: FormOption = "auto",
    **options: Any,
) -> "untaught.Result":
    """Find what goes with what, in baskets or in a table."""
    options |= {"basket": basket, "item": item, "about": about, "everything": everything, "form": form}
    support = _amount("--min-support", min_support)
    confidence = _amount("--min-confidence", min_confidence)
    try:
        return untaught.find_rules(
            file, min_support=support, min_confidence=confidence, max_length=max_length, **options
        )
    except InputError as error:
        raise InputError(re.sub(r"\b(min|max)_(support|confidence|length)\b", r"--\1-\2", str(error))) from error


def _amount(option: str, text: str | None) -> float | None:
    """A whole number stays one, as it is a count."""
    if text is None or text.isdecimal():
        return None if text is None else int(text)
    try:
        return float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except InvalidOperation:
        raise InputError(f'{option} takes a number such as 0.05 or 5%; got "{text}".') from None
