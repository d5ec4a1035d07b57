"""What a line of the terminal is worth. A plain string is shown only with `--verbose`."""


class Caution(str):
    """An assumption or a warning. It is never cut, and does not count towards the short summary's length."""


class Key(str):
    """The verdict, or what else the short summary always has."""


class Row(str):
    """A row of a table or a list, whose last rows give way where there is no room."""


class Verbatim(str):
    """A path or a command to copy, which is never wrapped."""


class Aside(str):
    """A remark that follows the table, if there is room."""
