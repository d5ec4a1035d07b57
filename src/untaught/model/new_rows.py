"""What the tally of new rows shows: where they went, and whether they resemble the old ones."""

from collections.abc import Iterator, Mapping

from untaught.core.wording import clipped, counted, listed
from untaught.findings.groups import Group
from untaught.findings.model_use import Drift
from untaught.findings.whole import ColumnReading, Findings
from untaught.model.drift import compare as drift
from untaught.model.drift.reference import BLANK, ODD, Baseline, BinCounts
from untaught.model.label_map import LabelMap, finest
from untaught.model.presenting import renamed
from untaught.model.table_model import TableModel
from untaught.model.tally import Tally
from untaught.tables.parse.words import quoted


def applied(model: TableModel, tally: Tally, name: str) -> Findings:
    """The findings for all the rows in `tally`."""
    with model.blaming_the_file():
        slices = {label_map.noun: _slices(model, label_map, tally) for label_map in model.label_maps}
        classes = sorted(tally.classes.items(), key=lambda each: (-each[1], each[0] or ""))
        remarks = dict(_remarks(model, model.baseline, tally.census)) if model.baseline and tally.census else {}
        findings = Findings(
            "apply",
            name,
            tally.n_rows,
            {
                spec.name: ColumnReading(spec.role, f"Read as at the fit. {remarks.get(spec.name, '')}".strip(), True)
                for spec in model.specs
                if spec.role != "ignored"
            },
            (*tally.notes, *_summed_up(remarks)),
            groups=slices.get("group"),
            n_noise=int(tally.slices["group"][0]) if "group" in slices else None,
            segments=slices.get("segment"),
            n_flagged=tally.n_flagged,
            class_sizes={name or "": size for name, size in classes} or None,
            drift=_drift(model, model.baseline, tally.census, tally) if model.baseline and tally.census else None,
        )
        return renamed(findings, model.label_maps)


def _slices(model: TableModel, label_map: LabelMap, tally: Tally) -> tuple[Group, ...]:
    n_before = model.baseline.n_rows if model.baseline else int(label_map.sizes.sum())
    first = model.label_maps[0]
    sizes = tally.slices[label_map.noun][1:].tolist()
    return tuple(
        Group(
            int(label_map.numbers[at]),
            "",
            size,
            size / tally.n_rows,
            (),
            None,
            None if label_map is first else int(first.numbers[label_map.homes[at]]),
            share_before=int(label_map.sizes[at]) / n_before,
        )
        for at, size in enumerate(sizes)
    )


def _remarks(model: TableModel, baseline: Baseline, census: BinCounts) -> Iterator[tuple[str, str]]:
    """What had to be made up for, column by column, however little."""
    roles = {spec.name: spec.role for spec in model.specs}
    for name, counts, unseen in zip(baseline.columns, census.counts.tolist(), census.unseen, strict=True):
        said = []
        if counts[BLANK] and roles[name] in ("number", "date", "ordered", "cyclic", "vector"):
            said.append(f"{counted(counts[BLANK], 'missing cell')} filled in.")
        if unseen:
            said.append(f"{counted(counts[ODD], 'cell')} with an unseen value, such as {quoted(next(iter(unseen)))}.")
        if said:
            yield name, " ".join(said)


def _summed_up(remarks: Mapping[str, str]) -> Iterator[str]:
    if remarks:
        names = listed([clipped(name) for name in remarks])
        yield f"Missing numbers or unseen values in {names} had no say in placing their rows. The report counts them."


def _drift(model: TableModel, baseline: Baseline, census: BinCounts, tally: Tally) -> Drift:
    judge = drift.Judge(2 * len(baseline.columns) + 4)
    compared = list(drift.compare_columns(judge, baseline, census, model.specs))
    changes = [change for _, own in compared for change in own]
    outsiders = [("are flagged as unusual", baseline.n_flagged, tally.n_flagged or 0)]
    if model.label_maps:
        label_map = finest(model.label_maps)
        counts = tally.slices[label_map.noun]
        if not drift.has_other_period(judge, baseline, census, model.calendar.columns):
            changes += drift.compare_slices(judge, label_map, counts[1:])
        outsiders += [
            (f"are in no {label_map.noun}", baseline.n_rows - int(label_map.sizes.sum()), int(counts[0])),
            (f"lie far outside their {label_map.noun}", 0, tally.n_remote),
        ]
    for words, old, new in outsiders:
        changes += drift.compare_outsiders(judge, words, old, baseline.n_rows, new, tally.n_rows)
    return drift.drift_from(changes, [column for column, _ in compared], baseline.n_rows, tally.n_rows)
