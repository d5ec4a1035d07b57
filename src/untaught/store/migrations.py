"""From the objects of an older model file to today's.

A migration takes the fields of one stored class, under their stored names, and returns those of the next version. The
objects inside it are today's already. A new field needs none, so long as its default does what older files did.
"""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]

VERSION = 2


def _without_keeps_rows(fields: Fields) -> Fields:
    """A model now counts the rows that it holds."""
    return {name: value for name, value in fields.items() if name != "keeps_rows"}


# By the version that they read, and then by the stored name of the class.
MIGRATIONS: dict[int, dict[str, Callable[[Fields], Fields]]] = {1: {"GroupPart": _without_keeps_rows}}


def migrated(name: str, fields: Fields, version: int) -> Fields:
    """The `fields` of the class `name` in a file of `version`, as today's version holds them."""
    for older in range(version, VERSION):
        if migrate := MIGRATIONS[older].get(name):
            fields = migrate(fields)
    return fields
