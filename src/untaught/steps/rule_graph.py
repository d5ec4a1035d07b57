"""Laying out the items of the best rules as a graph."""

from collections.abc import Mapping, Sequence

import numpy as np

from untaught.core.arrays import Array
from untaught.findings.rules import ItemGraph, Rule

MOST_ITEMS = 26
MOST_LINKS = 40
FARTHEST = 3.0  # unlinked items are held this many links apart, which keeps separate parts in one picture
ROUNDS = 300


def item_graph(rules: Sequence[Rule], counts: Mapping[str, int]) -> ItemGraph | None:
    """The graph of as many of the best rules as stay legible. None without a rule worth reading."""
    places: dict[str, int] = {}
    links: dict[frozenset[int], tuple[int, int, int]] = {}
    for number, rule in enumerate(rules):
        items = *rule.antecedent, rule.consequent[0]
        if rule.verdict != "real" or len({*places, *items}) > MOST_ITEMS or len(links) >= MOST_LINKS:
            break
        *starts, end = (places.setdefault(item, len(places)) for item in items)
        for start in starts:
            links.setdefault(frozenset((start, end)), (start, end, number))
    if not links:
        return None
    x, y = _layout(len(places), list(links.values())).T.tolist()
    return ItemGraph(tuple(places), tuple(counts[item] for item in places), tuple(x), tuple(y), tuple(links.values()))


def _layout(n_items: int, links: list[tuple[int, int, int]]) -> Array:
    """Points whose distances follow those along the links, by stress majorisation."""
    wanted = FARTHEST * (1 - np.eye(n_items))
    for start, end, _ in links:
        wanted[start, end] = wanted[end, start] = 1.2
    for middle in range(n_items):
        wanted = np.minimum(wanted, wanted[:, [middle]] + wanted[middle])
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)[:, :, None]
    turns = np.arange(n_items) * 2 * np.pi / n_items
    points = np.column_stack((np.cos(turns), np.sin(turns)))
    for _ in range(ROUNDS):
        apart = points[:, None] - points
        directions = apart / np.maximum(np.linalg.norm(apart, axis=2, keepdims=True), 1e-9)
        target = (weights * (points + wanted[:, :, None] * directions)).sum(axis=1) / weights.sum(axis=1)
        points = (points + target) / 2
    return points.round(3)
