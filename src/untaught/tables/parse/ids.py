"""Columns that say who or what: each ID in its own spelling, and a code for each row."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Labels
from untaught.core.errors import InputError
from untaught.core.wording import counted
from untaught.tables.parse.distinct import factorise
from untaught.tables.parse.labels import as_strings, merged_remark, na_remark
from untaught.tables.parse.words import MISSING, PADDING, names_among, quoted, such_as

EXPORTED_FLOAT = r"^(-?(?:0|[1-9][0-9]*))[.,]00?$"
TRUE_FRACTION = r"^-?[0-9]+[.,][0-9]*[1-9][0-9]*$"
GROUPED = r"^(?:[0-9]{1,3}|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]{0,2}(?:[ '][0-9]{3})+)$"
EXPONENT = r"^[1-9](?:[.,][0-9]+)?[eE]\+[0-9]{1,2}$"
ROUNDED = r"^[1-9][.,][0-9]{2,5}E\+(?:1[1-9]|[2-9][0-9])$"  # how a spreadsheet saves more than eleven digits
NAME = r"^[^0-9]{3,}$|[ @]"
EMAIL = r"^\S+@\S+\.\w+$"
INNER_CAPITAL = r"\p{Ll}\S*\p{Lu}"
MISSING_OR_NAME = ("Na", "Nan", "Nat")
WIDE_DIGITS = dict(zip("０１２３４５６７８９", "0123456789", strict=True))
FEW = 0.1


@dataclass(frozen=True)
class Ids:
    """A column of IDs.

    Attributes:
        names: The different IDs as strings, sorted: by size where all are digits.
        codes: Each row's place in `names`, or -1 where it is blank.
        remarks: The guesses that were made.
    """

    names: pl.Series
    codes: Labels
    remarks: tuple[str, ...] = ()

    @property
    def n_blank(self) -> int:
        """The number of rows with no ID."""
        return int(np.count_nonzero(self.codes < 0))

    @property
    def keys(self) -> pl.Series:
        """What each ID is known by in another file, where a name's commonest spelling may differ."""
        folded = _key(self.names)
        return folded.zip_with(folded.str.contains(NAME) & folded.is_unique(), self.names)

    def places(self, names: pl.Series) -> Labels:
        """Where each of `names` is among these, or -1."""
        own = pl.int_range(len(self.names), dtype=pl.Int32, eager=True)
        return names.replace_strict(self.names, own, default=-1, return_dtype=pl.Int32).to_numpy(writable=True)


def read_ids(cells: pl.Series, like: pl.Series | None = None) -> Ids:
    """Codes keep their case and their leading zeros, and names take their commonest spelling.

    17850.0 is 17850, unless other IDs have true fractions. `like` are another file's IDs: one that is spelled a little
    differently here takes the spelling it has there.

    >>> ids = read_ids(pl.Series(["17850.0", "007", None, "7", " 17850"]))
    >>> ids.names.to_list(), ids.codes.tolist()
    (['7', '007', '17850'], [2, 1, -1, 0, 2])
    >>> read_ids(pl.Series(["green tea", "Green  Tea", "green tea", "8"]), like=pl.Series(["008"])).names.to_list()
    ['008', 'green tea']
    """
    cells = cells if cells.dtype.is_numeric() else as_strings(cells)
    starts = cells.ne_missing(cells.shift()).scatter(0, True)  # an invoice's lines come together
    distinct, codes = factorise(cells.filter(starts))
    lengths = np.diff(np.flatnonzero(starts.to_numpy()), append=len(cells))
    if distinct.dtype.is_float():
        distinct = distinct.fill_nan(None)
        whole = distinct.cast(pl.Int64, strict=False)
        distinct = whole if whole.cast(distinct.dtype).equals(distinct) else distinct  # never 1.2e+16
    spelled = as_strings(distinct)
    remarks = []
    if not _are_digits(spelled):
        is_na = spelled.eq_missing("NA").to_numpy()
        spelled = _as_whole_numbers(_tidied(spelled))
        if spelled.filter(is_na).has_nulls():
            remarks.append(na_remark(int(lengths[is_na[codes]].sum())))
        spelled = _merged(spelled, pl.Series(np.bincount(codes, lengths)), remarks)
    if like is not None:
        spelled = _respelled(spelled, like, remarks)
    names = spelled.drop_nulls().unique().sort()
    if _are_digits(names):
        names = names.gather(np.argsort(names.str.len_bytes().to_numpy(), kind="stable"))
    return Ids(names, np.repeat(Ids(names, codes).places(spelled)[codes], lengths), tuple(remarks))


def id_keys(cells: pl.Series) -> pl.Series:
    """For each row the key of its ID, or null. A name has the same key in every piece of a file.

    >>> id_keys(pl.Series(["User Aa", "17850.0", None, "user aa"])).to_list()
    ['user aa', '17850', None, 'user aa']
    """
    ids = read_ids(cells)
    return ids.keys.gather(pl.Series(ids.codes).replace(-1, None))


