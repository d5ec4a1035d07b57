"""Fitting a model for each segment, and one for all to fall back on."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field

import numpy as np

from untaught.core.arrays import Labels, Matrix
from untaught.core.errors import InputError, require_count
from untaught.features.coders import sources_of
from untaught.features.pretrained import NO_MEDIA_OPTIONS, MediaOptions
from untaught.metrics.clusters import members_of
from untaught.steps.segmented.cuts import Cutter, Segmenter
from untaught.steps.segmented.inputs import Encoded, Inputs, fit_inputs
from untaught.supervised.linear import Linear, fit_linear
from untaught.supervised.promise import Promise
from untaught.supervised.target import Learner, Predictor, Target
from untaught.tables.table import Table

MIN_SIZE = 50
MOST_ASKED = 100
MOST_JUDGED = 8000


@dataclass(frozen=True)
class Plan:
    """How to fit: `k` segments on the columns `by`. Whichever is not given is chosen on the training rows."""

    learner: Learner
    k: int | None = None
    by: tuple[str, ...] = ()
    min_size: int = MIN_SIZE
    weights: Mapping[str, float] = field(default_factory=dict)
    media: MediaOptions = NO_MEDIA_OPTIONS
    seed: int = 0

    def __post_init__(self) -> None:
        require_count("The fewest rows for a segment's own model (min_size)", self.min_size, 2)
        if self.k is not None and require_count("The number of segments", self.k) > MOST_ASKED:
            raise InputError(f"The number of segments must be at most {MOST_ASKED}; got {self.k:,}.")


@dataclass(frozen=True)
class SegmentedFit:
    """`own` has each segment's model, or None where it falls back on `overall`."""

    inputs: Inputs
    cut: Segmenter
    overall: Predictor
    own: tuple[Predictor | None, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the segments rest on."""
        origins = self.inputs.encoding.origins
        return tuple(dict.fromkeys(origins[at].source for at in self.cut.view))

    def predict(self, encoded: Encoded) -> Matrix:
        """Each row by its segment's model."""
        segments = members_of(self.cut.place(encoded.rows))
        parts = [
            (self.overall if own is None else own).predict(encoded.inputs[members])
            for own, members in zip(self.own, segments, strict=False)
            if len(members)
        ]
        predicted = np.empty((len(encoded.rows), parts[0].shape[1]))
        predicted[np.concatenate(segments)] = np.concatenate(parts)
        return predicted


Fitted = tuple[SegmentedFit, Encoded, Labels]


def fit_segmented(table: Table, target: Target, plan: Plan) -> Generator[None, None, Fitted]:
    """The fit, the encoded rows and their segments. It yields between its steps, so that it can be stopped."""
    inputs, encoded = fit_inputs(table, plan.weights, plan.media)
    yield
    overall = plan.learner.fit(encoded.inputs, target)
    yield
    cut = _cut(table, inputs, encoded, target, overall, plan).sorted_on(encoded.rows)
    labels = cut.place(encoded.rows)
    yield
    own = []
    for members in members_of(labels):
        theirs = target.take(members)
        is_own = len(members) < len(labels) and not why_falls_back(theirs, plan.min_size)
        own.append(plan.learner.fit(encoded.inputs[members], theirs, overall) if is_own else None)
        if len(labels) > MOST_JUDGED:
            yield
    return SegmentedFit(inputs, cut, overall, tuple(own)), encoded, labels


def why_falls_back(target: Target, min_size: int) -> str:
    """Why a segment with these rows gets no model of its own; empty if it does."""
    if len(target) < min_size:
        return f"it has fewer than {min_size:,} rows"
    if target.is_one_class:
        return "all or nearly all of its rows are of one class"
    return ""


def _cut(table: Table, inputs: Inputs, encoded: Encoded, target: Target, overall: Predictor, plan: Plan) -> Segmenter:
    some = np.random.default_rng(plan.seed).permutation(len(target))[:MOST_JUDGED]
    cutter = Cutter(encoded.rows[some], inputs.encoding.origins, plan.seed)
    view = cutter.view_of(*(_source(name, table, inputs, plan.weights) for name in plan.by))
    if plan.k:
        return cutter.cut(view, plan.k)
    judged = encoded.inputs[some]
    theirs = target.take(some)
    linear = overall if isinstance(overall, Linear) else fit_linear(judged, theirs)
    promise = Promise(judged, theirs, linear.predict(judged))
    return cutter.best([view] if plan.by else cutter.views(promise), promise, plan.min_size * len(some) / len(target))


def _source(name: str, table: Table, inputs: Inputs, weights: Mapping[str, float]) -> str:
    note = "It has a weight of 0." if weights.get(name) == 0 else table.column(name).spec.note
    for coder in inputs.encoding.coders:
        if coder.origins and name in sources_of(coder):
            return coder.source
    raise InputError(f'Segments cannot rest on column "{name}", which is not used or hardly varies. ' + note)
