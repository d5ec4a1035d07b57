"""`rules` from Python."""

from typing import Any, Unpack

from untaught.commands.options import TableOptions, request_for
from untaught.commands.result import Result, result_of
from untaught.rules.read.sources import Form
from untaught.rules.sifting import Thresholds
from untaught.steps import rules as workflow

WITHOUT = ("show", "map", "text", "text_model", "image_model")


def find_rules(
    source: Any,
    *,
    basket: str | None = None,
    item: str | None = None,
    min_support: float | None = None,
    min_confidence: float | None = None,
    max_length: int | None = None,
    about: Any = None,
    everything: bool = False,
    form: Form = "auto",
    **options: Unpack[TableOptions],
) -> Result:
    """The association rules that chance does not explain and that add to simpler ones, best first.

    Args:
        source: Baskets in any form that `read_baskets` takes, as are `basket`, `item` and `form`.
        min_support: The share (a float) or number (an int) of baskets that must hold a rule's items. By default, as
            low as a quick search allows.
        min_confidence: 0.1 for baskets and 0.5 for a table by default.
        max_length: The most items in a rule.
        about: Only the rules with this item, however rare it is.
        everything: Every rule that meets the thresholds, each with its verdict.

    Returns:
        A result whose `tables["rules"]` holds the rules, and whose `rules` holds the verdict and the best in words.

    >>> baskets = [["tea", "milk"]] * 40 + [["tea", "jam"], ["milk", "bread"]] * 3 + [["bread"], ["jam"], ["egg"]] * 60
    >>> best = find_rules(baskets + [["bread", "egg"], ["jam", "egg"], ["bread", "jam"]] * 20).rules.best[0]
    >>> best.sentence
    '93% of baskets with tea also have milk (40 of 43; about ... by chance).'
    """
    asked = Thresholds(min_support, min_confidence, max_length)
    request = request_for(source, options, streams=True, without=WITHOUT)
    answer = workflow.find_rules(
        request, asked, basket=basket, item=item, form=form, about=about, everything=everything
    )
    return result_of(answer, source)
