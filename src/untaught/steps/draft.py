"""An answer under way."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from untaught.core.arrays import Labels, Matrix
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Answer
from untaught.dataset.result_columns import Part
from untaught.describe.profiles import Profiler
from untaught.findings.whole import Findings
from untaught.model.classifiers import Classifier
from untaught.model.held_rows import held_rows_note
from untaught.model.label_map import LabelMap
from untaught.model.presenting import presented
from untaught.model.table_model import TableModel, model_of
from untaught.steps.gallery import gallery_of
from untaught.steps.groupings import Columns
from untaught.steps.like import Placement
from untaught.verdict.search import Evidence


@dataclass(frozen=True)
class Draft:
    """Each step of a workflow adds findings, columns of rows.csv, and the part that makes them."""

    dataset: Dataset
    profiler: Profiler
    findings: Findings
    placed: Mapping[str, Any] = field(default_factory=dict)
    parts: tuple[Part, ...] = ()
    evidence: Evidence | None = None  # of gaps between the rows, once a step has gathered it
    judged: Any = ...  # an index of the rows that the evidence is of
    sliced: Columns | None = None  # those to cut segments on, once the groups are found
    earlier: Placement | None = None  # of these rows by the model to follow, once a step has needed it
    topics: Matrix | None = None  # the directions of those inside the groups, where these are themes
    label_maps: tuple[LabelMap, ...] = ()  # until `finish`, groups and segments go by their labels, from 0 by size
    classifier: Classifier | None = None
    fitted: TableModel | None = None  # all of the model but what the steps add, once that is settled

    @classmethod
    def start(cls, dataset: Dataset, command: str) -> "Draft":
        """The draft before any step."""
        return cls(dataset, Profiler(dataset), dataset.findings(command))

    @property
    def slice_labels(self) -> Labels:
        """The finest partition so far. Before any, all rows are in one group."""
        return self.placed.get(self.findings.slice_noun, np.zeros(len(self.dataset.rows), np.int32))

    def add(self, part: Part | None = None, placed: Mapping[str, Any] | None = None, **findings: Any) -> "Draft":
        """The draft with one more step's results."""
        parts = (*self.parts, part) if part else self.parts
        placed = {**self.placed, **(placed or {})}
        return replace(self, findings=replace(self.findings, **findings), placed=placed, parts=parts)

    def finish(self) -> Answer:
        """The answer, with rows.csv and the model."""
        model = replace(self.fitted or model_of(self.dataset), parts=self.parts)
        baseline = model.baseline and replace(model.baseline, n_flagged=int(np.sum(self.placed.get("flagged", 0))))
        model = replace(model, baseline=baseline, label_maps=self.label_maps, classifier=self.classifier)
        whole = self.dataset.whole
        rows = whole.answered(model, self.placed)
        findings = replace(self.findings, gallery=gallery_of(self.dataset, self.findings, self.placed))
        findings = presented(whole.in_full(findings), self.label_maps)
        if n_held := model.n_rows_held:
            no_rows = self.dataset.request.no_rows
            findings = replace(findings, notes=(*findings.notes, held_rows_note(n_held, is_withheld=no_rows)))
            model = None if no_rows else model
        return Answer(findings, {"rows": rows}, model, self.dataset.rows if self.dataset.share_at_hand == 1 else None)
