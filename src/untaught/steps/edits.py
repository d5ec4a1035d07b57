"""Merging and splitting slices. Each edit is one more part of the model, so new rows follow it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Array, Labels, Matrix
from untaught.core.errors import InputError
from untaught.core.order import rank_labels, unchanged_ranks
from untaught.core.stored import is_within
from untaught.core.wording import listed
from untaught.findings.groups import Edit
from untaught.metrics.clusters import members_of
from untaught.model.label_map import LabelMap, find_slice
from untaught.steps.consensus import Agreed, Cutter, n_pieces
from untaught.steps.draft import Draft
from untaught.steps.like import uncut_remarks
from untaught.steps.segments import cut_further, pieces_of
from untaught.tables.table import Table
from untaught.verdict.judge import verdict_on

BORDERS = {"gap": "a real gap", "blend": "a real but blurred border"}


@dataclass(frozen=True)
class EditPart:
    """Rewrites the column `noun`: `cuts` part its slices into pieces, and pieces of one rank are one slice."""

    noun: str
    cuts: tuple[Cutter | None, ...]
    ranks: Labels

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        return {self.noun: self.ranks[pieces_of(self.cuts, rows, earlier[self.noun])]}

    def is_sound(self) -> bool:
        return len(self.ranks) == sum(map(n_pieces, self.cuts)) + 1 and is_within(self.ranks, len(self.ranks), -1)


def in_order_of_size(draft: Draft) -> Draft:
    """The slices counted in all rows, and labelled by that. These may be other rows than a model was fitted on."""
    for label_map in draft.label_maps:
        n_labels = len(label_map.numbers)
        part = EditPart(label_map.noun, (None,) * n_labels, unchanged_ranks(n_labels))
        counted, ranks = _relabelled(draft, part, part.ranks[:-1])
        draft = draft if np.array_equal(ranks, part.ranks) else counted
    return draft


def merge(draft: Draft, keys: Sequence[Any]) -> Draft:
    """Several slices as one, under the lowest of their numbers. Segments take their groups with them."""
    found = [find_slice(draft.label_maps, key, draft.label_maps[-1].noun) for key in keys]
    nouns = {label_map.noun for label_map, _ in found}
    labels = sorted({label for _, label in found})
    if len(nouns) > 1:
        raise InputError("A group cannot be merged with a segment. Name two groups, or two segments.")
    if len(labels) < 2:
        raise InputError("A merge takes two or more different numbers, such as 1 and 2.")
    joined = joined_with(draft.label_maps, nouns.pop(), labels)
    border = _border_within(draft, joined)
    draft = replace(draft, label_maps=_lent_names(draft.label_maps, joined.get("group", [])))
    said = [_merged_sentence(each, joined[each.noun]) for each in reversed(draft.label_maps) if each.noun in joined]
    draft = merged(draft, joined)
    if border:
        said.append(f"This merges across {BORDERS[border]}.")
    said += uncut_remarks(draft.label_maps)
    label_map = found[0][0]
    numbers = tuple(sorted(label_map.numbers[labels].tolist()))
    return _noted(draft, Edit("merge", label_map.noun, numbers, numbers[:1], " ".join(said), border))


def split(draft: Draft, key: Any, k: int | None) -> Draft:
    """A slice in `k` pieces, of which the largest keeps its number. A group is cut into segments anew."""
    asked, label = find_slice(draft.label_maps, key, draft.label_maps[-1].noun)
    title = f"{asked.noun.title()} {asked.numbers[label]}"
    members = np.flatnonzero(draft.placed[asked.noun] == label)
    noun = asked.noun if len(draft.label_maps) == 1 else "segment"
    labels = np.unique(draft.placed[noun][members]).tolist()
    if len(labels) > 1:
        k = k or len(labels) + 1
        draft = _merged(draft, draft.label_maps[-1], labels)
    draft, numbers = cut_by(draft, int(draft.placed[noun][members[0]]), cut_further(draft, members, k, title))
    said = f"{title} is split into {noun}s {listed([str(number) for number in numbers], len(numbers))}."
    return _noted(draft, Edit("split", noun, (numbers[0],), tuple(numbers), said))


def merged(draft: Draft, joined: Mapping[str, list[int]]) -> Draft:
    """With the labels of each noun as one."""
    for label_map in reversed(draft.label_maps):
        if labels := joined.get(label_map.noun):
            draft = _merged(draft, label_map, labels)
    return draft


def cut_by(draft: Draft, label: int, agreed: Agreed) -> tuple[Draft, list[int]]:
    """With one of the finest slices in pieces, and their numbers."""
    label_map = draft.label_maps[-1]
    noun = label_map.noun
    most = getattr(draft.findings, f"{noun}s")[label].stability  # no piece is steadier than the whole
    cuts = tuple(agreed.cutter if each == label else None for each in range(len(label_map.numbers)))
    n_new = n_pieces(agreed.cutter)
    sources = np.repeat(np.arange(len(cuts)), list(map(n_pieces, cuts)))
    draft, ranks = _relabelled(draft, EditPart(noun, cuts, unchanged_ranks(len(sources))), sources)

    pieces = np.sort(ranks[label : label + n_new])
    numbers = [int(label_map.numbers[label]), *range(label_map.n_taken, label_map.n_taken + n_new - 1)]
    edited = draft.label_maps[-1].renewed(pieces, numbers, label_map.names[label])
    stability = dict(zip(ranks[label:].tolist(), agreed.stability.clip(0, most).round(3).tolist(), strict=False))
    return _with_map(draft, edited, stability), numbers


def joined_with(label_maps: Sequence[LabelMap], noun: str, labels: list[int]) -> dict[str, list[int]]:
    """By noun, the labels that become one. Groups that are not cut have no segments to keep apart."""
    homes = label_maps[-1].homes
    if len(label_maps) == 1:
        return {noun: labels}
    if noun == "segment":
        groups = np.unique(homes[labels]).tolist()
        return {"segment": labels} | ({"group": groups} if len(groups) > 1 else {})
    segments = np.flatnonzero(np.isin(homes, labels)).tolist()
    return {"group": labels} | ({"segment": segments} if len(segments) == len(labels) else {})


def _border_within(draft: Draft, joined: Mapping[str, list[int]]) -> str | None:
    """The clearest real border that a merge removes. Real groups that are no neighbours have a gap between them."""
    if draft.evidence is None:
        return None
    noun = min(joined)  # the groups, if they merge
    verdict = verdict_on(draft.evidence, draft.placed[noun][draft.judged], with_profiles=False)
    kinds = {pair.kind for pair in verdict.pairs if pair.first in joined[noun] and pair.second in joined[noun]}
    if not kinds and noun == "group":
        sides = [{pair.kind for pair in verdict.pairs if label in (pair.first, pair.second)} for label in joined[noun]]
        kinds = {"gap"} if any(own and "cut" not in own for own in sides) else set()
    return next((kind for kind in BORDERS if kind in kinds), None)


def _lent_names(label_maps: tuple[LabelMap, ...], groups: list[int]) -> tuple[LabelMap, ...]:
    """Groups that merge lose their different names, so the segments that went by those take them."""
    first = label_maps[0]
    last = label_maps[-1]
    if first is last or len({first.names[group] for group in groups}) < 2:
        return label_maps
    lent = (first.names[home] if home in groups else "" for home in last.homes.tolist())
    return first, replace(last, names=tuple(own or other for own, other in zip(last.names, lent, strict=True)))


def _merged_sentence(label_map: LabelMap, labels: list[int]) -> str:
    numbers = np.sort(label_map.numbers[labels]).astype(str).tolist()
    noun = label_map.noun
    said = f"{noun.title()}s {listed(numbers, len(numbers))} are now {noun} {numbers[0]}"
    return f"{said}, which needs a new name." if len({label_map.names[label] for label in labels}) > 1 else f"{said}."


def _merged(draft: Draft, label_map: LabelMap, labels: list[int]) -> Draft:
    """A name stays if all of them had it."""
    targets = np.arange(len(label_map.numbers))
    targets[labels] = labels[0]
    sources, targets = np.unique(targets, return_inverse=True)
    part = EditPart(label_map.noun, (None,) * len(targets), np.append(targets, NOISE).astype(np.int32))
    draft, ranks = _relabelled(draft, part, sources)
    names = {label_map.names[label] for label in labels}
    edited = next(each for each in draft.label_maps if each.noun == label_map.noun).renewed(
        ranks[labels[:1]], [int(label_map.numbers[labels].min())], names.pop() if len(names) == 1 else ""
    )
    return _with_map(draft, edited, {int(ranks[labels[0]]): None})


def _relabelled(draft: Draft, part: EditPart, sources: Array) -> tuple[Draft, Labels]:
    """The draft after `part`, each of whose labels continues one of `sources`; and each piece's label, now by size."""
    dataset = draft.dataset
    noun = part.noun
    before = draft.placed[noun]
    pieces = pieces_of(part.cuts, dataset.rows, before)
    ranked = dataset.whole.by_size(draft.parts, replace(part, ranks=rank_labels(part.ranks[pieces])[part.ranks]))
    in_order = np.empty(len(sources), np.int64)
    in_order[ranked.ranks[:-1]] = sources[part.ranks[:-1]]
    slices = getattr(draft.findings, f"{noun}s")
    moved: dict[str, Any] = {f"{noun}s": tuple(slices[label] for label in in_order)}
    draft = draft.add(ranked, {noun: ranked.ranks[pieces]}, **moved)
    label_maps = tuple(each.taken(in_order) if each.noun == noun else each for each in draft.label_maps)
    homes = draft.placed[label_maps[0].noun]
    label_maps = tuple(
        replace(each, homes=homes[[members[0] for members in members_of(draft.placed[each.noun])]])
        for each in label_maps
    )
    classifier = draft.classifier
    if classifier and noun == label_maps[0].noun:
        unlabelled = np.setdiff1d(homes[homes != NOISE], homes[~classifier.abstains(before)])
        classifier = replace(classifier, unlabelled=unlabelled)
    return replace(draft, label_maps=label_maps, classifier=classifier), ranked.ranks


def _with_map(draft: Draft, edited: LabelMap, stability: Mapping[int, float | None]) -> Draft:
    field = f"{edited.noun}s"
    slices = tuple(
        replace(each, stability=stability.get(label, each.stability))
        for label, each in enumerate(getattr(draft.findings, field))
    )
    changed: dict[str, Any] = {field: slices}
    label_maps = tuple(edited if each.noun == edited.noun else each for each in draft.label_maps)
    return replace(draft, label_maps=label_maps).add(**changed)


def _noted(draft: Draft, edit: Edit) -> Draft:
    return draft.add(edits=(*(draft.findings.edits or ()), edit))
