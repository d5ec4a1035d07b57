"""The columns that our own commands added to a table. Groups found again in those would be no finding."""

from collections.abc import Sequence

PREFIX = "untaught_"  # what a column of ours takes, once or more, where its name is taken
MAP = ("map_x", "map_y")
ANOMALIES = ("anomaly_score", "flagged", "reason")
MEASURES = ("anomaly_score", "confidence", "reconstruction_error", *MAP)  # the other results are categories
# By command: the results, and the figures that must be there too and that stay.
RESULT_SETS = (
    (("segment", *ANOMALIES, *MAP), ()),
    (("reconstruction_error", *MAP), ()),
    (("group", *MAP), ()),
    (ANOMALIES, ()),
    (("segment",), ("recency_days", "frequency", "amount", "average_amount")),
    (("group",), ("node", "links", "links_outside")),
)
# What only some runs add, with the results that it may stand next to.
BESIDE = {
    "confidence": ("segment", "map_x"),
    "group": ("confidence", "segment"),
    "class": ("map_y",),
    "worth_a_look": ("reason",),
}


def result_columns(names: Sequence[str]) -> set[str]:
    """Those of `names` that make up a whole set of our results. Of two with one name, ours has the prefix.

    >>> sorted(result_columns(["segment", "group", "untaught_group", "confidence", "map_x", "map_y"]))
    ['confidence', 'map_x', 'map_y', 'untaught_group']
    """
    left: dict[str, list[str]] = {}
    for name in sorted(names, key=len):
        left.setdefault(_stem(name), []).append(name)
    ours = set()
    for results, figures in RESULT_SETS:
        n_runs = min(len(left.get(stem, ())) for stem in (*results, *figures))
        for _ in range(n_runs):
            found = {left[stem].pop() for stem in results}
            for stem in BESIDE:
                if left.get(stem) and _is_beside(left[stem][-1], found, names):
                    found.add(left[stem].pop())
            ours |= found
    return ours | {name for name in left.get("segment", ()) if name != "segment"}  # all that segment-models adds


def result_role(name: str) -> str:
    """What one of our columns holds, for a user who asks about it."""
    return "number" if _stem(name) in MEASURES else "category"


def _stem(name: str) -> str:
    return _stem(name.removeprefix(PREFIX)) if name.startswith(PREFIX) else name


def _is_beside(name: str, found: set[str], names: Sequence[str]) -> bool:
    stem = _stem(name)
    at = names.index(name) + (-1 if stem in ("class", "worth_a_look") else 1)
    return 0 <= at < len(names) and names[at] in found and _stem(names[at]) in BESIDE[stem]
