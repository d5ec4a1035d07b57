"""The files of SPSS, Stata and SAS, in which a codebook says what the stored numbers mean."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from untaught.core.errors import InputError
from untaught.core.extras import require_extra
from untaught.tables.formats.files import labelled_format
from untaught.tables.formats.frames import UNREADABLE, from_frame
from untaught.tables.grid import Records
from untaught.tables.hints import match_names
from untaught.tables.limits import require_size
from untaught.tables.parse.scales import is_no_answer, scale_places
from untaught.tables.table import ColumnSpec
from untaught.tables.wishes import Wish

Labels = dict[Any, str]  # by code

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")  # the reader spells Stata's missing code .a as MISSING_a
LABELLED_SHARE = 0.75  # of the codes: a scale labelled at every other step, 3 of 5, stays numbers
STRAY_SHARE = 0.02  # of the rows: a mistyped code does not undo a codebook
TRANSPORT_RECORD = 80  # bytes, to which SAS pads a transport file


def read_labelled(content: bytes, path: Path, roles: Mapping[str, str]) -> Records:
    """The rows with labels in the place of codes, and blanks for the codes that are declared missing.

    `roles` can ask for a column's codes as numbers, or for its labels in the order of their codes.
    """
    require_extra("stats", f'Reading "{path.name}"')
    from polars_readstat import ScanReadstat

    suffix = labelled_format(content)
    damaged = f'"{path.name}" is damaged or cut short. Copy or save it again.'
    if _is_cut_short(content, suffix):
        raise InputError(damaged)
    try:
        # With the bytes given, the reader opens no path, and takes only the format from its name.
        reader = ScanReadstat(
            f"table.{suffix}",
            data=content,
            preserve_order=True,
            missing_string_as_null=True,
            catalog=_catalog(path) if suffix in ("sas7bdat", "xpt") else None,
        )
        require_size(reader.metadata.get("row_count") or 0, len(reader.schema))
        cells = reader.df.collect()
    except InputError:
        raise
    except (*UNREADABLE, RuntimeError, ValueError) as error:
        raise InputError(damaged) from error
    variables = {each["name"]: each for each in reader.metadata.get("variables", ())}
    formats = reader.catalog_labels or {}
    asked = {name: Wish.of(name, roles[given]).role for given, name in match_names(roles, cells.columns).items()}
    columns = []
    for codes in cells:
        variable = variables.get(codes.name, {})
        labels = _by_code(variable.get("value_labels") or formats.get(codes.name, {}), codes, variable)
        is_ordinal = variable.get("measure") == "Ordinal"
        columns.append(_decoded(_as_entered(codes), labels, is_ordinal, asked.get(codes.name, "")))
    return from_frame(pl.DataFrame(columns))


def earlier_roles(specs: Sequence[ColumnSpec]) -> dict[str, str]:
    """The roles that give codes where an earlier table had codes, whichever of them the new rows happen to have."""
    return {spec.name: "number" if all(map(NUMBER.fullmatch, spec.levels)) else "category" for spec in specs}


def _is_cut_short(content: bytes, suffix: str) -> bool:
    """The reader would lose the last rows of a transport file in silence, and the labels that end a Stata file."""
    if suffix == "xpt":
        return len(content) % TRANSPORT_RECORD > 0
    return content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-100:]


def _catalog(path: Path) -> dict[str, Labels] | None:
    """SAS keeps labels in a file of their own, named after the table or by its default."""
    from polars_readstat import read_sas7bcat

    for catalog in path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"):
        if catalog.is_file():
            try:
                return read_sas7bcat("labels.sas7bcat", data=catalog.read_bytes())
            except (*UNREADABLE, RuntimeError, ValueError) as error:
                raise InputError(
                    f'The labels in "{catalog.name}" cannot be read. Copy it again, or move it.'
                ) from error
    return None


def _by_code(labels: Mapping[Any, str], codes: pl.Series, variable: Mapping[str, Any]) -> Labels:
    """In the order of the codes, and without those that SPSS declares missing: a range, and single ones."""
    if not codes.dtype.is_numeric():
        is_text = codes.dtype == pl.String
        missing = variable.get("missing_strings", ())
        return {code: label for code, label in sorted(labels.items()) if code not in missing} if is_text else {}
    singles = variable.get("missing_doubles", [])
    low, high, *singles = singles if variable.get("missing_range") else (1, 0, *singles)
    numbered = sorted((float(code), label) for code, label in labels.items() if NUMBER.fullmatch(str(code)))
    return {code: label for code, label in numbered if label and not low <= code <= high and code not in singles}


def _as_entered(codes: pl.Series) -> pl.Series:
    """SPSS and SAS store every number as a float, IDs and counts too. In Stata's short floats, 5.1 is 5.0999999."""
    codes = codes.cast(pl.String).cast(pl.Float64) if codes.dtype == pl.Float32 else codes
    whole = codes.cast(pl.Int64, strict=False) if codes.dtype.is_float() else codes
    return whole if whole.cast(codes.dtype).equals(codes) else codes


def _decoded(codes: pl.Series, labels: Labels, is_ordinal: bool, role: str) -> pl.Series:
    """Labels, unless they only mark a few values of an amount, such as "Refused" among ages or a rating's ends."""
    if not labels:
        return codes
    keys = codes.cast(pl.Float64) if codes.dtype.is_numeric() else codes
    answers = {code: label for code, label in labels.items() if not is_no_answer(label)}
    is_amount = role == "number" or (not role and _are_marks(keys, labels, len(answers)))
    if codes.dtype.is_numeric() and is_amount:
        return codes.set(keys.is_in([code for code in labels if code not in answers]).fill_null(False), None)
    present = keys.drop_nulls().unique().to_list()
    names = {code: labels.get(code) or _spelled(code) for code in sorted({*labels, *present})}
    cells = keys.replace_strict(names, default=None, return_dtype=pl.String)
    # Regions have codes too, so where no order is declared the words must be those of a numbered scale.
    has_order = is_ordinal or role in ("ordered", "cyclic")
    if has_order or scale_places([f"{_spelled(code)} - {label}" for code, label in answers.items()]):
        return cells.cast(pl.Enum(list(dict.fromkeys(names.values()))))
    return cells


def _are_marks(codes: pl.Series, labels: Labels, n_answers: int) -> bool:
    bare = codes.filter(~codes.is_in(list(labels)))
    n_bare = bare.n_unique()
    are_strays = n_bare < n_answers and len(bare) <= STRAY_SHARE * codes.count()
    return not (are_strays or n_answers > LABELLED_SHARE * (n_answers + n_bare))


def _spelled(code: float | str) -> str:
    return code if isinstance(code, str) else f"{code:.15g}"
