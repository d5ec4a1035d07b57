"""Texts that are the same, or differ in a few words."""

import numpy as np

from untaught.core.arrays import Array, Indices, Labels, Matrix
from untaught.core.wording import clipped, counted
from untaught.features.coders import column_for
from untaught.features.compaction import unit_length
from untaught.features.documents import Documents
from untaught.features.terms import Counts
from untaught.features.texts import TextCoder
from untaught.findings.topics import CopySet, NearCopies
from untaught.metrics.clusters import members_of
from untaught.neighbors.graph import nearest_graph
from untaught.network.links import connect
from untaught.steps.draft import Draft

LEAST_SHARED = 0.8  # of the words that either text has: one word in ten may be another
N_CANDIDATES = 5
FARTHEST = 0.9  # between unit vectors, a cosine of 0.6: texts farther apart are not worth comparing word by word
RECALL = 0.9  # the very nearest are hardly ever among the missed
MOST_SETS = 1000


def add_near_copies(draft: Draft) -> Draft:
    """Those of the first text that is used. A sample would show too few, so a file read in pieces gets none."""
    dataset = draft.dataset
    texts = [(at, coder) for at, coder in enumerate(dataset.coders) if isinstance(coder, TextCoder)]
    if not texts or dataset.share_at_hand < 1:
        return draft
    at, coder = texts[0]
    documents = coder.documents(column_for(coder, dataset.table))
    sets = copy_sets(documents, dataset.rows[:, dataset.starts[at] :][:, : len(coder.origins)])
    if not sets:
        return draft
    n_rows = sum(map(len, sets))
    sentence = (
        f'In {counted(n_rows, "row")}, "{clipped(coder.source)}" is the same as in another row, or nearly so. '
        f"They form {counted(len(sets), 'set')}, the largest of {counted(len(sets[0]), 'row')}."
    )
    shown = [] if dataset.request.no_rows else sets[:MOST_SETS]
    openings = dataset.cells([int(rows[0]) for rows in shown], [coder.source])[coder.source] if shown else []
    listed = tuple(CopySet(tuple((rows + 1).tolist()), text) for rows, text in zip(shown, openings, strict=True))
    return draft.add(near_copies=NearCopies(sentence, coder.source, n_rows, listed))


def copy_sets(documents: Documents, vectors: Matrix) -> list[Indices]:
    """The rows of each set, largest first. Near `vectors` propose the pairs, and their words decide."""
    filled = np.flatnonzero(documents.places >= 0)
    if len(filled) < 2:
        return []
    codes = documents.places[filled]
    firsts = filled[np.unique(codes, return_index=True)[1]]
    first, second = _near_pairs(vectors[firsts])
    alike = _share_words(documents.words, first, second)
    roots = connect(len(firsts), first[alike], second[alike])[0][codes]
    is_copied = np.bincount(roots)[roots] > 1
    if not is_copied.any():
        return []
    sets = members_of(np.unique(roots[is_copied], return_inverse=True)[1].astype(np.int32))
    return sorted((filled[is_copied][members] for members in sets), key=lambda rows: (-len(rows), rows[0]))


def _near_pairs(vectors: Matrix) -> tuple[Labels, Labels]:
    if len(vectors) < 2:
        return np.empty(0, np.int32), np.empty(0, np.int32)
    points = unit_length(vectors).astype(np.float32)
    near = nearest_graph(points, min(N_CANDIDATES, len(points) - 1), recall=RECALL).neighbours
    rows, ranks = np.nonzero(near.distances < FARTHEST)
    return rows.astype(np.int32), near.indices[rows, ranks].astype(np.int32)


def _share_words(words: Counts, first: Labels, second: Labels) -> Array:
    """For each pair, whether the Jaccard index of their word counts is high enough."""
    counts = words.matrix
    lengths = counts.sum(axis=1)
    shared = counts[first].minimum(counts[second]).sum(axis=1)
    return (shared > 0) & (shared >= LEAST_SHARED * (lengths[first] + lengths[second] - shared))
