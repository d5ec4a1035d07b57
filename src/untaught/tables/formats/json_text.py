"""JSON Lines, and JSON in each of the shapes that pandas and web services write."""

import io
import json
import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from untaught.core.errors import InputError, LimitError
from untaught.core.limits import require_memory
from untaught.core.messages import Assumption
from untaught.tables.formats.frames import UNREADABLE, from_frame
from untaught.tables.grid import Records
from untaught.tables.hints import distinct_names
from untaught.tables.limits import MAX_JSON_DEPTH, MAX_LINE_LENGTH, require_short_lines, require_size
from untaught.tables.parse.words import quoted

JSON_START = re.compile(r'(?:(?://|```).*\n)*\s*(?:(?:\[\s*)?\{\s*["}]|\[\s*\[)')
ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*\{")
NEXT_OBJECT = re.compile(r"\}\s*\n\s*\{")  # one document would have a comma between them
NOT_BLANK = re.compile(r"\S")
KEY = r'"[^"\\]*"\s*:'
NOT_FINITE = re.compile(r'(?<=":) ?(?:NaN|-?Infinity)(?=\s*[,}])')  # Python writes these, though JSON has none
NO_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
BYTES_PER_CHARACTER = 20  # as Python's objects, a number of a few digits and its key take about a hundred
BY_INNER_KEYS = Assumption(
    "The inner keys of the JSON were taken as the rows; if they are the columns, pass {transpose}."
)
BY_OUTER_KEYS = Assumption(
    "The outer keys of the JSON were taken as the rows; if they are the columns, pass {transpose}."
)


def is_json(text: str) -> bool:
    """Whether a text starts as JSON does."""
    return JSON_START.match(text) is not None


def read_json(text: str, name: str) -> Records:
    """The rows of JSON Lines, or of one document.

    >>> read_json('{"age": {"0": 31, "1": 45}, "town": {"0": "Ely", "1": null}}', "people.json").cells.rows()
    [(31, 'Ely'), (45, None)]
    """
    is_lines = NEXT_OBJECT.search(text) is not None
    if is_lines:
        require_short_lines(text)
    _require_modest(text, name)
    try:
        if is_lines or ARRAY_OF_OBJECTS.match(text):
            return from_frame(_objects(text, is_lines))
        require_memory(len(text) * BYTES_PER_CHARACTER, f'Reading "{name}"', "Save it as JSON Lines or Parquet.")
        return _from_document(json.loads(text))
    except InputError:
        raise
    except (*UNREADABLE, ValueError) as error:
        why = _first_fault(text) or f"{str(error).splitlines()[0][:80]}. Each key must keep one shape"
        raise InputError(f'"{name}" cannot be read as JSON or JSON Lines: {why}.') from error


def _first_fault(text: str) -> str:
    """Where the text stops being JSON, which Polars does not say; empty if it never does."""
    decoder = json.JSONDecoder(object_pairs_hook=len, parse_int=len)  # which keeps nothing
    at = 0
    try:
        while start := NOT_BLANK.search(text, at):
            _, at = decoder.raw_decode(text, start.start())
    except json.JSONDecodeError as fault:
        rest = text[fault.pos : fault.pos + 100].partition("\n")[0]
        found = f"has {quoted(rest)} at character {fault.colno:,}" if rest else "ends too early"
        return f"line {fault.lineno:,} {found} ({fault.msg.removesuffix(' at').lower()})"
    return ""


def _require_modest(text: str, name: str) -> None:
    """Polars' memory grows steeply with the depth, so it is counted first, from the brackets outside quotes."""
    content = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    starts = range(0, len(content) - MAX_LINE_LENGTH, MAX_LINE_LENGTH // 2)
    if any(all(content.find(mark, at, at + MAX_LINE_LENGTH) < 0 for mark in (b'"', b"[")) for at in starts):
        raise LimitError(
            f'"{name}" has a text or a list of over {MAX_LINE_LENGTH:,} characters, the limit. Shorten it.'
        )
    marks = np.frombuffer(content.translate(None, NO_STRUCTURE), np.uint8)
    is_quote = marks == ord('"')
    brackets = marks[~(is_quote | np.logical_xor.accumulate(is_quote))]
    depth = np.where(np.isin(brackets, list(b"[{")), 1, -1).cumsum().max(initial=0)
    if depth > MAX_JSON_DEPTH:
        raise LimitError(
            f'"{name}" is nested {depth:,} deep; the limit is {MAX_JSON_DEPTH}. Keep the fields that you need, flat.'
        )


def _objects(text: str, is_lines: bool = False) -> pl.DataFrame:
    content = NOT_FINITE.sub("null", text).encode(errors="replace")
    # Each key becomes a column, and rows with keys of their own would make a vast, empty table.
    n_keys = pl.Series([content]).cast(pl.String).str.extract_all(KEY)[0].n_unique()
    require_size(text.count("\n" if is_lines else "{"), n_keys)
    return (pl.read_ndjson if is_lines else pl.read_json)(io.BytesIO(content), infer_schema_length=None)


def _from_document(document: Any) -> Records:
    """The shapes have the names of pandas' orients."""
    if isinstance(document, list):  # values
        names = [f"x{at}" for at in range(len(document[0]))]
        return replace(_from_lists(names, document), has_names=False)
    if {"columns", "data"} <= document.keys() and _are_all(document["columns"], str | int | float | list):  # split
        return _from_lists(document["columns"], document["data"], document.get("index"))
    parts = list(document.values())
    if len(listings := [part for part in parts if _are_all(part, dict)]) == 1:  # table, or a web service's answer
        return _from_rows(listings[0])
    if _are_all(parts, list) and len(set(map(len, parts))) == 1:  # list
        return _from_lists(list(document), [list(row) for row in zip(*parts, strict=True)])
    return _from_nested(document) if _are_all(parts, dict) else _from_rows([document])


def _from_nested(document: dict[str, dict[str, Any]]) -> Records:
    """The orients columns and index. Rows are what is numbered, or has mixed types, or else is the more."""
    inner = list(dict.fromkeys(key for part in document.values() for key in part))
    require_size(max(len(inner), len(document)), min(len(inner), len(document)))
    columns = [[part.get(key) for key in inner] for part in document.values()]
    rows = [list(row) for row in zip(*columns, strict=True)]
    clues = (
        _are_numbered(inner) - _are_numbered(document),
        _are_mixed(rows) - _are_mixed(columns),
    )
    verdict = next(filter(None, clues), 0)
    if (verdict or len(inner) - len(document)) >= 0:
        records = _from_lists(list(document), rows, inner)
        guess = BY_INNER_KEYS
    else:
        records = _from_lists(inner, columns, list(document))
        guess = BY_OUTER_KEYS
    return records if verdict else replace(records, notes=(guess, *records.notes))


def _are_numbered(keys: Any) -> bool:
    """Years and the like name columns as often as rows, so the numbers must include a first one."""
    return all(str(key).isdecimal() for key in keys) and any(str(key) in ("0", "1") for key in keys)


def _are_mixed(lists: list[list[Any]]) -> bool:
    return any(len({isinstance(cell, str) for cell in cells if cell is not None}) > 1 for cells in lists)


def _are_all(items: Any, kind: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def _from_lists(labels: list[Any], rows: Any, index: Any = None) -> Records:
    """An index is a column too, unless it only numbers the rows."""
    if not _are_all(rows, list) or any(len(row) != len(labels) for row in rows):
        raise ValueError("the rows differ in length")
    if isinstance(index, list) and not _are_numbered(index):
        labels = ["index", *labels]
        rows = [[label, *row] for label, row in zip(index, rows, strict=True)]
    names, notes = distinct_names(list(map(str, labels)))
    return replace(_from_rows([dict(zip(names, row, strict=True)) for row in rows]), notes=notes)


def _from_rows(rows: list[dict[str, Any]]) -> Records:
    """Through JSON again, so that every shape gives its cells the same types."""
    return from_frame(_objects(json.dumps(rows)))
