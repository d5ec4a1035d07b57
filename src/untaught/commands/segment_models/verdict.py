"""From the folds' predictions to scores, and to the answer in words."""

from collections.abc import Sequence

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.errors import InputError
from untaught.findings.groups import Estimate
from untaught.findings.segment_models import Contender
from untaught.steps.segmented.cross_validate import Fold
from untaught.supervised.folds import corrected_interval
from untaught.supervised.scores import ScoreName, score
from untaught.supervised.target import Target

LEAST_SHARE = 0.02  # of what the one model leaves to gain: less is not worth keeping several models
LEAST_GAIN = 0.0005  # less would print as 0.000
ALIKE = 0.02  # between two scores
NEARLY_PERFECT = 0.999


def contenders(folds: Sequence[Fold], target: Target, measure: ScoreName, title: str) -> dict[str, Contender]:
    """The three models. `title` is the kind of the first two."""
    variance = float(target.values.var())
    by_fold = np.array(
        [
            [
                score(measure, target.take(fold.held), each, variance)
                for each in (fold.overall, fold.segmented, fold.trees)
            ]
            for fold in folds
        ]
    ).T
    if not np.isfinite(by_fold).all():
        raise InputError(
            "A fold could not be scored: it holds one class only, or the model's predictions are not finite. "
            "Check for wild values, and that each class has several different rows."
        )
    titles = {"global": f"One {title}", "segmented": "One for each segment", "boosted_trees": "Boosted trees"}
    return {
        name: Contender(
            text,
            _estimate(own, "z.3f", most=1.0),
            tuple(own.tolist()),
            None if name == "global" else _estimate(own - by_fold[0], "+z.3f"),
        )
        for (name, text), own in zip(titles.items(), by_fold, strict=True)
    }


def beats(first: Contender, second: Contender) -> bool:
    """Whether the first is ahead by more than the folds' noise, and by enough to matter."""
    gain = corrected_interval(np.subtract(first.by_fold, second.by_fold))
    return gain.low > 0 and gain.value >= max(LEAST_SHARE * (1 - second.score.value), LEAST_GAIN)


def sentence(models: dict[str, Contender], measure: ScoreName, has_own_models: bool) -> str:
    """The answer."""
    one = models["global"]
    each = models["segmented"]
    scores = f"{measure} {each.score.value:z.3f} against {one.score.value:z.3f}"
    if helps(models, measure):
        return f"A model for each segment beats one for all: {scores}, a gain beyond the folds' noise."
    if beats(each, one):
        return f"Segments do not help: {scores}, and neither is better than a guess."
    if each.gain and each.gain.low > 0:
        return f"Segments do not help enough: {scores}, a gain too small to be worth several models."
    if each.gain and each.gain.high < 0:
        return f"Segments do not help. A model for each is worse than one for all: {scores}."
    if not has_own_models:
        return "Segments do not help: none has the rows for a model of its own."
    return f"Segments do not help: {scores} for one model, which is within the folds' noise."


def helps(models: dict[str, Contender], measure: ScoreName) -> bool:
    """Being less bad than a model that is worse than a guess is no help."""
    return beats(models["segmented"], models["global"]) and models["segmented"].score.value > _guess(measure)


def remarks(models: dict[str, Contender], measure: ScoreName) -> list[str]:
    """What the trees add to the answer, and scores that are too good or too poor."""
    trees = models["boosted_trees"]
    is_helped = helps(models, measure)
    rival = models["segmented" if is_helped else "global"]
    reached = f"Boosted trees reach {trees.score.value:z.3f}"
    if beats(trees, rival):
        said = [f"{reached}, better still. If only the predictions matter, use those."]
    elif beats(rival, trees):
        said = [f"{reached}, which is worse."]
    elif abs(gap := trees.score.value - rival.score.value) > ALIKE:
        said = [f"{reached}, which is {'better' if gap > 0 else 'worse'}, though within the folds' noise."]
    else:
        said = [f"{reached}, about the same{', with no segments to look after' if is_helped else ''}."]
    if max(model.score.value for model in models.values()) >= NEARLY_PERFECT:
        said.append("The best score is nearly perfect: check that no column gives the target away.")
    if all(model.score.low <= _guess(measure) for model in models.values()):
        said.append("No model is clearly better than a guess: these columns say little about the target.")
    return said


def _guess(measure: ScoreName) -> float:
    return 0.5 if measure == "AUC" else 0.0


def _estimate(by_fold: Vector, form: str, most: float = np.inf) -> Estimate:
    found = corrected_interval(by_fold)
    value = found.value
    low = found.low
    high = min(found.high, most)
    return Estimate(value, low, high, f"{value:{form}} ({low:{form}} to {high:{form}})")
