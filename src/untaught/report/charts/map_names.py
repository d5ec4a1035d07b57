"""The topics' names, written on the map."""

import numpy as np

from untaught.core.wording import clipped
from untaught.findings.groups import Group
from untaught.findings.pictures import RowMap

MOST_LETTERS = 22
# As shares of the map's height, at the size at which it opens.
LETTER_WIDTH = 0.0105
LINE_HEIGHT = 0.032
LEAST_NEAR = 0.4  # of a topic's dots must be this share of those around its name, or the name would mislead


def topic_names(row_map: RowMap, slices: tuple[Group, ...]) -> list[tuple[float, float, str]]:
    """Each name stands amid its dots, the largest topics' first. One that would cover another is left out."""
    places = np.c_[row_map.x, row_map.y]
    height = np.ptp(places[:, 1]) or 1
    taken = np.empty((0, 3))
    notes = []
    for topic in slices:
        own = places[row_map.labels == topic.id]
        if not len(own):
            continue
        middle = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()]
        reach = np.quantile(np.linalg.norm(own - middle, axis=1), LEAST_NEAR)
        around = row_map.labels[np.linalg.norm(places - middle, axis=1) <= reach]
        text = _short(topic.name)
        half = len(text) * LETTER_WIDTH * height / 2
        gaps = np.abs(taken[:, :2] - middle)
        is_free = not ((gaps[:, 0] < taken[:, 2] + half) & (gaps[:, 1] < LINE_HEIGHT * height)).any()
        if is_free and np.mean(around == topic.id) >= LEAST_NEAR:
            taken = np.r_[taken, [[*middle, half]]]
            notes.append((*middle.tolist(), clipped(text, 40)))
    return notes


def _short(name: str) -> str:
    """As many of its parts as there is room for, and at least one."""
    parts = name.split(", ")
    while len(parts) > 1 and len(", ".join(parts)) > MOST_LETTERS:
        parts.pop()
    return ", ".join(parts)
