"""Every method on one simulated table, to see which suits its shape."""

from __future__ import annotations

from typing import TYPE_CHECKING

from untaught.simulate.simulated import Simulated

if TYPE_CHECKING:
    import polars as pl


def score_methods(data: Simulated, *, seed: int = 0) -> pl.DataFrame:
    """Run each method as `untaught cluster` would, and compare its groups with the truth.

    A method that needs k is told the true one or, where there are no groups, picks its own.

    Parameters
    ----------
    data : Simulated
        The table, from `make`.
    seed : int, default=0
        Seeds every method.

    Returns
    -------
    polars.DataFrame
        A row for each method, best first: `method`, `told_k`, `groups`, `noise` (a share), `ari`, `purity`, and the
        `verdict` on its groups.

    Examples
    --------
    >>> from untaught.simulate import score_methods
    >>> from untaught import simulate
    >>> scores = score_methods(simulate.make("rings"))
    >>> ari = dict(scores.select("method", "ari").iter_rows())
    >>> ari["hdbscan"] > 0.9 > ari["kmeans"]
    True
    """
    # Drawing data needs none of these.
    import polars as pl

    from untaught.dataset.metric import Geometry
    from untaught.dataset.opening import open_dataset
    from untaught.dataset.options import Request
    from untaught.metrics.agreement import compare
    from untaught.steps.methods.registry import AUTO, METHODS
    from untaught.steps.methods.settings import Settings
    from untaught.verdict.auto import auto_cluster

    dataset = open_dataset(Request(data.to_frame().drop("truth"), seed=seed))
    auto = auto_cluster(dataset.rows, seed=seed, origins=dataset.encoding.origins, trusted=dataset.trusted)
    k = data.n_groups if data.n_groups > 1 else None
    geometry = Geometry(dataset, "euclidean")
    tried = {name: Settings(name, k if "k" in METHODS[name].options else None) for name in METHODS if name != AUTO}
    tried["hierarchical, genie linkage"] = Settings("hierarchical", k, linkage="genie")
    found = {name: METHODS[each.method].run(geometry, each, seed).labels for name, each in tried.items()}
    rows = []
    for name, labels in ({"auto": auto.labels} | found).items():
        scores = compare(data.labels, labels)
        counts = {"groups": int(labels.max()) + 1, "noise": float((labels < 0).mean())}
        quality = {"ari": scores["ari"], "purity": scores["purity"], "verdict": auto.judge(labels).kind}
        rows.append({"method": name, "told_k": name in tried and tried[name].k is not None, **counts, **quality})
    return pl.DataFrame(rows).sort("ari", descending=True, maintain_order=True)
