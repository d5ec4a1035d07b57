"""The range: arrows of three hidden kinds, k-means on where they land, and the verdict on its groups."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from untaught.cluster.kmeans import MAX_ITER, Centroids, kmeans
from untaught.core.arrays import Array, Labels, Matrix
from untaught.core.errors import InputError
from untaught.core.seeds import generator
from untaught.core.wording import counted, listed, percent
from untaught.findings.whole import Findings
from untaught.metrics.agreement import overlap
from untaught.playground.fields import Fields
from untaught.playground.views import verdict_view
from untaught.report.charts.groups import elbow_chart
from untaught.report.charts.style import INK
from untaught.simulate.grouped import ARROW_CENTRES, arrows
from untaught.steps.methods.choose_k import kmeans_elbow
from untaught.verdict.judge import verdict_on
from untaught.verdict.search import Evidence, gather_evidence

MOST_ARROWS = 2000
MOST_GROUPS = 8
MOST_DEGREES = 24
FARTHEST_APART = 1.4
SHORTEST_SHOT = 32
LONGEST_SHOT = 48
FIELD = ((-50, 0), (50, 0), (50, 75), (-50, 75))  # the archer stands at (0, 0)
N_KINDS = len(ARROW_CENTRES)
ALARM = "#b3261e"
STUCK = 1.05  # times the direct answer's spread: a start that ends nearer to it than this has done about as well


@dataclass(frozen=True)
class Volleys:
    """Every shot so far, as an aim and a number of arrows. The same volleys always land in the same places."""

    shots: tuple[tuple[tuple[float, float], int], ...]
    apart: float
    seed: int

    @classmethod
    def of(cls, fields: Fields) -> "Volleys":
        """As the page sends them."""
        shots = tuple((_aim(shot), shot.count("count", 1, MOST_ARROWS)) for shot in fields.parts("shots", MOST_ARROWS))
        if sum(count for _, count in shots) > MOST_ARROWS:
            raise InputError(f"The field holds {MOST_ARROWS:,} arrows. Clear it to shoot more.")
        apart = FARTHEST_APART * (1 - fields.number("together", 0, 100) / 100)
        return cls(shots, apart, fields.count("seed", 0, 2**31))

    def land(self) -> tuple[Matrix, Labels]:
        """Where each arrow lands, and its kind."""
        aims = np.array([aim for aim, count in self.shots for _ in range(count)]).reshape(-1, 2)
        strays, kinds = _quiver(self.seed)
        shot = slice(len(aims))
        return aims + (self.pulls[kinds[shot]] + strays[shot]), kinds[shot]

    @property
    def pulls(self) -> Matrix:
        """Where each kind's cause takes an arrow, from the aim."""
        return self.apart * np.array(ARROW_CENTRES)


@dataclass(frozen=True)
class Move:
    """k-means at one moment. `labels` is None before the arrows have joined a centre.

    `stuck` is the share of the spread that is left inside these groups and inside the direct answer's, if k-means has
    stopped well short of that.
    """

    centres: Matrix
    labels: Labels | None
    sentence: str
    is_last: bool = False
    stuck: tuple[float, float] | None = None


def show_field(fields: Fields) -> dict[str, Any]:
    """The arrows and, given `k`, their groups: the finished ones, or those after `move` moves from a random start."""
    volleys = Volleys.of(fields)
    aim = _aim(fields)
    rows, kinds = volleys.land()
    causes = aim + volleys.pulls
    shown = {"arrows": rows.round(2).tolist(), "kinds": kinds.tolist(), "aim": aim, "causes": causes.tolist()}
    if not fields.has("k"):
        return shown
    move = _move(rows, fields)
    shown |= {"centres": move.centres.tolist(), "sentence": move.sentence, "settled": move.is_last}
    shown["stuck"] = move.stuck is not None
    if move.labels is None:
        return shown
    purity = overlap(kinds, move.labels)[1]
    return shown | {
        "labels": move.labels.tolist(),
        "territories": [territory(move.centres, at).round(2).tolist() for at in range(len(move.centres))],
        "purity": {"share": purity, "text": percent(purity)},
    }


def judge_field(fields: Fields) -> dict[str, Any]:
    """The verdict on the groups that `show_field` gives."""
    volleys = Volleys.of(fields)
    rows = volleys.land()[0]
    move = _move(rows, fields)
    verdict = verdict_on(_evidence(volleys), Centroids(move.centres).predict(rows))
    if move.stuck:
        verdict = replace(verdict, notes=("This judges a start that got stuck, and not your k.", *verdict.notes))
    return verdict_view(Findings("play", "", len(rows), verdict=verdict))


def draw_elbow(fields: Fields) -> dict[str, Any]:
    """The elbow curve of the arrows, with the k that was asked for, and how far above it a stuck start ended."""
    rows = Volleys.of(fields).land()[0]
    k = _k(rows, fields)
    chart = elbow_chart(kmeans_elbow(rows, k, "euclidean", 0))
    if fields.has("move") and (stuck := _move(rows, fields).stuck):
        ends = {"x": [k, k], "y": stuck, "text": ["this start", "direct answer"], "cliponaxis": False}
        look = {"marker": {"color": [ALARM, INK], "symbol": ["x", "circle"], "size": 11}, "textposition": "top right"}
        chart["data"].append({"mode": "markers+text", "hovertemplate": "%{text}: %{y}<extra></extra>", **ends, **look})
    return {"elbow": chart}


