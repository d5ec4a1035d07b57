"""Association rules in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import counted
from untaught.findings.whole import Findings

MOST_RULES = 12


def rule_lines(findings: Findings) -> Iterator[str]:
    """The verdict and the best rules; in `explore`, the strongest alone."""
    if not (rules := findings.rules):
        return
    if findings.command == "rules":
        yield from (rules.sentence, rules.search, *([""] if rules.best else []))
    elif rules.best:
        yield f"The strongest rules, of {rules.n_real:,} that chance does not explain (untaught rules lists them):"
    for place, rule in enumerate(rules.best[:MOST_RULES], 1):
        verdict = "" if rule.verdict == "real" else f" [{rule.verdict}]"
        yield f"{place:>3}. {rule.sentence}{verdict}"
    if rules.n_shown > MOST_RULES:
        yield f"rules.csv has {counted(rules.n_shown - MOST_RULES, 'more rule')}."
    if findings.command == "rules" and rules.n_shown < rules.n_found:
        yield rules.how_to_see_all
