"""Ways to cut the training rows. Each is made without the target, which at most picks one of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from untaught.cluster.kmeans import Centroids
from untaught.core.arrays import Labels, Matrix
from untaught.features.origin import Origin
from untaught.steps.cutting import cut_segments, settled_on
from untaught.supervised.promise import Promise

ColumnSet = tuple[int, ...]  # the coordinates that a cut looks at

FIRST_TRIED = 3
MOST_SEGMENTS = 8
MOST_LEVELS = 12
MOST_CLUSTERED = 2000
MULTIMODAL = 2.5  # kurtosis less squared skewness: 3 for a bell, 1.8 for a flat spread, and 1 for two spikes
FEWEST_VALUES = 10
MOST_MULTIMODAL = 8
N_ALONE = 3
N_FINALISTS = 2


@dataclass(frozen=True)
class Segmenter:
    """The nearest centre on some coordinates. Segments are numbered by size."""

    view: ColumnSet
    centroids: Centroids

    def __len__(self) -> int:
        return len(self.centroids.centres)

    def place(self, rows: Matrix) -> Labels:
        return self.centroids.predict(self._seen(rows))

    def sorted_on(self, rows: Matrix) -> "Segmenter":
        """With its largest segment of `rows` first, and none that is empty."""
        return replace(self, centroids=settled_on(self._seen(rows), self.centroids))

    def _seen(self, rows: Matrix) -> Matrix:
        return rows if len(self.view) == rows.shape[1] else rows.take(self.view, axis=1)


class Cutter:
    """Cuts of `rows`, which must be in random order."""

    def __init__(self, rows: Matrix, origins: Sequence[Origin], seed: int) -> None:
        self._rows = rows
        self._origins = origins
        self._seed = seed

    def view_of(self, *sources: str) -> ColumnSet:
        """The coordinates of these columns, or else of all."""
        return tuple(at for at, origin in enumerate(self._origins) if not sources or origin.source in sources)

    def cut(self, view: ColumnSet, k: int) -> Segmenter:
        """By k-means."""
        sample = self._rows[:MOST_CLUSTERED].take(view, axis=1)
        return Segmenter(view, cut_segments(sample, k, seed=self._seed).centroids)

    def best(self, views: Sequence[ColumnSet], promise: Promise, fewest_rows: float) -> Segmenter:
        """Try each view once, then add segments to the best ones or take some away, for as long as that gains."""

        @cache
        def tried(view: ColumnSet, k: int) -> tuple[float, Segmenter]:
            cut = self._levels(view) if self._is_category(view) else self.cut(view, k)
            return promise.of(cut.place(self._rows), fewest_rows), cut

        first = FIRST_TRIED if len(self._rows) >= 2 * FIRST_TRIED * fewest_rows else 2
        finalists = []
        for view in sorted(views, key=lambda view: -tried(view, first)[0])[:N_FINALISTS]:
            k = first
            for change in () if self._is_category(view) else (-1, 1):
                while 2 <= k + change <= MOST_SEGMENTS and tried(view, k + change)[0] > tried(view, k)[0]:
                    k += change
            finalists.append(tried(view, k)[1])
        return max(finalists, key=lambda cut: promise.in_full(cut.place(self._rows), fewest_rows))

    def views(self, promise: Promise) -> list[ColumnSet]:
        """All columns; the multimodal ones, as groups in a few columns get lost among many; and single ones."""
        multimodal = self._multimodal()
        by_interaction = np.argsort(-promise.interactions[: len(self._origins)], kind="stable")
        alone = list(dict.fromkeys(self._origins[at].source for at in by_interaction))[:N_ALONE]
        chosen = [multimodal[:1], multimodal[:2], multimodal[:MOST_MULTIMODAL], *([source] for source in alone)]
        return list(dict.fromkeys([self.view_of(), *(self.view_of(*sources) for sources in chosen)]))

    def _multimodal(self) -> list[str]:
        """The columns of numbers with two humps or more, the plainest first."""
        numbers = [at for at, origin in enumerate(self._origins) if origin.kind == "number"]
        values = np.sort(self._rows[:MOST_CLUSTERED, numbers].T, axis=1)
        is_varied = np.count_nonzero(np.diff(values), axis=1) >= FEWEST_VALUES
        values = values[is_varied] - values[is_varied].mean(axis=1, keepdims=True)
        values /= values.std(axis=1, keepdims=True)
        squares = values * values
        shapes = (squares * squares).mean(axis=1) - (squares * values).mean(axis=1) ** 2
        places = np.array(numbers, int)[is_varied]
        return [self._origins[places[at]].source for at in np.argsort(shapes, kind="stable") if shapes[at] < MULTIMODAL]

    def _is_category(self, view: ColumnSet) -> bool:
        origins = [self._origins[at] for at in view]
        return origins[0].kind == "level" and len({origin.source for origin in origins}) == 1

    def _levels(self, view: ColumnSet) -> Segmenter:
        """A segment for each level. Beyond `MOST_LEVELS`, the rarer ones share the last."""
        cells = self._rows.take(view, axis=1)
        if len(view) == 1:
            return Segmenter(view, Centroids(np.unique(cells)[:, None]))
        corners = np.diag(cells.max(axis=0))  # levels come most common first
        if len(corners) > MOST_LEVELS:
            corners = np.vstack([corners[: MOST_LEVELS - 1], corners[MOST_LEVELS - 1 :].mean(axis=0)])
        return Segmenter(view, Centroids(corners))
