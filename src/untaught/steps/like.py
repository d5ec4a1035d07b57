"""A refit's groups take the numbers and the names of the earlier groups that they continue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Labels, Vector
from untaught.core.errors import InputError, OptionError
from untaught.core.limits import require_memory
from untaught.core.messages import Message
from untaught.core.wording import clipped, counted, listed, percent
from untaught.dataset.options import Request
from untaught.dataset.result_columns import needed_for
from untaught.findings.model_use import Continuity, Vanished
from untaught.model.label_map import LabelMap
from untaught.model.table_model import TableModel

LEAST_SHARE = 0.2  # of a new slice's rows: with fewer from an old one, it does not continue that


@dataclass(frozen=True)
class Placement:
    """New rows by an earlier model. By noun: their `labels`, and their `votes`, from 1 down to 0 for a remote row.

    A model puts even a remote row somewhere. Such a row is no sign that a new group is an old one.
    The `versions` are the labels as they were fitted, and then after each edit.
    """

    versions: Mapping[str, list[Labels]]
    votes: Mapping[str, Vector]

    @classmethod
    def of(cls, old: TableModel, request: Request) -> "Placement":
        """Read the rows as the `old` model does, and place them."""
        try:
            table = replace(old, preparer=None, transposed=False).read(request.source, request.reading)
        except InputError as error:
            why = error.args[0]
            raise OptionError("For {like}, the earlier model must place these rows. {why}", why=why) from error
        with old.blaming_the_file():
            rows = old.encode(table)
            versions: dict[str, list[Labels]] = {was.noun: [] for was in old.label_maps}
            placed: dict[str, Any] = {}
            for part in needed_for(old.parts, set(versions), placed):
                placed |= (own := part.place(table, rows, placed))
                for noun in own.keys() & versions.keys():
                    versions[noun].append(own[noun])
            votes = {was.noun: (2 - was.remoteness(rows, placed[was.noun])).clip(0, 1) for was in old.label_maps}
        return cls(versions, votes)

    @property
    def unedited_segments(self) -> Labels:
        """Each row's segment as it was fitted. A remote row is in none."""
        return np.where(self.votes["segment"] > 0, self.versions["segment"][0], NOISE)


def is_edited(model: TableModel) -> bool:
    """Whether more parts label its rows than it has kinds of slice."""
    return sum(hasattr(part, "noun") for part in model.parts) > len(model.label_maps)


def follow(
    old: TableModel,
    request: Request,
    label_maps: tuple[LabelMap, ...],
    placed: Mapping[str, Any],
    before: Placement | None = None,
) -> tuple[tuple[LabelMap, ...], tuple[Continuity, ...]]:
    """Place the new rows by the `old` model, and pair old slices with new so that most rows keep their number."""
    earlier = {label_map.noun: label_map for label_map in old.label_maps}
    if not earlier.keys() & {label_map.noun for label_map in label_maps}:
        raise OptionError(
            "The model for {like} has no {noun}s to follow. Pass one that the same command made.",
            noun=label_maps[-1].noun,
        )
    before = before or Placement.of(old, request)
    followed = []
    found = []
    with old.blaming_the_file():
        for label_map in label_maps:
            if was := earlier.get(label_map.noun):
                old_labels = before.versions[was.noun][-1]
                new_labels = placed[was.noun]
                partners = _partners(old_labels, new_labels, before.votes[was.noun], len(was.numbers), label_map.sizes)
                followed.append(_continued(label_map, was, partners))
                found.append(_continuity(followed[-1], was, partners, old_labels, new_labels))
            elif followed and len(label_map.numbers) == len(followed[0].numbers):  # each segment is a whole group
                followed.append(
                    replace(label_map, numbers=followed[0].numbers[label_map.homes], n_taken=followed[0].n_taken)
                )
            else:
                followed.append(label_map)
    if len(found) == 2 and (remarks := uncut_remarks(followed)):
        found[1] = replace(found[1], sentence=" ".join([found[1].sentence, *remarks]))
    return tuple(followed), tuple(found)


def uncut_remarks(label_maps: Sequence[LabelMap]) -> list[str]:
    """Where each segment is a whole group, the report shows only those. This says which go by two numbers."""
    groups = label_maps[0]
    segments = label_maps[-1]
    pairs = zip(segments.numbers, groups.numbers[segments.homes], strict=True)
    unlike = [f"segment {own} is group {home}" for own, home in pairs if own != home]
    return (
        [f"No group is cut now: {listed(unlike)}."] if unlike and len(groups.numbers) == len(segments.numbers) else []
    )


def _partners(old: Labels, new: Labels, votes: Vector, n_old: int, sizes: np.ndarray) -> Labels:
    """For each new label the old one that it continues, or -1."""
    from scipy.optimize import linear_sum_assignment

    require_memory(
        24 * n_old * len(sizes), f"Matching {len(sizes):,} groups", Message("Ask for fewer, or leave out {like}.")
    )
    both = (old != NOISE) & (new != NOISE)
    cells = new[both].astype(np.int64) * n_old + old[both]
    overlap = np.bincount(cells, votes[both], len(sizes) * n_old).reshape(len(sizes), n_old)
    overlap[overlap < LEAST_SHARE * sizes[:, None]] = 0
    news, olds = linear_sum_assignment(overlap, maximize=True)
    partners = np.full(len(sizes), NOISE, np.int32)
    partners[news] = np.where(overlap[news, olds] > 0, olds, NOISE)
    return partners


def _continued(label_map: LabelMap, was: LabelMap, partners: Labels) -> LabelMap:
    """A number is never used again, so a report that filters on one cannot silently get other rows."""
    numbers = was.numbered(partners)
    is_new = partners == NOISE
    numbers[is_new] = was.n_taken + np.arange(is_new.sum())
    return replace(
        label_map,
        numbers=numbers,
        n_taken=was.n_taken + int(is_new.sum()),
        names=tuple("" if partner == NOISE else was.names[partner] for partner in partners.tolist()),
        descriptions=tuple(  # those that would be alike end in their number
            text.removesuffix(f"({label})") + f"({number})" if text.endswith(f" ({label})") else text
            for label, (text, number) in enumerate(zip(label_map.descriptions, numbers.tolist(), strict=True))
        ),
    )


def _continuity(label_map: LabelMap, was: LabelMap, partners: Labels, old: Labels, new: Labels) -> Continuity:
    noun = label_map.noun
    n_kept = int(np.count_nonzero(was.numbered(old) == label_map.numbered(new)))
    fresh = tuple(label_map.numbers[partners == NOISE].tolist())
    gone = np.setdiff1d(np.arange(len(was.numbers)), partners).tolist()
    vanished = tuple(Vanished(int(was.numbers[at]), was.names[at] or was.descriptions[at]) for at in gone)
    said = [
        f"Of {counted(len(new), 'row')}, {n_kept:,} ({percent(n_kept / len(new))}) keep the {noun} number that the "
        "earlier model gives them."
    ]
    if fresh:
        said.append(f"New: {listed([f'{noun} {number}' for number in fresh])}.")
    if vanished:
        said.append(f"Gone: {listed([f'{noun} {each.id} ({clipped(each.name)})' for each in vanished])}.")
    return Continuity(noun, n_kept, n_kept / len(new), fresh, vanished, " ".join(said))
