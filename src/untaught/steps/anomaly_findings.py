"""The unusual rows in words: the verdict, the episodes and clumps, and the rows to list."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from untaught.anomaly.detector import FEWEST_ROWS, THRESHOLD
from untaught.anomaly.episodes import DAY, Incident
from untaught.anomaly.features import Cells
from untaught.anomaly.inputs import Sources
from untaught.anomaly.per_entity import SHORTEST
from untaught.anomaly.reasons import telling_columns
from untaught.anomaly.series.judge import Series
from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.core.wording import clipped, counted, listed, percent
from untaught.findings.anomalies import Anomalies, Band, Clump, Episode, Pattern, ScoreCurve, UnusualRow
from untaught.steps.anomaly_part import AnomalyPart, Judged
from untaught.steps.anomaly_summary import AnomalySummary, Candidate

# From rows to their cells in the columns to print. There is none where the findings may hold no row.
Printer = Callable[[Indices], dict[str, list[str]]]

MOST_EPISODES = 1000
MOST_EPISODE_ROWS = 100
MOST_BANDS = 4
MOST_POINTS = 2000  # of a band
MOST_PATTERNS = 8
FEWEST_ALIKE = 20  # flagged rows, for what most of them share to be no accident
FEW = 0.25  # of all rows: a commoner level sets no rows apart
_PATTERN_WORDS = {
    "extreme": "an extreme {}",
    "relation": "{} at odds with the rest of the row",
    "lone": "no similar row in {}",
    "level": "a rare {}",
    "pair": "a rare combination in {}",
    "habit": "a {} that is rare in its own history",
    "overall": "far out in {}",
}


def anomalies_of(
    part: AnomalyPart,
    judged: Judged | None,
    summary: AnomalySummary,
    shown: Sequence[Candidate],
    printer: Printer | None,
    *,
    are_new: bool = False,
) -> Anomalies:
    """All but the clumps and the charts. Of rows that came in pieces, and so have no order, none is `judged` here."""
    n_beyond = len(summary.beyond)
    episodes = _flagged_episodes(part, judged) if judged else []
    notes = _history_note(part.sources, judged.cells) if judged and part.history is None else []
    if judged and summary.patterns.total() >= FEWEST_ALIKE:
        notes += _common_level_note(part.sources, judged.cells.codes, judged.scores > part.threshold)
    if episodes:
        n_rows = sum(len(each.rows) for each in episodes)
        notes.insert(0, f"Their order shows {counted(len(episodes), 'episode')}, with {counted(n_rows, 'row')}.")
    if summary.n_doubtful:
        verb = "is" if summary.n_doubtful == 1 else "are"
        notes.append(f"{counted(summary.n_doubtful, 'unflagged row')} {verb} worth a look.")
    if part.reviews:
        notes.append(f"The order and the flags follow {counted(len(part.reviews.answers), 'reviewed row')}.")
    sentence = _sentence(summary.n_flagged, n_beyond, summary.n_rows)
    if summary.n_rows < FEWEST_ROWS and not are_new:  # new rows are judged by the fitted ones, however few they are
        sentence = f"{summary.n_rows} rows are too few to say what is ordinary."
    return Anomalies(
        headline=_headline(summary.n_flagged, part.threshold),
        sentence=" ".join([sentence, *notes]),
        threshold=part.threshold,
        n_beyond=n_beyond,
        within=part.sources.names.within,
        clumps=(),
        patterns=_patterns(summary),
        rows=_listed_rows(shown, part.threshold, printer) if printer else (),
        curve=None,
        n_worth_a_look=summary.n_doubtful,
        reading=part.history.sentence if part.history else None,
        n_episodes=len(episodes),
        episodes=_episodes(episodes[:MOST_EPISODES], judged.scores, printer) if judged and printer else (),
    )


def bands_of(
    series: Sequence[tuple[Indices, Series]], scores: Vector, threshold: float, printer: Printer
) -> Iterator[Band]:
    """The series that leave their course the furthest. Of a long one, each stretch keeps its strangest point."""
    has_keys = len({rows[-1] for rows, _ in series}) > 1
    for rows, own in sorted(series, key=lambda each: -each[1].evidence[each[0] >= 0].max())[:MOST_BANDS]:
        evidence = own.evidence * (rows >= 0)
        stride = -(-len(rows) // MOST_POINTS)
        stretches = np.append(evidence, np.full(-len(rows) % stride, -1)).reshape(-1, stride)
        points = stretches.argmax(axis=1) + np.arange(0, len(rows), stride)
        is_flagged = (scores[rows[points]] > threshold) & (evidence[points] > min(threshold, THRESHOLD))
        whose = [f"{name} {cells[0]}" for name, cells in printer(rows[-1:]).items() if cells[0]]
        whose = whose or [f"the series that ends at row {rows[-1] + 1:,}"] * has_keys
        days = own.seconds[points] / DAY
        yield Band(own.name, ", ".join(whose), days, own.readings[points], own.band[:, points], is_flagged)


def _flagged_episodes(part: AnomalyPart, judged: Judged) -> list[Incident]:
    found = judged.signals.episodes if judged.signals else ()
    flagged = [each for each in found if judged.scores[each.rows].max() > part.threshold]
    return sorted(flagged, key=lambda each: -judged.scores[each.rows].max())


def _episodes(found: Sequence[Incident], scores: Vector, printer: Printer) -> tuple[Episode, ...]:
    shown = printer(np.array([each.rows[0] for each in found], np.int64))
    return tuple(
        Episode(
            each.kind,
            len(each.rows),
            each.text,
            tuple((each.rows[:MOST_EPISODE_ROWS] + 1).tolist()),
            float(scores[each.rows].max()),
            each.total,
            {name: shown[name][at] for name in shown},
        )
        for at, each in enumerate(found)
    )


def _headline(n_flagged: int, threshold: float) -> str:
    if threshold != THRESHOLD:
        return "The most unusual row" if n_flagged == 1 else f"The {n_flagged:,} most unusual rows"
    return counted(n_flagged, "unusual row") if n_flagged else "No unusual rows"


def _sentence(n_flagged: int, n_beyond: int, n_rows: int) -> str:
    beyond = "beyond the ordinary variation of this table"
    if n_beyond == 0:
        return f"No row lies {beyond}{'; these are only the highest ranked' if n_flagged else ''}."
    found = f"{counted(n_beyond, 'row')} ({percent(n_beyond / n_rows)}) {'lies' if n_beyond == 1 else 'lie'} {beyond}"
    if n_flagged > n_beyond:
        return f"Only {found}; the others are just the next in rank."
    return f"In all, {found}." if n_flagged < n_beyond else f"{found}. Unusual is not the same as wrong."


def _history_note(sources: Sources, cells: Cells) -> list[str]:
    if not (within := sources.names.within):
        return []
    n_short = int(np.count_nonzero(cells.codes[:, -1] < 0))
    short = f", or with everyone's where it has fewer than {SHORTEST} ({counted(n_short, 'row')})" if n_short else ""
    return [f"Each row is compared with the rows of its own {clipped(within)}{short}."]


def _common_level_note(sources: Sources, codes: Array, is_flagged: Array) -> list[str]:
    """Where most flagged rows share a level that few others have, it may only be recorded in another way."""
    found = []
    for category, own in zip(sources.names.categories, codes.T, strict=False):
        levels, counts = np.unique(own[is_flagged], return_counts=True)
        if counts.sum() >= FEWEST_ALIKE and (share := counts.max() / counts.sum()) > 0.5:
            level = levels[counts.argmax()]
            found += [(float(np.mean(own == level)), share, category.cell(level))] if level >= 0 else []
    return [
        f"Of those flagged, {percent(share)} have {cell}, against {percent(overall)} of all rows."
        for overall, share, cell in sorted(found)[:1]
        if overall < FEW
    ]


def clumps_of(
    part: AnomalyPart, cells: Cells, labels: Labels, summary: AnomalySummary, *, no_rows: bool
) -> Iterator[Clump]:
    """Those that hold a flagged row."""
    sources = part.sources
    for label in sorted(summary.flagged_clumps):
        members = np.flatnonzero(labels == label)
        traits = []
        for column in telling_columns(part.detector, label):
            name = sources.names.numbers[column]
            values = cells.numbers[:, column]
            own = np.quantile(values[members], [0, 1])
            most = np.nanquantile(np.delete(values, members), [0.025, 0.975])
            traits.append(f"{name.label} {name.span(own, estimated=False)} (most rows: {name.span(most)})")
        traits += _shared_levels(sources, cells.codes, members)
        size, rows = summary.clumps[label]
        sentence = f"{size:,} similar rows lie apart from the rest, with {listed(traits)}."
        yield Clump(size, sentence, () if no_rows else tuple(row + 1 for row in rows))


def _shared_levels(sources: Sources, codes: Array, members: Indices) -> list[str]:
    """What all of `members` have, and few other rows do."""
    traits = []
    for column, own in enumerate(codes[members].T):
        if (own == own[0]).all() and (codes[:, column] == own[0]).mean() < FEW:
            if column < len(sources.names.categories):
                traits.append(sources.names.categories[column].cell(own[0]))
            elif own[0] >= 0:
                traits.append(f"one {clipped(sources.names.within or '')}")
    return traits[:3]


def _patterns(summary: AnomalySummary) -> tuple[Pattern, ...]:
    return tuple(
        Pattern(kind, columns, n_rows, _PATTERN_WORDS[kind].format(listed([clipped(name) for name in columns])))
        for (kind, columns), n_rows in summary.patterns.most_common(MOST_PATTERNS)
    )


def _listed_rows(leads: Sequence[Candidate], threshold: float, printer: Printer) -> tuple[UnusualRow, ...]:
    shown = printer(np.array([lead.row for lead in leads], np.int64))
    return tuple(
        UnusualRow(
            lead.row + 1,
            lead.score,
            lead.score > threshold,
            lead.reason.text,
            {name: shown[name][at] for name in shown},
        )
        for at, lead in enumerate(leads)
    )


def curve_of(summary: AnomalySummary, ordinary: Vector) -> ScoreCurve:
    """`ordinary` are the scores of the rows that are not beyond, or of a sample of them."""
    n_beyond = len(summary.beyond)
    spread = np.geomspace(1, summary.n_rows, 300).round()
    ranks = np.unique(np.append(spread, [n_beyond, n_beyond + 1]).clip(1, summary.n_rows).astype(np.int64))
    lower = (ranks[ranks > n_beyond] - 1 - n_beyond) * len(ordinary) // max(summary.n_rows - n_beyond, 1)
    beyond = np.sort(summary.beyond)[::-1]
    ordinary = np.sort(ordinary)[::-1]
    return ScoreCurve(ranks, np.append(beyond[ranks[ranks <= n_beyond] - 1], ordinary[lower]))
