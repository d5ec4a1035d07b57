"""`apply`, against a saved scikit-learn pipeline between pandas' reader and writer. Only ours also checks for drift."""

import gzip
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.workload import Quality, Workload, public_data

K = 6


@dataclass(frozen=True)
class Job:
    """The folder holds old.csv, and new.csv, which is that some times over."""

    scratch: TemporaryDirectory[str]
    model: str  # "k-means", or "explore": groups, unusual rows and a map
    from_file: bool

    def path(self, name: str) -> Path:
        return Path(self.scratch.name) / name


def bank(times: int, model: str, from_file: bool) -> Job:
    job = Job(TemporaryDirectory(), model, from_file)
    header, rows = gzip.decompress((public_data() / "tables/bank_marketing.csv.gz").read_bytes()).split(b"\n", 1)
    job.path("old.csv").write_bytes(header + b"\n" + rows)
    job.path("new.csv").write_bytes(header + b"\n" + rows * times)
    return job


@cache
def _our_fit(job: Job) -> np.ndarray:
    import untaught

    old = job.path("old.csv")
    found = untaught.explore(old) if job.model == "explore" else untaught.find_groups(old, method="kmeans", k=K)
    untaught.save(found.model, job.path("model.untaught"))
    return found.rows["group"].to_numpy()


@cache
def _our_frame(job: Job) -> Any:
    import polars as pl

    return pl.read_csv(job.path("new.csv"))


def _ours(job: Job) -> tuple[np.ndarray, np.ndarray]:
    import untaught

    fitted = _our_fit(job)
    found = untaught.apply(job.path("model.untaught"), job.path("new.csv") if job.from_file else _our_frame(job))
    if job.from_file:
        found.save(job.path("ours"))
    return fitted, found.rows["group"].to_numpy()


@cache
def _peer_fit(job: Job) -> np.ndarray:
    import joblib
    import pandas as pd
    from sklearn.cluster import KMeans
    from sklearn.compose import make_column_transformer
    from sklearn.decomposition import PCA
    from sklearn.ensemble import IsolationForest
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    old = pd.read_csv(job.path("old.csv"))
    numbers = list(old.select_dtypes("number"))
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    rows = encoder.fit_transform(old)
    groups, forest = KMeans(K, random_state=0).fit(rows), IsolationForest(random_state=0, n_jobs=-1)
    parts = encoder, groups, PCA(2).fit(rows), forest.fit(rows) if job.model == "explore" else None
    joblib.dump(parts, job.path("model.joblib"))
    return groups.labels_


@cache
def _peer_frame(job: Job) -> Any:
    import pandas as pd

    return pd.read_csv(job.path("new.csv"))


def _peer(job: Job) -> tuple[np.ndarray, np.ndarray]:
    import joblib
    import pandas as pd

    fitted = _peer_fit(job)
    encoder, groups, plane, forest = joblib.load(job.path("model.joblib"))
    new = pd.read_csv(job.path("new.csv")) if job.from_file else _peer_frame(job)
    rows = encoder.transform(new)
    x, y = plane.transform(rows).round(4).T
    new = new.assign(group=groups.predict(rows), map_x=x, map_y=y)
    if forest:
        new["anomaly_score"] = -forest.score_samples(rows).round(6)
    if job.from_file:
        new.to_csv(job.path("peer.csv"), index=False)
    return fitted, new["group"].to_numpy()


def _same_as_at_the_fit(_: Job, labels: tuple[np.ndarray, np.ndarray]) -> float:
    fitted, placed = labels
    return float(np.mean(placed.reshape(-1, len(fitted)) == fitted))


WORKLOADS = [
    Workload(
        f"apply {model}, bank {size} x 17, {'CSV to CSV' if from_file else 'in memory'}",
        partial(bank, times, model, from_file),
        _ours,
        {"pandas and scikit-learn": _peer},
        Quality("rows in their group of the fit", _same_as_at_the_fit, higher_is_better=True),
        3 if model == "explore" else 2,
    )
    for model, from_file in (("k-means", True), ("k-means", False), ("explore", True))
    for size, times in (("45k", 1), ("452k", 10))
]