def _are_digits(spelled: pl.Series) -> bool:
    return spelled.str.contains("^[0-9]+$").all()


def _tidied(spelled: pl.Series) -> pl.Series:
    """With plain letters and single spaces, and null for a missing one."""
    if spelled.str.contains("[^ -~]|  ").any():
        spelled = spelled.str.normalize("NFC").str.replace_many(WIDE_DIGITS).str.replace_all(r"\s+", " ")
    spelled = spelled.str.strip_chars(PADDING)
    is_missing = spelled.str.to_lowercase().is_in(list(MISSING)).fill_null(False)
    if is_missing.any():
        names = names_among(spelled.unique())
        others = spelled.filter(~is_missing).drop_nulls()
        if len(others) > 1 and others.str.contains(r"^\p{Lu}\p{Ll}*$").sum() > len(others) / 2:
            names.update(MISSING_OR_NAME)
        is_missing &= ~spelled.is_in(list(names)).fill_null(False) if names else True
    return spelled.set(is_missing, None)


def require_unrounded(spelled: pl.Series) -> None:
    """Refuse IDs that have lost their last digits."""
    if len(rounded := spelled.filter(spelled.str.contains(ROUNDED))):
        raise InputError(
            f'Column "{spelled.name}" has IDs such as {quoted(rounded[0])}, which a spreadsheet has rounded, so that '
            "different ones look alike. Export them again, with the column formatted as text."
        )


def _as_whole_numbers(spelled: pl.Series) -> pl.Series:
    """Undo what a program did to IDs that it took for amounts."""
    if not spelled.str.contains("[.,+ ']").any():
        return spelled
    require_unrounded(spelled)
    if len(short := spelled.filter(spelled.str.contains(EXPONENT))):
        numbers = short.str.replace(",", ".").cast(pl.Float64)
        is_whole = (numbers == numbers.floor()) & (numbers < 2**53)
        spelled = spelled.replace(
            dict(zip(short.filter(is_whole), map(str, numbers.filter(is_whole).cast(pl.Int64)), strict=True))
        )
    if spelled.str.contains(GROUPED).all():
        return spelled.str.replace_all("[, ']", "")
    return spelled if spelled.str.contains(TRUE_FRACTION).any() else spelled.str.replace(EXPORTED_FLOAT, "$1")


def _key(spelled: pl.Series) -> pl.Series:
    plain = spelled.str.normalize("NFKC") if spelled.str.contains("[^ -~]").any() else spelled
    return plain.str.to_lowercase().str.strip_suffix(".")


def _merged(spelled: pl.Series, counts: pl.Series, remarks: list[str]) -> pl.Series:
    """Names that differ only in case are one. Codes are not: short links and many databases tell them apart so."""
    keys = _key(spelled)
    if keys.n_unique() == spelled.n_unique():
        return spelled
    totals = pl.DataFrame({"id": spelled, "key": keys, "n": counts}).drop_nulls().group_by("id", "key").sum()
    is_upper = pl.col("id") == pl.col("id").str.to_uppercase()
    ranked = totals.sort(-pl.col("n"), is_upper, "id")
    others = ranked.with_columns(usual=pl.first("id").over("key")).filter(pl.col("id") != pl.col("usual")).sort("id")
    is_name = others["key"].str.contains(NAME) & (
        totals["id"].str.contains(INNER_CAPITAL).sum() < 2 + FEW * len(totals)
    )
    is_name |= others["key"].str.contains(EMAIL)
    names = others.filter(is_name)
    codes = others.filter(~is_name)
    if len(names):
        remarks.append(merged_remark(len(names), names["id"][0], names["usual"][0]))
    if len(codes):
        example = f"{quoted(codes['id'][0])} and {quoted(codes['usual'][0])}"
        remarks.append("Codes that differ only in case" + such_as(example) + " were kept apart.")
    return spelled.replace(names["id"], names["usual"])


def _respelled(spelled: pl.Series, like: pl.Series, remarks: list[str]) -> pl.Series:
    """Where each side has just one ID of the same letters or number, and the other side lacks it, the two are one."""

    def unmatched(own: pl.Series, other: pl.Series) -> pl.DataFrame:
        keys = _key(own).str.replace(r"^([1-9][0-9]{0,2})\.([0-9]{3})$", "$1$2").str.replace("^0+([0-9]+)$", "$1")
        return pl.DataFrame({"id": own, "key": keys}).filter(keys.is_unique() & ~own.is_in(other.implode()))

    own = spelled.drop_nulls().unique()
    if own.is_in(like.implode()).all():
        return spelled
    pairs = unmatched(own, like).join(unmatched(like, own), on="key").sort("id")
    if len(pairs):
        example = f"{quoted(pairs['id'][0])} as {quoted(pairs['id_right'][0])}"
        remarks.append(f"{counted(len(pairs), 'ID')} took the log's spelling" + such_as(example, "") + ".")
    return spelled.replace(pairs["id"], pairs["id_right"])
