"""From the findings on a sample to those on all rows, with an account of which are which."""

from collections.abc import Iterator
from dataclasses import replace

from untaught.core.arrays import Indices
from untaught.core.wording import listed
from untaught.dataset.streamed import AllRows
from untaught.findings.groups import Group, Method
from untaught.findings.sampling import Sampling
from untaught.findings.whole import Findings


def of_all_rows(findings: Findings, all_rows: AllRows) -> Findings:
    """Sizes become those of all rows, and the sample's row numbers those of the file."""
    numbers = all_rows.first_pass.rows + 1
    sizes = all_rows.sizes
    exact = tuple(_exact(findings))
    sampled = tuple(_sampled(findings))
    sentence = f"All {all_rows.n_rows:,} rows were read in pieces, and count in {listed(exact, len(exact))}."
    sentence += f" A random sample of {len(numbers):,} gave {listed(sampled, len(sampled))}."
    row_map = findings.map
    heat_map = findings.heat_map
    return replace(
        findings,
        n_rows=all_rows.n_rows,
        sampling=Sampling(len(numbers), exact, sampled, sentence),
        groups=findings.groups and _resized(findings.groups, sizes["group"], numbers),
        segments=findings.segments and _resized(findings.segments, sizes["segment"], numbers),
        n_noise=int(sizes["group"][0]) if "group" in sizes else None,
        map=row_map and replace(row_map, rows=numbers[row_map.rows - 1]),
        heat_map=heat_map and replace(heat_map, rows=numbers[heat_map.rows - 1]),
    )


def is_fitted_on_all(method: Method) -> bool:
    """Whether a method's fit adds up from parts. Medians do not."""
    return method.name in ("kmeans", "mixture") and method.parameters["metric"] != "manhattan"


def _resized(slices: tuple[Group, ...], counts: Indices, numbers: Indices) -> tuple[Group, ...]:
    return tuple(
        replace(
            each,
            size=size,
            share=size / int(counts.sum()),
            typical=each.typical and replace(each.typical, row=int(numbers[each.typical.row - 1])),
        )
        for each, size in zip(slices, counts[1:].tolist(), strict=True)
    )


def _exact(findings: Findings) -> Iterator[str]:
    yield "the blanks of each column" if findings.command == "anomalies" else "the scaling of the columns"
    if findings.method and is_fitted_on_all(findings.method):
        yield "the fit of the groups"
    if findings.groups is not None:
        yield "the sizes of the groups and segments" if findings.is_cut else "the sizes of the groups"
    if findings.anomalies:
        yield "the number and ranking of unusual rows"
    if findings.reduction:
        yield "the components"


def _sampled(findings: Findings) -> Iterator[str]:
    method = findings.method
    named = {
        "the columns' roles": True,
        "the verdict": findings.verdict,
        "the fit of the groups": method and not is_fitted_on_all(method),
        "the choice of k": method and is_fitted_on_all(method) and method.chosen,
        "the groups' descriptions": findings.groups,
        "the short rules for them": findings.slice_rules,
        "the match with the earlier model": findings.continuity,
        "the scores": findings.scores or findings.agreement,
        "the outcome's comparison": findings.outcome,
        "the fit of the detector": findings.anomalies,
        "the association rules": findings.rules,
        "the test against chance": findings.reduction,
        "the key columns": findings.reduction,
        "the map": findings.map,
    }
    return (name for name, applies in named.items() if applies)
