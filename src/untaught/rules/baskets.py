"""The one encoding of baskets, and the way to it from lists and matrices."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices, is_sparse
from untaught.core.errors import InputError, LimitError, unknown_name
from untaught.core.limits import require_memory
from untaught.core.messages import Message
from untaught.kernels.baskets import Occurrences, copy_baskets, drop_repeats, number_words, set_bits, transpose

MOST_CELLS = 2**31 - 1
PLAIN_BASKETS = tuple, set, frozenset
NUMPY_ITEMS = np.number, np.str_


@dataclass(frozen=True)
class Baskets:
    """Sets of items. Basket `b` holds the codes `items[offsets[b]:offsets[b + 1]]`, each once.

    Attributes:
        labels: The item that each code stands for: rising int64, or objects.
        counts: How many baskets hold each code.
    """

    offsets: Indices
    items: Array
    labels: Array
    counts: Indices

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Indices:
        """How many items each basket holds."""
        return np.diff(self.offsets)

    def code(self, item: Any) -> int:
        """The code of an item, which may be given as text in any case. An unknown item raises an `InputError`."""
        held = np.flatnonzero(self.counts).tolist()
        codes = dict(zip(self.labels[held].tolist(), held, strict=True))
        if item in codes:
            return codes[item]
        folded = {str(label).casefold().replace(" ", ""): code for label, code in codes.items()}
        if (wanted := str(item).casefold().replace(" ", "")) in folded:
            return folded[wanted]
        containing = [str(label) for label in codes if str(item).casefold() in str(label).casefold()]
        raise unknown_name("item", str(item), containing or map(str, codes))

    def holders(self, code: int) -> Indices:
        """The baskets that hold an item."""
        return np.searchsorted(self.offsets, np.flatnonzero(self.items == code), side="right") - 1

    def take(self, chosen: Array) -> Baskets:
        """Some of the baskets, with the same codes."""
        offsets = np.concatenate(([0], np.cumsum(self.sizes[chosen])))
        items = np.empty(offsets[-1], np.uint32)
        counts = np.zeros_like(self.counts)
        copy_baskets(self.offsets, self.items, chosen.astype(np.int64), items, counts)
        return Baskets(offsets, items, self.labels, counts)

    def occurrences(self, codes: Indices) -> Occurrences:
        """The baskets by rank, which is an item's place among `codes`."""
        rank_of = np.full(len(self.labels), -1, np.int32)
        rank_of[codes] = np.arange(len(codes))
        starts = np.concatenate(([0], np.cumsum(self.counts[codes])))
        holders, spans, ranks = (np.empty(shape, np.uint32) for shape in (starts[-1], (starts[-1], 2), starts[-1]))
        out = Occurrences(starts, holders, spans, ranks)
        transpose(self.offsets, self.items, rank_of, starts.copy(), np.empty((len(self), 2), np.uint32), out)
        return out

    def bitmaps(self, codes: Array, places: Indices | None = None) -> Array:
        """A row of bits for each of `codes`. Each basket has the bit of its number, or of its entry in `places`."""
        places = np.arange(len(self)) if places is None else places
        shape = len(codes), int(places.max(initial=0)) // 64 + 1
        require_memory(8 * shape[0] * shape[1], f"Indexing {len(codes):,} items", Message("Raise {min_support}."))
        row_of = np.full(len(self.labels), -1)
        bitmaps = np.zeros(shape, np.int64)
        row_of[codes] = np.arange(len(codes))
        set_bits(self.offsets, self.items, row_of, places, bitmaps)
        return bitmaps


def from_codes(sizes: Array, codes: Array, labels: Array | Sequence[Any]) -> Baskets:
    """Baskets from their sizes and their codes end to end, in which an item may repeat."""
    if len(codes) > MOST_CELLS:
        raise LimitError(f"The baskets hold {len(codes):,} items; the limit is {MOST_CELLS:,}. Use a sample of them.")
    offsets = np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
    items = codes.astype(np.uint32)
    counts = np.zeros(len(labels), np.int64)
    drop_repeats(offsets, items, np.zeros_like(counts), counts)
    labels = labels if isinstance(labels, np.ndarray) else np.fromiter(labels, object, len(labels))
    return Baskets(offsets, items[: offsets[-1]], labels, counts)


def from_lists(baskets: Iterable[Any]) -> Baskets:
    """Baskets from any iterable of iterables, each read once. None and NaN are not items."""
    if not isinstance(baskets, Iterable):
        raise InputError(f"Baskets must be lists of items, a matrix, a table or a file; got {baskets!r}.")
    cells, ends = _end_to_end(iter(baskets.values() if isinstance(baskets, Mapping) else baskets))
    offsets = np.frombuffer(array("q", ends), np.int64)
    if isinstance(cells, array) and cells:
        numbers = np.frombuffer(cells, np.uint32)
        if (largest := int(numbers.max())) <= len(numbers) + 100_000:  # small whole numbers are their own codes
            return from_codes(np.diff(offsets), numbers, np.arange(largest + 1))
    codes, labels = _encode(cells)
    if (missing := np.flatnonzero(codes < 0)).size:
        offsets = offsets - np.searchsorted(missing, offsets)
        codes = np.delete(codes, missing)
    return from_codes(np.diff(offsets), codes, labels)


