"""Association rules in the terminal."""

from collections.abc import Iterator

from untaught.core.wording import counted
from untaught.findings.whole import Findings
from untaught.report.lines import Aside, Key, Row

MOST_RULES = 12


def rule_lines(findings: Findings) -> Iterator[str]:
    """The verdict and the best rules; in `explore`, the most surprising alone."""
    if not (rules := findings.rules):
        return
    if findings.command == "rules":
        yield from map(Key, (rules.sentence, rules.search, *([""] if rules.best else [])))
    elif rules.best:
        yield f"The most telling rules, of {rules.n_real:,} that chance does not explain (untaught rules lists them):"
    for place, rule in enumerate(rules.best[:MOST_RULES], 1):
        verdict = "" if rule.verdict == "real" else f" [{rule.verdict}]"
        yield Row(f"{place:>3}. {rule.sentence}{verdict}")
    if rules.n_shown > MOST_RULES:
        yield Row(f"rules.csv has {counted(rules.n_shown - MOST_RULES, 'more rule')}.")
    if findings.command == "rules" and rules.n_shown < rules.n_found:
        yield Aside(rules.how_to_see_all)


def brief_rule_lines(findings: Findings) -> Iterator[str]:
    """In `explore`, only the first rule."""
    if findings.command == "rules":
        yield from rule_lines(findings)
    elif findings.rules and findings.rules.best:
        yield Aside(findings.rules.best[0].sentence)
