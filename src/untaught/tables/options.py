"""What a user can say about a table, where a guess is wrong or impossible."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from untaught.core.errors import InputError, OptionError, require_choice, require_count
from untaught.core.messages import option
from untaught.tables.hints import match_names
from untaught.tables.wishes import DELIMITER_NAMES, Wish

FOR_FILES = ("encoding", "separator", "header", "sheet")
FOR_DATABASES = ("table", "query")


@dataclass(frozen=True)
class ReadOptions:
    """Options for `read_table`. Each has a command line flag too.

    Attributes:
        use: Use only these columns, even if they look like IDs. In a name, * stands for any letters.
        ignore: Leave these columns out.
        roles: The role of a column, by its name: number, category, ordered, cyclic, set, vector, date, text or
            ignored. An order, a period or a delimiter may follow: "ordered:S,M,L", "cyclic:24", "set:/".
        encoding: A text file's encoding, such as "cp1252".
        separator: The character between cells, or "tab", "space" or "::".
        decimal: The decimal mark, "." or ",".
        dates: "dmy" where the day comes first, "mdy" where the month does, "ymd" where a two-digit year does.
        sheet: A workbook's sheet, by name or by number from 1.
        header: The row that holds the column names, counted from 1; 0 where there is none.
        transpose: The things to compare are in the columns. Options that name a column speak of the turned table.
        table: A database's table or view.
        query: A SELECT statement, in the place of `table`.
        where: A condition in SQL, such as "age >= 30". Only the rows that meet it are read.

    >>> ReadOptions(ignore=("notes",), roles={"zip": "category"}, separator="tab").separator
    '\\t'
    """

    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    sheet: str | int | None = None
    header: int | None = None
    transpose: bool = False
    where: str | None = None
    table: str | None = None
    query: str | None = None

    def __post_init__(self) -> None:
        for key in ("use", "ignore"):
            names = getattr(self, key)
            object.__setattr__(self, key, (names,) if isinstance(names, str) else tuple(map(str, names)))
        object.__setattr__(self, "transpose", bool(self.transpose))
        object.__setattr__(self, "roles", {str(name): role for name, role in self.roles.items()})
        for name, role in self.roles.items():
            Wish.of(name, role)
        for name in self.ignore:
            if name in self.use or self.roles.get(name, "ignored") != "ignored":
                raise InputError(f'Column "{name}" is both used and ignored. Drop one of the two options.')
        if self.separator is not None:
            separator = DELIMITER_NAMES.get(self.separator, self.separator)
            if separator != "::" and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
                raise OptionError(
                    "{separator} must be one ASCII character, tab, space or ::; got {given!r}.", given=separator
                )
            object.__setattr__(self, "separator", separator)
        if self.decimal not in (None, ".", ","):
            raise OptionError('{decimal} must be "." or ","; got {given!r}.', given=self.decimal)
        if self.dates is not None:
            require_choice(option("dates"), self.dates, ("dmy", "mdy", "ymd"))
        if self.header is not None:
            require_count(option("header"), self.header, least=0)

    def among(self, columns: Sequence[str]) -> "ReadOptions":
        """With each pattern in `use` and `ignore` spelled out. A column that is named in full is left to that name.

        >>> ReadOptions(use=("q*",), ignore=("q2",)).among(["age", "Q1", "Q2", "Q3"]).use
        ('Q1', 'Q3')
        """
        asked = (*self.use, *self.ignore)
        if not any("*" in name for name in asked):
            return self
        exact = match_names(asked, columns)

        def spelled(names: Sequence[str], taken: Collection[str]) -> Iterator[str]:
            for name in names:
                pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.IGNORECASE | re.DOTALL)
                found = [] if name in exact else list(filter(pattern.fullmatch, columns))
                if found and set(found) <= set(taken) and names is self.use:
                    raise InputError(f'Every column like "{name}" is ignored too. Drop one of the two options.')
                yield from (each for each in found if each not in taken) if found else [name]

        ignore = tuple(spelled(self.ignore, {*exact.values(), *match_names(self.roles, columns).values()}))
        use = tuple(spelled(self.use, set(match_names(ignore, columns).values())))
        return replace(self, use=use, ignore=ignore)

    def refuse(self, names: Iterable[str], source: str) -> None:
        """Refuse those of these options that were given, as they mean nothing for `source`, such as "a text file"."""
        for name in names:
            if getattr(self, name) is not getattr(NO_OPTIONS, name):
                raise OptionError("{given} has no effect on {what}. Leave it out.", given=option(name), what=source)


NO_OPTIONS = ReadOptions()
