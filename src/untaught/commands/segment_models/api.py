"""`segment-models` from Python."""

from collections.abc import Sequence
from typing import Any, Unpack

from untaught.commands.options import TableOptions, request_for
from untaught.commands.result import Result, result_of
from untaught.commands.segment_models import run as workflow
from untaught.core.errors import require_choice, require_count
from untaught.steps.segmented.fitting import MIN_SIZE, Plan
from untaught.supervised.linear import LinearLearner
from untaught.supervised.target import Learner

MODELS = ("linear", "tree", "forest")


def segment_models(
    source: Any,
    target: str,
    *,
    model: Any = "linear",
    segments: int | None = None,
    by: str | Sequence[str] = (),
    min_size: int = MIN_SIZE,
    **options: Unpack[TableOptions],
) -> Result:
    """Find out whether a model for each segment predicts `target` better than one model for all rows.

    Args:
        source: A file or a frame.
        target: The column to predict: numbers, or two or more classes.
        model: "linear", "tree", "forest", or any scikit-learn classifier or regressor. It gets a matrix of numbers.
        segments: How many to cut by k-means. By default each fold chooses, from its training rows.
        by: The columns that segments rest on. By default each fold chooses too.
        min_size: A smaller segment falls back on the model for all.

    Returns:
        A result whose `helps` is true only for a gain beyond the folds' noise, and whose `comparison` has the scores.

    >>> import numpy as np, polars as pl
    >>> rng = np.random.default_rng(0)
    >>> size, price = rng.choice([20, 90], 400) + rng.normal(0, 5, 400), rng.normal(50, 10, 400)
    >>> sold = np.where(size > 50, 1, -1) * (price - 50) + rng.normal(0, 5, 400)
    >>> result = segment_models(pl.DataFrame({"size": size, "price": price, "sold": sold}), "sold")
    >>> result.helps, result.comparison.columns
    (True, ('size',))
    """
    request = request_for(source, options, without=("map",))
    learner, role = _learner(model, request.seed)
    k = None if segments is None else require_count("--segments", segments, 2)
    plan = Plan(learner, k, (by,) if isinstance(by, str) else tuple(map(str, by)), min_size)
    return result_of(workflow.segment_models(request, str(target), role, plan), source)


def _learner(model: Any, seed: int) -> tuple[Learner, str | None]:
    """The kind of model, and the role that it needs the target to have. The default needs no scikit-learn."""
    if isinstance(model, str):
        require_choice("--model", model, MODELS)
        if model == "linear":
            return LinearLearner(), None
    from untaught.estimators.learner import EstimatorLearner, NamedLearner, role_predicted_by

    if isinstance(model, str):
        return NamedLearner(model, seed), None
    return EstimatorLearner(model, seed), role_predicted_by(model)
