"""From a few labelled rows to a class for every row, and how often that is right."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from untaught.core.arrays import NOISE, Indices, Labels, Matrix, Vector
from untaught.core.errors import OptionError
from untaught.core.messages import Message, joined
from untaught.core.seeds import generator
from untaught.core.wording import clipped, counted, listed, percent
from untaught.findings.model_use import Classes, ClassScore
from untaught.metrics.clusters import sample_of_each
from untaught.model.classifiers import Classifier, fit_discriminant, fit_neighbours
from untaught.model.label_map import LabelMap, finest
from untaught.steps.draft import Draft
from untaught.steps.outcome import share_estimate
from untaught.supervised.folds import deal
from untaught.tables.table import Column

MOST_CLASSES = 100
MOST_LABELLED = 5000
N_FOLDS = 10
FEWEST_SCORED = 4
_RULES = {"linear": fit_discriminant, "neighbours": fit_neighbours}
_WAYS = {
    "group": "Each group takes the commonest label among its rows.",
    "segment": "Each segment takes the commonest label among its rows.",
    "linear": "The labels do not follow the groups well enough, so a linear rule on the columns gives the class.",
    "neighbours": "The labels do not follow the groups well enough, so the nearest labelled rows give the class.",
}


@dataclass(frozen=True)
class _Examples:
    """Labelled rows: their coordinates, their classes, and their label in each label map."""

    rows: Matrix
    classes: Labels
    places: Mapping[str, Labels]

    def __getitem__(self, some: Any) -> "_Examples":
        return _Examples(self.rows[some], self.classes[some], {noun: own[some] for noun, own in self.places.items()})


@dataclass(frozen=True)
class _Learner:
    """`real` are the labels of the groups that stand apart, and so may be of a class that nobody has labelled."""

    label_maps: tuple[LabelMap, ...]
    real: Labels

    @property
    def ways(self) -> list[str]:
        """The simplest first."""
        nouns = [
            label_map.noun for label_map in (self.label_maps[0], finest(self.label_maps)) if len(label_map.numbers) > 1
        ]
        return [*dict.fromkeys(nouns), *_RULES]

    def unlabelled(self, known: _Examples) -> Labels:
        return np.setdiff1d(self.real, known.places[self.label_maps[0].noun]).astype(np.int32)

    def votes(self, noun: str, known: _Examples) -> Labels:
        """Each slice's class, or -1. One with no labelled row goes by the nearest, unless its group is a real one."""
        label_map = next(each for each in self.label_maps if each.noun == noun)
        places = known.places[noun]
        counts = np.zeros((len(label_map.numbers) + 1, known.classes.max() + 1))
        np.add.at(counts, (places, known.classes), 1)
        votes = counts[:-1].argmax(axis=1).astype(np.int32)
        if (empty := ~counts[:-1].any(axis=1)).any():
            votes[empty] = fit_neighbours(known.rows, known.classes).predict(label_map.centres[empty])
        votes[np.isin(label_map.homes, self.unlabelled(known))] = NOISE
        return votes

    def guess(self, way: str, known: _Examples, asked: _Examples) -> Labels:
        if way not in _RULES:
            return np.append(self.votes(way, known), NOISE)[asked.places[way]]
        guesses = _RULES[way](known.rows, known.classes).predict(asked.rows)
        return np.where(np.isin(asked.places[self.label_maps[0].noun], self.unlabelled(known)), NOISE, guesses)


def add_classes(draft: Draft, column: Column) -> Draft:
    """Name the slices after their labelled rows or, where that is clearly worse, learn the classes directly."""
    names, codes = _classes(column)
    rng = generator(draft.dataset.request.seed)
    labelled = np.flatnonzero(codes != NOISE)
    labelled = labelled[sample_of_each(codes[labelled], MOST_LABELLED, rng)]
    places = {label_map.noun: draft.placed[label_map.noun] for label_map in draft.label_maps}
    known = _Examples(draft.dataset.rows, codes, places)[labelled]
    learner = _Learner(draft.label_maps, _real_groups(draft))

    # A way that never gives some class is no answer to the question, however often it is right.
    ways = [way for way in learner.ways if way in _RULES or set(learner.votes(way, known)) >= set(known.classes)]
    dealt = deal(known.classes, np.arange(len(labelled)), rng, N_FOLDS)
    sizes = np.bincount(known.classes)
    folds = [dealt == fold for fold in np.unique(dealt)]
    right = np.zeros((len(ways), len(labelled)))
    for held in folds:
        right[:, held] = [learner.guess(way, known[~held], known[held]) == known.classes[held] for way in ways]
    weights = 1 / sizes[known.classes]
    way = ways[_simplest(right * weights)]
    hits = np.empty(len(labelled))
    for held in folds:  # the choice of a way is part of what is scored
        hits[held] = right[_simplest((right * weights)[:, ~held]), held]
    hits[sizes[known.classes] < 2] = np.nan  # with its only row held back, a class cannot be found

    unlabelled = learner.unlabelled(known)
    if way in _RULES:
        draft = replace(draft, classifier=Classifier(names, _RULES[way](known.rows, known.classes), unlabelled))
    else:
        draft = replace(
            draft, label_maps=tuple(_voted(draft.label_maps, way, learner.votes(way, known), names, unlabelled))
        )
    blank = tuple(draft.label_maps[0].numbers[unlabelled].tolist())
    return draft.add(classes=_described(column, names, codes, way, known.classes, hits, blank))


