"""Recommending: EASE with one ridge, from a log to ten items a user; and the whole function with its trial."""

from functools import partial

import numpy as np

from benchmarks.simulated_logs import Log, large_log
from benchmarks.workload import Quality, Workload, public_data

RIDGE, TOP = 250, 10

Split = tuple[Log, np.ndarray]  # the known events, and a hidden item for each user or -1


def _split(log: Log) -> Split:
    """Hide each user's last day, and pick one of its items."""
    import pandas as pd

    events = pd.DataFrame(dict(zip(("user", "item", "day"), log, strict=True)))
    events = events.sample(frac=1, random_state=0).sort_values("day", kind="stable").drop_duplicates(["user", "item"])
    events["user"] = pd.factorize(events["user"])[0]
    days = events.groupby("user")["day"]
    is_hidden = (events["day"] == days.transform("max")) & (events["day"] > days.transform("min"))
    known, hidden = events[~is_hidden], np.full(events["user"].max() + 1, -1)
    items = pd.Index(known["item"].unique())
    hidden[events["user"][is_hidden]] = items.get_indexer(events["item"][is_hidden])
    return (known["user"].to_numpy(), items.get_indexer(known["item"]), known["day"].to_numpy()), hidden


def retail(n_copies: int) -> Split:
    """Each further copy of the customers has lost a random half of their lines."""
    import pandas as pd

    lines = pd.read_csv(public_data() / "sales" / "online_retail_half.csv.gz").dropna(subset="CustomerID")
    days = pd.to_datetime(lines["InvoiceDate"]).to_numpy().astype("datetime64[D]").astype(int)
    users, items = (pd.factorize(lines[name])[0] for name in ("CustomerID", "StockCode"))
    odds = np.random.default_rng(0).random((n_copies, len(lines)))
    copies, rows = np.nonzero((odds < 0.5) | (np.arange(n_copies) == 0)[:, None])
    return _split((users[rows] * n_copies + copies, items[rows], days[rows]))


def simulated(n_users: int, n_items: int) -> Split:
    return _split(large_log(n_users, n_items, 20 * n_users))


def recall(split: Split, lists: np.ndarray) -> float:
    hidden = split[1]
    return (lists == hidden[:, None]).any(axis=1)[hidden >= 0].mean()


def _ease(split: Split) -> np.ndarray:
    from untaught.recommender.blend import Signals
    from untaught.recommender.ease import ease, shared_users
    from untaught.recommender.history import history_of
    from untaught.recommender.signals import Signal

    (users, items, _), hidden = split
    history, given = history_of(users, items, None, len(hidden))
    signals = Signals(history, (Signal("ease", history.matrix(), ease(shared_users(history, len(given)), RIDGE)),))
    return given[signals.best(signals.alone(0), np.arange(len(hidden)), TOP)]


def _whole(split: Split) -> np.ndarray:
    import polars as pl

    import untaught

    users, items, days = split[0]
    log = pl.DataFrame({"user": users, "item": items, "date": pl.Series(days).cast(pl.Date)})
    lists = untaught.recommend(log, user="user", item="item", date="date").tables["recommendations"]
    return lists["item"].cast(int).to_numpy().reshape(-1, TOP)


def _numpy(split: Split, dtype: type) -> np.ndarray:
    from scipy.sparse import csr_array

    users, items, _ = split[0]
    chosen = csr_array((np.ones(len(users), dtype), (users, items)))
    inverse = np.linalg.inv((chosen.T @ chosen).toarray() + RIDGE * np.eye(chosen.shape[1], dtype=dtype))
    scores = chosen @ (-inverse / inverse.diagonal())
    scores[users, items] = -np.inf
    return np.argpartition(-scores, TOP)[:, :TOP]


_QUALITY = Quality("recall", recall, higher_is_better=True)
_NUMPY = {"NumPy and SciPy, float32": partial(_numpy, dtype=np.float32)}
_SMALL = partial(simulated, 500, 400)

WORKLOADS = [
    Workload("EASE, Retail", partial(retail, 1), _ease, _NUMPY, _QUALITY, 2, _SMALL),
    Workload("EASE, Retail with 10 times the users", partial(retail, 10), _ease, _NUMPY, _QUALITY, 2, _SMALL),
    Workload("`recommend`, with trial and reasons, Retail", partial(retail, 1), _whole, _NUMPY, _QUALITY, None, _SMALL),
    Workload("`recommend`, 10 times the users", partial(retail, 10), _whole, {}, _QUALITY, None, _SMALL),
    Workload("`recommend`, 100k x 50k", partial(simulated, 100_000, 50_000), _whole, {}, _QUALITY, None, _SMALL),
]
