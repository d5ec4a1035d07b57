"""The commands in a page of the manual, and whether they print what the page shows.

Under a command in a `console` block, `...` stands for any text, and spaces and line breaks do not count. Words must be
those printed. Figures may differ as they do between processors: by 2%, or by one in the last place of a decimal or a
percentage.
"""

import re
import shlex
from dataclasses import dataclass

FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?%?")
TOKEN = re.compile(rf"{FIGURE.pattern}|\w+|\S")


@dataclass(frozen=True)
class Example:
    """What follows `untaught`, and the output shown under it."""

    words: list[str]
    shown: str


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def examples(text):
    """All but `play`, which serves until it is stopped, and has tests of its own."""
    found = []
    for language, block in blocks(text, "(sh|console)"):
        joined = block.replace("\\\n", "")
        for entry in re.split(r"^\$ ", joined, flags=re.MULTILINE) if language == "console" else joined.splitlines():
            typed, _, shown = entry.partition("\n")
            if typed.startswith("untaught ") and not typed.startswith("untaught play"):
                found.append(Example(shlex.split(typed, comments=True)[1:], shown))
    return found


def listed_files(text):
    """By name, the contents that a page gives under `$ cat NAME`, for its reader to save."""
    return dict(re.findall(r"^\$ cat (\S+)\n(.*?)(?=^\$ |^```)", text, re.MULTILINE | re.DOTALL))


def not_printed(shown, printed):
    """The passages of `shown` that `printed` lacks, or has in another order."""
    rest, missing = TOKEN.findall(printed), []
    for passage in shown.split("..."):
        wanted = TOKEN.findall(passage)
        starts = range(len(rest) - len(wanted) + 1)
        start = next((at for at in starts if all(map(_agrees, wanted, rest[at:]))), None)
        if start is None:
            missing.append(passage.strip())
        else:
            rest = rest[start + len(wanted) :]
    return missing


def _agrees(shown, printed):
    if not (FIGURE.fullmatch(shown) and FIGURE.fullmatch(printed)) or shown.endswith("%") != printed.endswith("%"):
        return shown == printed
    ours, theirs = (float(figure.rstrip("%").replace(",", "")) for figure in (shown, printed))
    n_decimals = len(shown.rstrip("%").partition(".")[2])
    last_place = 10.0**-n_decimals if n_decimals or shown.endswith("%") else 0
    return abs(ours - theirs) <= max(0.02 * ours, 1.001 * last_place)
