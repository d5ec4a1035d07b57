"""The one answer to "is it real?", for whichever command gave the findings."""

from untaught.findings.verdict import Verdict
from untaught.findings.whole import Findings


def verdict_of(findings: Findings) -> Verdict | None:
    """The verdict on the groups where there is one, or else on what the command looks for."""

    def verdict(is_real: bool | None, sentence: str, notes: tuple[str, ...] = ()) -> Verdict:
        kind = "untested" if is_real is None else "real" if is_real else "none"
        return Verdict(kind, sentence, notes=notes, n_rows=findings.n_rows)

    if findings.verdict:
        return findings.verdict
    if drift := findings.drift:
        return verdict(drift.drifted, drift.sentence, (drift.advice,) if drift.advice else ())
    if customers := findings.customers:
        return verdict(customers.back_test.passed, customers.back_test.sentence, customers.back_test.notes)
    if comparison := findings.comparison:
        return verdict(findings.helps, comparison.sentence, comparison.notes)
    if lists := findings.recommendations:
        return verdict(None if lists.tested_top is None else lists.beats_popularity, lists.sentence, lists.remarks)
    if reduction := findings.reduction:
        return verdict(reduction.n_real > 0, reduction.sentence)
    if anomalies := findings.anomalies:
        return verdict(anomalies.n_beyond > 0, anomalies.headline, (anomalies.sentence,))
    if rules := findings.rules:
        return verdict(rules.n_real > 0, rules.sentence)
    return None