def from_matrix(matrix: Any, labels: Sequence[Any] | None = None) -> Baskets:
    """Baskets from a dense or sparse matrix, in which a cell above zero says that its row holds its column."""
    if matrix.ndim != 2:
        raise InputError(f"A matrix of baskets has a row a basket and a column an item; got {matrix.ndim}D.")
    if is_sparse(matrix):
        held = matrix.tocsr(copy=True) > 0
        sizes = np.diff(held.indptr)
        codes = held.indices
    else:
        held = np.asarray(matrix) > 0
        sizes = held.sum(axis=1)
        codes = np.flatnonzero(held) % max(held.shape[1], 1)
    return from_codes(sizes, codes, np.arange(matrix.shape[1]) if labels is None else labels)


def from_array(cells: Array) -> Baskets:
    """An array of 0 and 1 is a matrix; in any other, a row lists its items."""
    if cells.ndim == 2 and cells.dtype.kind in "biuf":
        if ((cells == 0) | (cells == 1) | np.isnan(cells)).all():
            return from_matrix(cells)
        if ((cells == 0).sum(axis=1) > 1).any():
            raise InputError(
                "The array has repeated zeros and numbers other than 1, so it could hold quantities or item numbers. "
                "Pass X > 0 for quantities, or X.tolist() for item numbers."
            )
    return from_lists(cells.tolist())


def _end_to_end(baskets: Iterator[Any]) -> tuple[Sequence[Any], list[int]]:
    """All items, and where each basket ends. While they are whole numbers they go straight into an array."""
    numbers = array("I")
    ends = [0]
    for basket in baskets:
        items = basket if type(basket) is list else _items_of(basket)
        try:
            numbers.fromlist(items)
        except (TypeError, OverflowError):
            cells = numbers.tolist() + items
            break
        ends.append(len(numbers))
    else:
        return numbers, ends
    ends.append(len(cells))
    for basket in baskets:
        cells += basket if type(basket) is list else _items_of(basket)
        ends.append(len(cells))
    return cells, ends


def _items_of(basket: Any) -> list[Any]:
    if isinstance(basket, PLAIN_BASKETS):
        return list(basket)
    if isinstance(basket, np.ndarray):
        return basket.tolist()
    if isinstance(basket, Mapping):
        return [item for item, quantity in basket.items() if quantity]
    if _is_missing(basket):
        return []
    if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
        raise InputError(f'Each basket must be a list of items, such as ["bread", "milk"]; got {basket!r}.')
    return list(basket)


def _encode(cells: Sequence[Any]) -> tuple[Array, list[Any]]:
    """Codes that follow the items' own order, so that the order of the baskets changes nothing; -1 where missing."""
    arrivals, seen = _number_texts(cells) or _number_objects(cells)
    labels = [item for item in seen if type(item) is str or not _is_missing(item)]
    try:
        labels.sort()
    except TypeError:
        labels.sort(key=lambda item: (type(item).__name__, repr(item)))
    code_of = np.full(len(seen), -1, np.int32)
    code_of[[seen[item] for item in labels]] = np.arange(len(labels))
    return code_of.take(arrivals), [item.item() if isinstance(item, NUMPY_ITEMS) else item for item in labels]


def _number_texts(cells: Sequence[Any]) -> tuple[Indices, dict[Any, int]] | None:
    """`_number_objects` for the usual case that all items are text, in a third of the time."""
    try:
        text = np.frombuffer(("\0".join(cells) + "\0").encode(), np.uint8)
    except (TypeError, UnicodeError):
        return None
    if len(text) - np.count_nonzero(text) != len(cells):
        return None
    slots = np.zeros(2 << len(cells).bit_length(), np.uint32)
    firsts = np.empty((len(cells), 2), np.int64)
    arrivals = np.empty(len(cells), np.int64)
    n_distinct = number_words(text, slots, firsts, arrivals)
    return arrivals, {cells[first]: arrival for arrival, first in enumerate(firsts[:n_distinct, 0].tolist())}


def _number_objects(cells: Sequence[Any]) -> tuple[Indices, dict[Any, int]]:
    """Each cell's number, and each item's, in order of arrival."""
    seen: dict[Any, int] = defaultdict(count().__next__)
    try:
        return np.fromiter(map(seen.__getitem__, cells), np.int64, len(cells)), seen
    except TypeError as error:
        raise InputError(f"An item must be text, a number or another hashable value ({error}).") from error


def _is_missing(item: Any) -> bool:
    if isinstance(item, float | np.floating):
        return bool(np.isnan(item))
    return item is None or type(item).__name__ in ("NAType", "NaTType")
