"""An earlier model's edits, made again on the slices of a refit that continue its own."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from untaught.core.arrays import NOISE, Array, Labels, Vector
from untaught.core.seeds import generator
from untaught.metrics.clusters import members_of
from untaught.model.label_map import label_maps_of
from untaught.steps.draft import Draft
from untaught.steps.edits import cut_by, joined_with, merged
from untaught.steps.like import Placement
from untaught.steps.segments import earlier_cut
from untaught.steps.stability import FIXED_SEED

NOTE = "The earlier model was edited, so its merges and splits were made again wherever their rows still lie."


def replayed(draft: Draft, earlier: Placement) -> Draft:
    """The draft after each edit in turn. Its slices are yet to be described."""
    draft = replace(draft, label_maps=label_maps_of(draft.findings, draft.placed, draft.dataset.rows))
    for noun in [label_map.noun for label_map in draft.label_maps if label_map.noun in earlier.versions]:
        votes = earlier.votes[noun]
        for before, after in pairwise(earlier.versions[noun]):
            pairs = np.unique(np.c_[before, after][before != NOISE], axis=0)
            for label in _repeated(pairs[:, 1]):
                heirs = _heirs(draft.placed[noun], (after == label) * votes)
                if len(heirs) > 1:
                    draft = merged(draft, joined_with(draft.label_maps, noun, heirs))
            for label in _repeated(pairs[:, 0]):
                heirs = _heirs(draft.placed[noun], (before == label) * votes)
                if len(heirs) == 1:  # with more, the refit has split it already
                    draft = _split(draft, noun, heirs[0], np.where((before == label) & (votes > 0), after, NOISE))
    return draft.add(notes=(*draft.findings.notes, NOTE))


def _repeated(labels: Array) -> list[int]:
    return np.flatnonzero(np.bincount(labels) > 1).tolist()


def _heirs(labels: Labels, votes: Vector) -> list[int]:
    """The slices in which most rows have a vote."""
    return [label for label, members in enumerate(members_of(labels)) if votes[members].mean() > 0.5]


def _split(draft: Draft, noun: str, label: int, pieces: Labels) -> Draft:
    members = np.flatnonzero(draft.placed[noun] == label)
    agreed = earlier_cut(draft.dataset, pieces, members, generator(FIXED_SEED))
    if agreed is None or noun != draft.label_maps[-1].noun:
        return draft
    return cut_by(draft, label, agreed)[0]
