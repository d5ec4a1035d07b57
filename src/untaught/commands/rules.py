"""`rules` from Python."""

from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import RulesOptions
from untaught.dataset.options import Answer
from untaught.rules.sifting import Thresholds
from untaught.steps import rules as workflow


@command(RulesOptions)
def find_rules(options: RulesOptions) -> Answer:
    """The association rules that chance does not explain and that add to simpler ones, best first.

    Returns
    -------
    Result
        Its `tables["rules"]` holds the rules, and its `rules` the best of them in words.

    Examples
    --------
    >>> baskets = [["tea", "milk"]] * 40 + [["tea", "jam"], ["milk", "bread"]] * 3 + [["bread"], ["jam"], ["egg"]] * 60
    >>> best = find_rules(baskets + [["bread", "egg"], ["jam", "egg"], ["bread", "jam"]] * 20).rules.best[0]
    >>> best.sentence
    '93% of baskets with tea also have milk (40 of 43; about ... by chance).'
    """
    asked = Thresholds(options.min_support, options.min_confidence, options.max_length)
    request = request_for(options.source, options)
    return workflow.find_rules(
        request,
        asked,
        basket=options.basket,
        item=options.item,
        form=options.form,
        about=options.about,
        everything=options.everything,
    )
