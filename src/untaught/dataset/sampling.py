"""From the findings on a sample to those on all rows, with an account of which are which."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from untaught.core.arrays import Indices, Vector
from untaught.core.wording import listed
from untaught.findings.groups import Group
from untaught.findings.sampling import Sampling
from untaught.findings.whole import Findings


def of_all_rows(
    findings: Findings,
    n_rows: int,
    numbers: Indices,
    sizes: Mapping[str, tuple[Indices, Vector]],
    is_fitted_on_all: bool,
) -> Findings:
    """Sizes and shares become those in all `n_rows`, and the sample's rows get their `numbers` in the file."""
    exact = tuple(_exact(findings, is_fitted_on_all))
    sampled = tuple(_sampled(findings, is_fitted_on_all))
    sentence = f"All {n_rows:,} rows were read in pieces, and count in {listed(exact, len(exact))}."
    sentence += f" A random sample of {len(numbers):,} gave {listed(sampled, len(sampled))}."
    row_map = findings.map
    heat_map = findings.heat_map
    return replace(
        findings,
        n_rows=n_rows,
        sampling=Sampling(len(numbers), exact, sampled, sentence),
        groups=findings.groups and _resized(findings.groups, *sizes["group"], numbers),
        segments=findings.segments and _resized(findings.segments, *sizes[findings.slice_noun], numbers),
        n_noise=n_rows - int(sizes["group"][0].sum()) if "group" in sizes else None,
        map=row_map and replace(row_map, rows=numbers[row_map.rows - 1]),
        heat_map=heat_map and replace(heat_map, rows=numbers[heat_map.rows - 1]),
    )


def _resized(slices: tuple[Group, ...], sizes: Indices, shares: Vector, numbers: Indices) -> tuple[Group, ...]:
    return tuple(
        replace(
            each,
            size=size,
            share=share,
            typical=each.typical and replace(each.typical, row=int(numbers[each.typical.row - 1])),
        )
        for each, size, share in zip(slices, sizes.tolist(), shares.tolist(), strict=True)
    )


def _exact(findings: Findings, is_fitted_on_all: bool) -> Iterator[str]:
    yield "the blanks of each column" if findings.command == "anomalies" else "the scaling of the columns"
    if findings.method and is_fitted_on_all:
        yield "the fit of the groups"
    if findings.groups is not None:
        yield "the sizes of the groups and segments" if findings.is_cut else "the sizes of the groups"
    if findings.anomalies:
        yield "the number and ranking of unusual rows"
    if findings.reduction:
        yield "the components"


def _sampled(findings: Findings, is_fitted_on_all: bool) -> Iterator[str]:
    method = findings.method
    named = {
        "the columns' roles": True,
        "the verdict": findings.verdict,
        "the fit of the groups": method and not is_fitted_on_all,
        "the choice of k": method and is_fitted_on_all and method.chosen,
        "the groups' descriptions": findings.groups,
        "the profile table": findings.profile,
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
