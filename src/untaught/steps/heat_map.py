"""The clustered heat map of a wide table."""

import numpy as np

from untaught.core.arrays import Indices, Matrix
from untaught.core.seeds import generator
from untaught.findings.pictures import HeatMap
from untaught.metrics.clusters import sample_of_each
from untaught.reduce.pca import pca
from untaught.steps.draft import Draft

# fewer than WIDE must outnumber the rows
WIDE = 50
FEWEST_COLUMNS = 10
MOST_ROWS = 200
MOST_COLUMNS = 50
N_COMPONENTS = 10


def add_heat_map(draft: Draft) -> Draft:
    """The number columns that weigh most in the leading components. The groups have no say in that choice."""
    dataset = draft.dataset
    origins = draft.dataset.encoding.origins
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
    rows = np.concatenate([group[_like_by_like(cells[group])] for group in groups])
    columns = _like_by_like(cells.T)
    names = tuple(origins[at].name for at in numbers[shown[columns]])
    values = cells[np.ix_(rows, columns)].T.round(1)
    return draft.add(heat_map=HeatMap(values, names, picked[rows] + 1, labels[picked[rows]]))


def _like_by_like(rows: Matrix) -> Indices:
    """The leaves of Ward's tree, with its branches turned so that neighbours are most alike."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import pdist

    return leaves_list(linkage(pdist(rows), "ward", optimal_ordering=True)) if len(rows) > 2 else np.arange(len(rows))
