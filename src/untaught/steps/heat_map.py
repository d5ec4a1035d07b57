"""The clustered heat map of a wide table."""

import numpy as np

from untaught.core.arrays import Indices, Matrix
from untaught.core.seeds import generator
from untaught.findings.pictures import HeatMap
from untaught.metrics.clusters import sample_of_each
from untaught.reduce.pca import pca
from untaught.steps.draft import Draft

WIDE, FEWEST_COLUMNS = 50, 10  # fewer than WIDE must outnumber the rows
MOST_ROWS, MOST_COLUMNS, N_COMPONENTS = 200, 50, 10


def add_heat_map(draft: Draft) -> Draft:
    """The number columns that weigh most in the leading components. The groups have no say in that choice."""
    dataset, origins = draft.dataset, draft.dataset.encoding.origins
    numbers = np.flatnonzero([origin.kind == "number" for origin in origins])
    if dataset.request.no_rows or len(numbers) < np.clip(len(dataset.rows) + 1, FEWEST_COLUMNS, WIDE):
        return draft
    labels = draft.slice_labels
    picked = sample_of_each(labels, MOST_ROWS, generator(dataset.request.seed))
    cells = dataset.rows[np.ix_(picked, numbers)]
    found = pca(cells, min(N_COMPONENTS, *cells.shape), seed=dataset.request.seed)
    shown = np.argsort(-np.einsum("k,kc->c", found.variances, found.components**2), kind="stable")[:MOST_COLUMNS]
    cells = cells[:, shown] - cells[:, shown].mean(axis=0)
    cells /= cells.std(axis=0).clip(1e-9)
    groups = [np.flatnonzero(labels[picked] == label) for label in np.unique(labels[picked])]
    rows, columns = np.concatenate([group[_like_by_like(cells[group])] for group in groups]), _like_by_like(cells.T)
    names = tuple(origins[at].name for at in numbers[shown[columns]])
    values = cells[np.ix_(rows, columns)].T.round(1)
    return draft.add(heat_map=HeatMap(values, names, picked[rows] + 1, labels[picked[rows]]))


def _like_by_like(rows: Matrix) -> Indices:
    """The leaves of Ward's tree, with its branches turned so that neighbours are most alike."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import pdist

    return leaves_list(linkage(pdist(rows), "ward", optimal_ordering=True)) if len(rows) > 2 else np.arange(len(rows))
