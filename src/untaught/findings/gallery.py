"""The pictures that a report shows. Rows count from 1."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sheet:
    """One group's contact sheet, from its most typical picture to its least."""

    id: int
    rows: tuple[int, ...]


@dataclass(frozen=True)
class Gallery:
    """A sheet for each of the largest groups, and the odd ones out, oddest first."""

    sheets: tuple[Sheet, ...]
    odd: tuple[int, ...]
    thumbnails: dict[int, str] = field(metadata={"summary": False})  # JPEG, in base 64
    captions: dict[int, str] = field(metadata={"summary": False})