def territory(centres: Matrix, own: int) -> Array:
    """The corners of the part of the field that is nearest to one centre: the field, cut by each bisector in turn."""
    corners = np.array(FIELD, float)
    for other in np.delete(centres, own, axis=0):
        beyond = (corners - (centres[own] + other) / 2) @ (other - centres[own])
        kept = []
        for at in range(len(corners)):
            if (beyond[at - 1] > 0) != (beyond[at] > 0):
                kept.append(corners[at] + (corners[at - 1] - corners[at]) * beyond[at] / (beyond[at] - beyond[at - 1]))
            if beyond[at] <= 0:
                kept.append(corners[at])
        corners = np.array(kept).reshape(-1, 2)
    return corners


@lru_cache(8)
def _quiver(seed: int) -> tuple[Matrix, Labels]:
    """How far each arrow strays, and its kind. Every three hold one of each kind, so guessing gets a third."""
    each = -(-MOST_ARROWS // N_KINDS)
    quiver = arrows(0, each=each, seed=seed)
    drawn = generator(seed).permuted(np.arange(N_KINDS * each).reshape(N_KINDS, each).T, axis=1).ravel()
    return quiver.rows[drawn], quiver.labels[drawn]


@lru_cache(8)  # the evidence needs no labels, so another k finds it ready
def _evidence(volleys: Volleys) -> Evidence:
    return gather_evidence(volleys.land()[0], None, 0)


def _aim(fields: Fields) -> tuple[float, float]:
    angle = np.radians(fields.number("direction", -MOST_DEGREES, MOST_DEGREES))
    distance = SHORTEST_SHOT + (LONGEST_SHOT - SHORTEST_SHOT) * fields.number("tension", 0, 100) / 100
    return float(distance * np.sin(angle)), float(distance * np.cos(angle))


def _k(rows: Matrix, fields: Fields) -> int:
    k = fields.count("k", 1, MOST_GROUPS)
    if k > len(rows):
        raise InputError(f"Finding {counted(k, 'group')} takes at least {counted(k, 'arrow')}. Shoot some more.")
    return k


def _move(rows: Matrix, fields: Fields) -> Move:
    k = _k(rows, fields)
    if not fields.has("move"):
        return _finished(rows, k)
    start = rows[generator(fields.count("start", 0, 2**31)).choice(len(rows), k, replace=False)]
    move = _step(rows, start, fields.count("move", 0, 2 * MAX_ITER))
    return _beside_direct(rows, move) if move.is_last else move


def _beside_direct(rows: Matrix, move: Move) -> Move:
    """k-means stops wherever no single arrow gains by a change, and that need not be the best that k centres can do."""
    direct = _finished(rows, len(move.centres))
    own, best, whole = (
        float(np.square(rows[:, None] - centres).sum(axis=2).min(axis=1).sum())
        for centres in (move.centres, direct.centres, rows.mean(axis=0, keepdims=True))
    )
    if own <= STUCK * best + 1e-9 * whole:  # with a centre on each arrow, both are rounding errors
        return move
    sentence = (
        f"k-means stops, but this start got stuck: it has groups of {_sizes(move.labels, len(move.centres))} arrows, "
        f"where Find the groups draws tighter ones of {_sizes(direct.labels, len(move.centres))}."
    )
    return replace(move, sentence=sentence, stuck=(own / whole, best / whole))


def _sizes(labels: Any, k: int) -> str:
    return listed([f"{size:,}" for size in np.bincount(labels, minlength=k)], MOST_GROUPS)


def _finished(rows: Matrix, k: int) -> Move:
    """Groups are numbered around the middle, in the order of the causes, so that colours hold still under a slider."""
    fit = kmeans(rows, k)
    x, y = (fit.model.centres - rows.mean(axis=0)).T
    order = np.argsort((np.degrees(np.arctan2(y, x)) + 126) % 360, kind="stable")
    labels = np.argsort(order).astype(np.int32)[fit.labels]
    sizes = f"{k} groups, of {_sizes(labels, k)} arrows" if k > 1 else "one group, of every arrow"
    sentence = f"k-means drew {sizes}. It always draws as many as you ask for."
    return Move(fit.model.centres[order], labels, sentence, is_last=True)


def _step(rows: Matrix, start: Matrix, move: int) -> Move:
    """On odd moves the arrows join their nearest centre, and on even ones the centres follow."""
    if move == 0:
        return Move(start, None, "k-means starts with a guess: each centre is dropped on a random arrow.")
    centres = _centres_after(rows, start, move // 2)
    if move == 1:
        return Move(centres, Centroids(centres).predict(rows), "Each arrow joins the centre that is nearest to it.")
    before = Centroids(_centres_after(rows, start, move // 2 - 1)).predict(rows)
    if move % 2 == 0:
        return Move(centres, before, "Each centre moves to the middle of its own arrows.")
    labels = Centroids(centres).predict(rows)
    if n_changed := int(np.count_nonzero(labels != before)):
        return Move(centres, labels, f"Each arrow looks again, and {n_changed:,} changed to a nearer centre.")
    return Move(centres, labels, "No arrow wants to change its centre, so k-means stops.", is_last=True)


def _centres_after(rows: Matrix, start: Matrix, n_rounds: int) -> Matrix:
    return kmeans(rows, len(start), init=start, max_iter=n_rounds, tol=0).model.centres if n_rounds else start
