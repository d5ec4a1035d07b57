"""Rows that each name an item and its basket, or list some items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices
from untaught.core.errors import OptionError, unknown_name
from untaught.core.wording import counted, listed
from untaught.rules.read import forms
from untaught.rules.read.from_table import coded
from untaught.tables.hints import match_names, name_key
from untaught.tables.parse.ids import id_keys, require_unrounded
from untaught.tables.parse.labels import as_strings
from untaught.tables.parse.numerals import to_numerals
from untaught.tables.table import ColumnSpec

LISTED_ITEM = r""""(?:[^"\\]|\\.)*"|'[^']*'|[^\[\],\s][^\[\],]*"""
KEY_JOINT = "\x1f"  # between the parts of a key; no cell holds it


@dataclass(frozen=True)
class LongForm:
    """Rows that each name an item, or list some.

    Attributes:
        rows: For each of `items`, its basket's place in `keys` or else its row; -1 to leave it out.
        n_unsold: By column of quantities, the rows in which it is not above 0.
    """

    rows: Array
    items: pl.Series
    keys: pl.Series | None = None
    n_blank: int = 0
    n_unsold: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, cells: pl.DataFrame, basket: Sequence[str], item: str) -> "LongForm":
        """With no `basket`, each row is one."""
        items = cells[column_named(item, cells)]
        if not basket:
            return cls(*split_lists(items))
        names = list(dict.fromkeys(column_named(name, cells) for name in basket))
        if items.name in names:
            raise OptionError('{basket} and {item} both name "{name}". They must be two columns.', name=items.name)
        if items.dtype == pl.String:
            require_unrounded(items)
        tidy = _key([cells[name] for name in names])
        rows = coded(tidy)[0].copy()
        n_unsold = Counter()
        n_blank = int(((rows < 0) | items.is_null().to_numpy()).sum())
        for name in (name for name in cells.columns if name_key(name) in ("quantity", "qty")):
            unsold = to_numerals([cells[name]])[name].values <= 0
            if name not in (*names, items.name) and unsold.any():
                rows[unsold] = -1
                n_unsold[name] = int(unsold.sum())
        return cls(rows, items, tidy.drop_nulls().unique().sort(), n_blank, n_unsold)

    def described(self, columns: Sequence[str]) -> tuple[list[str], tuple[ColumnSpec, ...]]:
        """Notes on how the rows were read, and what each of the source's `columns` was used for."""
        item = self.items.name
        uses = {item: "The items."} | dict.fromkeys(self.n_unsold, "Rows in which it is not above 0 were left out.")
        if self.keys is None:
            notes = [f'Each row was read as one basket, with its items in "{item}".']
        else:
            names = self.keys.name.split(KEY_JOINT)
            uses |= dict.fromkeys(names, "Says which basket a row belongs to.")
            same = listed([f'"{name}"' for name in names])
            notes = [f'Rows with the same {same} were read as one basket, of the items in "{item}".']
        if self.n_blank:
            notes.append(f"Left out {counted(self.n_blank, 'row')} with no basket or no item.")
        for name, count in self.n_unsold.items():
            notes.append(f'Left out {counted(count, "row")}, such as returns, with "{name}" 0 or less.')
        specs = tuple(
            ColumnSpec(name, "category", uses[name]) if name in uses else ColumnSpec(name, "ignored", "Not needed.")
            for name in columns
        )
        return notes, specs


def _key(parts: Sequence[pl.Series]) -> pl.Series:
    """One value for each basket, and a blank where any of its columns has one."""
    tidy = [id_keys(part) if part.dtype in (pl.String, pl.Categorical) else part for part in parts]
    joined = (
        tidy[0] if len(tidy) == 1 else pl.select(pl.concat_str(map(as_strings, tidy), separator=KEY_JOINT)).to_series()
    )
    return joined.alias(KEY_JOINT.join(part.name for part in parts))


def column_named(name: str, cells: pl.DataFrame) -> str:
    """The column that a user means by `name`."""
    if not (found := match_names([name], cells.columns)):
        raise unknown_name("column", name, cells.columns)
    return found[name]


def split_lists(cells: pl.Series) -> tuple[Indices, pl.Series]:
    """The items inside each cell, and the number of each one's row."""
    if forms.is_bracketed(cells):
        items = as_strings(cells).str.extract_all(LISTED_ITEM)
        items = items.list.eval(pl.element().str.replace(r"""^["'](.*)["']$""", "$1"))
    elif separator := forms.list_separator(cells):
        items = as_strings(cells).str.split(separator).list.eval(pl.element().str.strip_chars())
    else:
        raise OptionError(
            'The cells of "{name}" are single items. Name the column of baskets with {basket}.', name=cells.name
        )
    sizes = items.list.len().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(items)), sizes), items.filter(sizes > 0).explode()
