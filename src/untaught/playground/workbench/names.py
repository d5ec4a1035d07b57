"""A name is given to rows, not to a number. In each result it goes to the group that has much the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from untaught.commands.result import Result
from untaught.core.arrays import Array, Labels
from untaught.core.errors import InputError, require_choice
from untaught.model.label_map import MOST_NAME_LENGTH
from untaught.store.rows_file import our_column

SAME_GROUP = 0.8  # the share of their rows that two groups have in common, for a name to pass from one to the other


@dataclass(frozen=True)
class Name:
    """`members` is a packed mask over the rows that `among` stands for."""

    text: str
    among: str
    members: bytes = field(repr=False)


@dataclass(frozen=True)
class Slices:
    """A result's groups and segments that can be named, by keys such as "segment 2". No two have the same rows."""

    among: str
    sizes: dict[str, int]
    labels: dict[str, Labels]

    @classmethod
    def of(cls, result: Result, among: str) -> "Slices":
        """None, for a result that places rows by a model or has no model."""
        if result.model is None or result.command == "apply":
            return cls(among, {}, {})
        segments = (result.segments or ()) if result.findings.is_cut else ()
        homes = [segment.group for segment in segments]
        groups = [group for group in result.groups or () if homes.count(group.id) != 1]
        found = {noun: slices for noun, slices in {"group": groups, "segment": segments}.items() if slices}
        sizes = {f"{noun} {each.id}": each.size for noun, slices in found.items() for each in slices}
        return cls(among, sizes, {noun: our_column(result.rows, noun).to_numpy() for noun in found})

    def checked(self, keys: Sequence[str]) -> tuple[str, ...]:
        """At least one key, and none that is unknown."""
        return tuple(require_choice("The group", key, self.sizes) for key in keys or [""])

    def members(self, key: str) -> Array:
        """A mask of one's rows."""
        noun, number = require_choice("The group", key, self.sizes).split()
        return self.labels[noun] == int(number)

    def matched(self, names: Sequence[Name]) -> dict[str, Name]:
        """By key, the name that fits best and, of equals, the latest."""
        fits = [
            (share, at, key)
            for at, name in enumerate(names)
            if name.among == self.among
            for key, share in self._shares(name).items()
            if share >= SAME_GROUP
        ]
        found: dict[str, Name] = {}
        for _, at, key in sorted(fits, reverse=True):
            if key not in found and names[at] not in found.values():
                found[key] = names[at]
        return dict(sorted(found.items()))

    def waiting(self, names: Sequence[Name]) -> list[str]:
        """The names that were given to these rows, and fit none of their groups now."""
        used = {name.text for name in self.matched(names).values()}
        return list(dict.fromkeys(name.text for name in names if name.among == self.among and name.text not in used))

    def renamed(self, names: Sequence[Name], key: str, text: str) -> tuple[Name, ...]:
        """`names`, with `text` in the place of the one that `key` has. An empty text only takes that away."""
        if len(text) > MOST_NAME_LENGTH:
            raise InputError(f"A name may have at most {MOST_NAME_LENGTH} characters.")
        name = Name(" ".join(text.split()), self.among, np.packbits(self.members(key)).tobytes())
        outdated = self.matched(names).get(key)
        return (*(each for each in names if each != outdated), *[name] * bool(name.text))

    def _shares(self, name: Name) -> dict[str, float]:
        """The Jaccard index with each that has any of the name's rows."""
        shares = {}
        for noun, labels in self.labels.items():
            own = labels[np.unpackbits(np.frombuffer(name.members, np.uint8), count=len(labels)).view(bool)]
            for number, n_shared in zip(*np.unique(own, return_counts=True), strict=True):
                if size := self.sizes.get(key := f"{noun} {number}"):
                    shares[key] = n_shared / (len(own) + size - n_shared)
        return shares
