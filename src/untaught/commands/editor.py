"""What a result keeps of its fit, so that its slices can be edited, compared and looked into."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from untaught.core.arrays import Array
from untaught.core.blas import serial_blas
from untaught.core.errors import InputError
from untaught.core.messages import Assumption, without_examples
from untaught.core.progress import stage
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Answer
from untaught.describe.contrast import contrast
from untaught.model.label_map import GivenNames, LabelMap, find_slice
from untaught.model.recipe import Recipe
from untaught.steps.after_edits import described_again, with_evidence
from untaught.steps.draft import Draft
from untaught.steps.edits import in_order_of_size, merge, split
from untaught.steps.like import Placement, is_edited
from untaught.steps.publish import PublishOptions, publish
from untaught.steps.replay import replayed

AFTER_EDITS = Assumption("If these rows were merged, a gap among them may only be where other segments lay between.")


@dataclass(frozen=True)
class Editor(ABC):
    """A published draft. Each command says how its slices are described, and what it would find inside one."""

    draft: Draft
    publishing: PublishOptions

    def answer(self) -> Answer:
        """The draft's answer, which keeps this editor."""
        return replace(self.draft.finish(), editor=self)

    def published(self) -> Self:
        """For a fresh fit. If it is to be like an edited model, it is first edited as that was."""
        draft = self.draft
        if (like := self.publishing.like) and is_edited(like):
            with stage("Editing as before"), serial_blas():
                draft = replace(draft, earlier=(earlier := draft.earlier or Placement.of(like, draft.dataset.request)))
                draft = replace(self._described(replayed(self._prepared(draft), earlier)), label_maps=())
        return replace(self, draft=self._published(draft, self.publishing))

    def named(self, label_maps: tuple[LabelMap, ...]) -> Self:
        """With the names of these label maps."""
        return replace(self, draft=replace(self.draft, label_maps=label_maps))

    def edited(
        self,
        merges: Sequence[Sequence[Any]] = (),
        splits: Sequence[tuple[Any, int | None]] = (),
        names: GivenNames | None = None,
    ) -> Self:
        """After the `merges`, the `splits`, each a slice and a number of pieces, and the `names`, in that order."""
        draft = in_order_of_size(self._prepared(self.draft))
        with stage("Editing"), serial_blas():
            for keys in merges:
                draft = merge(draft, keys)
            for key, k in splits:
                draft = split(draft, key, k)
            draft = self._described(draft)
        classes = draft.findings.classes if draft.classifier else None
        draft = draft.add(continuity=None, classes=classes, slice_rules=None)
        draft = self._published(draft, replace(self.publishing, like=None, labels=None, names=names or {}))
        if draft.dataset.request.no_rows:
            draft = replace(draft, findings=without_examples(draft.findings))
        return replace(self, draft=draft)

    def inside(self, key: Any) -> Answer:
        """The command's answer for the rows of one slice, as if they were all."""
        label_map, label = find_slice(self.draft.label_maps, key, self.draft.label_maps[-1].noun)
        return self._inside(label_map.noun, label, f"{label_map.noun} {label_map.numbers[label]}")

    def mask(self, key: Any) -> Array:
        """Which of the rows at hand are in a slice."""
        return self._chosen(key, "")[1]

    def compare(self, first: Any, second: Any) -> pl.DataFrame:
        """Two sets of rows, column by column."""
        title, chosen = self._chosen(first, "these rows")
        other_title, others = ("the rest", ~chosen) if second is None else self._chosen(second, "those rows")
        if title == other_title:
            raise InputError(f"Both sides are {title}. Name two different ones.")
        smaller, larger = sorted((chosen, others), key=np.count_nonzero)
        larger &= ~smaller
        if not (chosen.any() and others.any()):
            raise InputError(
                f"There is nothing to compare: no row is left for {other_title if chosen.any() else title}."
            )
        return contrast(self.draft.dataset, {title: np.flatnonzero(chosen), other_title: np.flatnonzero(others)})

    def _chosen(self, which: Any, title: str) -> tuple[str, Array]:
        """The words for a slice or for some rows, and a mask of them among the rows at hand."""
        draft = self.draft
        if np.ndim(which) == 0:
            label_map, label = find_slice(draft.label_maps, which, draft.label_maps[-1].noun)
            return f"{label_map.noun} {label_map.numbers[label]}", draft.placed[label_map.noun] == label
        whole = draft.dataset.whole
        given = np.asarray(which)
        if given.dtype == bool and given.shape == (whole.n_rows,):
            return title, given[whole.positions]
        if given.size and (given.dtype.kind not in "iu" or given.min() < 1 or given.max() > whole.n_rows):
            raise InputError(f"Rows go by their numbers from 1 to {whole.n_rows:,}, or by a true or false for each.")
        return title, np.isin(whole.positions + 1, given)

    def _prepared(self, draft: Draft) -> Draft:
        return draft

    def _published(self, draft: Draft, publishing: PublishOptions) -> Draft:
        return publish(draft, publishing)

    @abstractmethod
    def _described(self, draft: Draft) -> Draft: ...

    @abstractmethod
    def _inside(self, noun: str, label: int, title: str) -> Answer: ...


@dataclass(frozen=True)
class TableEditor(Editor):
    """For `explore` and `cluster`. `fit` runs the command of a recipe on a dataset."""

    recipe: Recipe
    fit: Callable[[Dataset, Recipe, PublishOptions], Answer]

    def _prepared(self, draft: Draft) -> Draft:
        return with_evidence(draft, self.recipe)

    def _described(self, draft: Draft) -> Draft:
        return described_again(draft, self.recipe)

    def _inside(self, noun: str, label: int, title: str) -> Answer:
        dataset = self.draft.dataset.within(self.draft.parts, noun, label, self.draft.placed[noun] == label, title)
        if self.draft.findings.edits or (self.draft.fitted and is_edited(self.draft.fitted)):
            dataset = replace(dataset, table=replace(dataset.table, notes=(*dataset.table.notes, AFTER_EDITS)))
        answer = self.fit(
            dataset, replace(self.recipe, k=None, segments=None, sql=False, dialect=None), PublishOptions()
        )
        return replace(answer, findings=without_examples(answer.findings)) if self.recipe.no_rows else answer