def _classes(column: Column) -> tuple[tuple[str, ...], Labels]:
    names = tuple(column.values.drop_nulls().unique().sort())
    if not 2 <= len(names) <= MOST_CLASSES:
        raise OptionError(
            'Column "{column}" has {found}, and {labels} takes 2 to {most}. '
            "Label a few rows of each class, such as spam and not spam, and leave the rest blank.",
            column=column.spec.name,
            found=counted(len(names), "different label"),
            most=MOST_CLASSES,
        )
    return names, (column.values.rank("dense").cast(int).fill_null(0).to_numpy() - 1).astype(np.int32)


def _real_groups(draft: Draft) -> Labels:
    """Those with no border that is a mere cut."""
    verdict = draft.findings.verdict
    first = draft.label_maps[0]
    if verdict is None or verdict.kind == "none" or first.noun != "group":
        return np.empty(0, np.int32)
    cut = [int(side) for pair in verdict.pairs if pair.kind == "cut" for side in (pair.first, pair.second)]
    return np.setdiff1d(np.arange(len(first.numbers)), cut).astype(np.int32)


def _simplest(merits: Matrix) -> int:
    """Of ways in rising complexity, a later one must be better by more than a standard error."""
    best = 0
    for way in range(1, len(merits)):
        gains = merits[way] - merits[best]
        if gains.sum() > 1.001 * np.sqrt(np.square(gains).sum()):
            best = way
    return best


def _voted(
    label_maps: tuple[LabelMap, ...], noun: str, votes: Labels, names: tuple[str, ...], unlabelled: Labels
) -> Iterator[LabelMap]:
    """A name from an earlier model stays only where the labels have nothing to say."""
    for label_map in label_maps:
        own = [names[vote] for vote in votes.tolist()] if label_map.noun == noun else [""] * len(label_map.names)
        stays = np.isin(label_map.homes, unlabelled)
        yield replace(label_map, names=tuple(label_map.names[at] if stays[at] else name for at, name in enumerate(own)))


def _described(
    column: Column,
    names: tuple[str, ...],
    codes: Labels,
    way: str,
    classes: Labels,
    hits: Vector,
    blank: tuple[int, ...],
) -> Classes:
    sizes: Indices = np.bincount(codes + 1)[1:]
    scored = classes[~np.isnan(hits)]
    said = [
        f"The classes come from {counted(int(sizes.sum()), 'labelled row')} in {clipped(column.spec.name)}.",
        _WAYS[way],
    ]
    accuracy = share_estimate(int(np.nansum(hits)), len(scored)) if len(scored) >= FEWEST_SCORED else None
    commonest = float(np.bincount(scored).max() / len(scored)) if accuracy else None
    if accuracy and commonest:
        said.append(
            f"Held back in turn, {accuracy.text} of the labels come out right; "
            f"always saying the commonest gets {percent(commonest)}."
        )
        if accuracy.low <= commonest:
            said.append("That is not clearly better, so label more rows before you rely on the classes.")
    else:
        said.append("There are too few labels to say how often that is right. Label at least five rows of each class.")
    if blank:
        said.append(
            f"No labelled row lies in {listed([f'group {number}' for number in blank])}, so rows there get a class "
            + Message("only from a name. Label some, or pass {names}.")
        )
    scores = tuple(
        ClassScore(name, int(sizes[at]), float(hits[classes == at].mean()) if accuracy and at in scored else None)
        for at, name in enumerate(names)
    )
    return Classes(column.spec.name, way, int(sizes.sum()), accuracy, commonest, scores, blank, joined(said))
