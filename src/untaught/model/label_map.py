"""A model's groups or segments as people know them: by a number that lasts, and by a name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector
from untaught.core.disclosure import FEWEST_SHARING
from untaught.core.errors import InputError
from untaught.core.pool import run_rows
from untaught.core.stored import are_finite, is_within
from untaught.core.wording import listed
from untaught.findings.groups import Group
from untaught.findings.whole import Findings
from untaught.metrics.clusters import members_of

GivenNames = Mapping[Any, str]

MOST_MEASURED_ROWS = 2000  # of one slice
MOST_NAME_LENGTH = 200
BLOCK_CELLS = 2**16
_KEY = re.compile(r"(group|segment)?(?:(?<=[a-z])[\s:_-]*)?([0-9]{1,9})", re.IGNORECASE)


@dataclass(frozen=True)
class LabelMap:
    """The slices in the column `noun`. Each sequence has an entry for each label, so the largest comes first.

    Attributes:
        numbers: What rows.csv calls each one.
        n_taken: The numbers below this have been used, in this model or in one that it follows.
        descriptions: The automatic names.
        names: The names that people gave, or "".
        homes: The label of the group that each lies in.
        centres: The average encoded row.
        radii: The distance from there within which nearly all rows lie.
        stabilities: As the fit found them, for an edit to show again. Older files have none.
    """

    noun: str
    numbers: Labels
    n_taken: int
    descriptions: tuple[str, ...]
    names: tuple[str, ...]
    homes: Labels
    sizes: Indices
    centres: Matrix
    radii: Vector
    stabilities: tuple[float | None, ...] = ()

    SHAPES = "numbers:k descriptions:k names:k homes:k sizes:k centres:kd radii:k"

    @property
    def n_rows_held(self) -> int:
        """The rows of the slices that are too small for their centres to hide them."""
        return int(self.sizes[self.sizes < FEWEST_SHARING].sum())

    def numbered(self, labels: Labels) -> Labels:
        """The number of each label."""
        return np.append(self.numbers, NOISE).astype(np.int32)[labels]

    def labels(self, numbers: Labels) -> Labels:
        """The reverse of `numbered`."""
        known = np.append(self.numbers, NOISE)
        order = np.argsort(known)
        return np.where(numbers == NOISE, NOISE, order[np.searchsorted(known[order], numbers)]).astype(np.int32)

    def taken(self, labels: Indices) -> "LabelMap":
        """With only the entries of these labels, in this order."""
        texts = {name: tuple(getattr(self, name)[label] for label in labels) for name in ("descriptions", "names")}
        arrays = {name: getattr(self, name)[labels] for name in ("numbers", "homes", "sizes", "centres", "radii")}
        return replace(self, **texts, **arrays)

    def renewed(self, labels: Labels, numbers: Sequence[int], name: str) -> "LabelMap":
        """With these numbers and this name for some labels, which are yet to be described."""
        renumbered = self.numbers.copy()
        renumbered[labels] = numbers
        return replace(
            self,
            numbers=renumbered,
            n_taken=max(self.n_taken, max(numbers) + 1),
            descriptions=tuple("" if label in labels else text for label, text in enumerate(self.descriptions)),
            names=tuple(name if label in labels else own for label, own in enumerate(self.names)),
        )

    def known_as(self, old: "LabelMap") -> "LabelMap":
        """Under the numbers and names that the same slices have in `old`. Only those it has not described change."""
        descriptions = []
        for label, (kept, text, number) in enumerate(
            zip(old.descriptions, self.descriptions, old.numbers, strict=True)
        ):
            stem = text.removesuffix(f" ({label})")
            descriptions.append(kept or (f"{stem} ({number})" if stem != text or text in old.descriptions else text))
        return replace(
            self, numbers=old.numbers, n_taken=old.n_taken, names=old.names, descriptions=tuple(descriptions)
        )

    def remoteness(self, rows: Matrix, labels: Labels) -> Vector:
        """How far each row is from the centre of its slice, in radii. It is 0 for a row in none."""
        if not len(self.radii) or not rows.shape[1]:
            return np.zeros(len(labels))

        def squares(start: int, stop: int, _: int) -> Vector:
            gaps = self.centres.take(labels[start:stop], axis=0)
            gaps -= rows[start:stop]
            return np.einsum("ij,ij->i", gaps, gaps)

        lengths = np.sqrt(np.concatenate(run_rows(squares, len(rows), -(-BLOCK_CELLS // rows.shape[1]))))
        return lengths / np.append(self.radii, np.inf)[labels]

    def is_sound(self) -> bool:
        return (
            self.noun in ("group", "segment")
            and is_within(self.numbers, self.n_taken)
            and 0 <= self.n_taken < 2**30
            and len(np.unique(self.numbers)) == len(self.numbers)
            and len(self.stabilities) in (0, len(self.numbers))
            and self.sizes.ndim == 1
            and is_within(self.sizes, 2**53, 1)
            and are_finite(self.centres)
            and bool((self.radii > 0).all())
        )


def label_maps_of(findings: Findings, placed: Mapping[str, Any], rows: Matrix) -> tuple[LabelMap, ...]:
    """For the groups and then the segments, where there are any: numbered by size, and with no name given."""
    found = {"group": findings.groups, "segment": findings.segments}
    return tuple(
        _label_map(noun, slices, placed[noun], rows)
        for noun, slices in found.items()
        if slices is not None and noun in placed
    )


def _label_map(noun: str, slices: Sequence[Group], labels: Labels, rows: Matrix) -> LabelMap:
    centres = np.zeros((len(slices), rows.shape[1]))
    radii = np.zeros(len(slices))
    sizes = np.array([each.size for each in slices], np.int64)
    for label, members in enumerate(members_of(labels)):
        some = rows[members[:: -(-len(members) // MOST_MEASURED_ROWS)]]
        centres[label] = some.mean(axis=0)
        some -= centres[label]
        radii[label] = np.sort(np.einsum("ij,ij->i", some, some))[int(0.99 * len(some))] ** 0.5
    # A few rows lie closer to their own average than the next ones will, and equal rows have no reach at all.
    radii = np.maximum(radii * (1 + 3 / sizes), max(sizes @ radii / max(sizes.sum(), 1) / 2, 0.1))
    numbers = np.arange(len(slices), dtype=np.int32)
    homes = np.array([each.id if each.group is None else each.group for each in slices], np.int32)
    descriptions = tuple(each.name for each in slices)
    names = ("",) * len(slices)
    stabilities = tuple(each.stability for each in slices)
    return LabelMap(noun, numbers, len(slices), descriptions, names, homes, sizes, centres, radii, stabilities)


def leading(label_maps: Sequence[LabelMap]) -> LabelMap:
    """What a bare number speaks of: the groups or, where there is only one, the segments."""
    return max(label_maps, key=lambda label_map: min(len(label_map.numbers), 2))


def finest(label_maps: Sequence[LabelMap]) -> LabelMap:
    """The segments, where they are finer than the groups."""
    return max(label_maps, key=lambda label_map: len(label_map.numbers))


def with_names(label_maps: tuple[LabelMap, ...], names: GivenNames) -> tuple[LabelMap, ...]:
    """The label maps with these names. Several slices may share one."""
    if names and not label_maps:
        raise InputError("This has no groups to name. Those come from explore, cluster and rfm.")
    given = {label_map.noun: list(label_map.names) for label_map in label_maps}
    for key, name in names.items():
        if not _KEY.fullmatch(str(key).strip()):
            raise InputError(f'A name goes to a number, as in 0=Regulars or "segment 2=Lapsed"; got "{key}".')
        label_map, label = find_slice(label_maps, key, leading(label_maps).noun)
        if not isinstance(name, str) or len(name) > MOST_NAME_LENGTH:
            raise InputError(f"The name for {key} must be a text of at most {MOST_NAME_LENGTH} characters.")
        given[label_map.noun][label] = " ".join(name.split())
    return tuple(replace(label_map, names=tuple(given[label_map.noun])) for label_map in label_maps)


def find_slice(label_maps: Sequence[LabelMap], key: Any, bare_noun: str) -> tuple[LabelMap, int]:
    """The label of "group 1", of "segment 2" or of a bare number, with its label map."""
    if not (parsed := _KEY.fullmatch(str(key).strip())):
        raise InputError(f'A {bare_noun} goes by its number, as in 2 or "{bare_noun} 2"; got "{key}".')
    noun = (parsed[1] or bare_noun).lower()
    number = int(parsed[2])
    for label_map in label_maps:
        if label_map.noun == noun and number in label_map.numbers:
            return label_map, label_map.numbers.tolist().index(number)
    there = [
        f"{label_map.noun}s {listed([str(number) for number in np.sort(label_map.numbers)], most=12)}"
        for label_map in label_maps
        if len(label_map.numbers)
    ]
    other = (
        ' For a segment, write "segment 2=NAME".'
        if not parsed[1] and noun == "group" != finest(label_maps).noun
        else ""
    )
    raise InputError(f"There is no {noun} {number}. There are {', and '.join(there) or 'none'}.{other}")


def given_names(label_maps: Sequence[LabelMap], labels: Mapping[str, Labels]) -> pl.Series:
    """For each row the name that was given to its segment or else to its group; null where neither has one."""
    last = label_maps[-1]
    names = [
        name or (label_maps[0].names[home] if len(label_maps) > 1 else "") or None
        for name, home in zip(last.names, last.homes.tolist(), strict=True)
    ]
    return pl.Series([*names, None], dtype=pl.String).gather(labels[last.noun])
