"""Who knows whom: links between users, or the groups that they are in."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Labels
from untaught.core.errors import OptionError, unknown_name
from untaught.core.messages import option
from untaught.core.wording import counted
from untaught.tables.databases.address import address_of
from untaught.tables.formats.sources import read_records
from untaught.tables.hints import hint, match_names, words_of
from untaught.tables.logs.edges import read_links
from untaught.tables.logs.side_files import in_side_file, side_notes, with_sheet
from untaught.tables.options import ReadOptions
from untaught.tables.parse.ids import Ids, read_ids
from untaught.tables.parse.words import quoted

GROUPS = frozenset({"group", "club", "household", "family", "school", "class", "circle", "community", "company"})
FRIENDS = frozenset({"friend", "friends", "follows", "followee", "target", "to", "contact", "trustee"})
MOSTLY = 0.5
FEW = 0.25


@dataclass(frozen=True)
class Friends:
    """Pairs of a user and a friend or, with `are_groups`, of a user and a group. Users are places in `names`."""

    names: pl.Series
    users: Labels
    others: Labels
    are_groups: bool
    notes: tuple[str, ...]
    column: str | None = None  # of the log or the people, where the groups came from one


def read_friends(given: Any, user_column: str, known: Ids, tables: list[tuple[Ids, pl.DataFrame]]) -> Friends:
    """`given` is a file or a frame of pairs, or names a column of groups in one of `tables`, each with its users."""
    given, sheet = with_sheet(given)
    if isinstance(given, str | PathLike) and not (address_of(given) or Path(given).exists()):
        for users, cells in tables:
            if column := match_names([str(given)], cells.columns).get(str(given)):
                return replace(_groups(users, read_ids(cells[column]).codes, column), column=column)
        nearest = unknown_name("file or column", str(given), [name for _, cells in tables for name in cells.columns])
        raise OptionError("{friends}: {nearest}", nearest=str(nearest))
    with in_side_file(option("friends"), "a user and a friend, or a user and a group, in each row"):
        options = ReadOptions(sheet=sheet)
        links = read_links(
            given, options, *_ends(read_records(given, options).cells.columns, user_column), like=known.names
        )
    notes = side_notes(option("friends"), links.records.notes)
    first, second = links.ends
    users = links.sources
    others = links.targets
    if match_names([user_column], [second]):
        first, second = second, first
        users, others = others, users
    is_known = np.append(known.places(links.names) >= 0, False)
    if not is_known[users].any():
        raise OptionError(
            'Nobody in column "{column}" of {friends} is in the log, which has IDs like {example}. Spell them alike.',
            column=first,
            example=quoted(known.names[0]),
        )
    if _holds_groups(second, np.unique(users), np.unique(others), is_known):
        return _groups(Ids(links.names, users), others, second, notes)
    kept = (users >= 0) & (others >= 0)
    note = f"Friends: {counted(int(kept.sum()), 'link')}, each taken to go both ways."
    return Friends(links.names, users[kept], others[kept], False, (*notes, note))


def _ends(columns: list[str], user_column: str) -> list[str]:
    """In a table of people, the users' column and the one that is named for friends or groups. Else none."""
    users = list(match_names([user_column], columns).values())
    others = [name for name in columns if name not in users and set(words_of(name)) & (FRIENDS | GROUPS)]
    return [*users, *others] if len(users) == len(others) == 1 else []


def _holds_groups(name: str, users: Labels, others: Labels, is_known: np.ndarray) -> bool:
    """Groups may be numbered as users are, and then only their name or their small number gives them away."""
    if set(words_of(name)) & FRIENDS:
        return not is_known[others].any()
    is_named_so = hint(name) == "code" or bool(set(words_of(name)) & GROUPS)
    return is_named_so or is_known[others].mean() < MOSTLY * is_known[users].mean() or len(others) < FEW * len(users)


def _groups(users: Ids, groups: Labels, column: str, notes: tuple[str, ...] = ()) -> Friends:
    kept = (users.codes >= 0) & (groups >= 0)
    if not kept.any():
        raise OptionError('{friends}: no user has a group in column "{column}".', column=column)
    members, own = np.unique(users.codes[kept], return_inverse=True)
    distinct, theirs = np.unique(groups[kept], return_inverse=True)
    note = f'Friends: those who share one of the {counted(len(distinct), "group")} in column "{column}".'
    return Friends(users.names.gather(members), own.astype(np.int32), theirs.astype(np.int32), True, (*notes, note))
