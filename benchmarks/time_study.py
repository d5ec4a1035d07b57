"""How well `anomalies` does on logs and series. `python -m benchmarks.time_study` rewrites two tables of its page.

Name logs or series to run only that. The second needs the public data sets.
"""

import sys
from collections.abc import Iterator

import numpy as np
import polars as pl

from benchmarks.abuse_logs import LABELS, LOGS, caught
from benchmarks.anomaly_study import SEEDS, main
from benchmarks.workload import public_data
from untaught import find_anomalies
from untaught.anomaly.series.departures import runs_of

TOLERANCE = 2  # rows around an event
JOINED = 10  # flags at most so far apart are one alarm


def logs() -> list[list[str]]:
    table = [["Log", "Episodes caught", "Least of any kind", "Honest rows flagged"]]
    for name, (make, key) in LOGS.items():
        figures = []
        for log in map(make, SEEDS):
            figures.append(caught(log, find_anomalies(log.drop(LABELS), within=key).rows["flagged"].to_numpy()))
        means = pl.DataFrame(figures).mean().row(0, named=True)
        honest = means.pop("honest")
        overall = means.pop("episodes")
        worst = min(means, key=means.__getitem__)
        table.append([name, f"{overall:.0%}", f"{means[worst]:.0%} ({worst})", f"{honest:.2%}"])
    return table


def series() -> list[list[str]]:
    f1s = []
    alarms = []
    for path in sorted((public_data() / "series").glob("*.csv.gz")):
        frame = pl.read_csv(path, try_parse_dates=True, infer_schema_length=None)
        flags = find_anomalies(frame.drop("anomaly")).rows["flagged"].to_numpy()
        wide = np.convolve(frame["anomaly"].to_numpy(), np.ones(2 * TOLERANCE + 1), "same") > 0
        alarms.append(1000 * sum(not wide[run].any() for run in runs_of(flags, JOINED)) / len(frame))
        if wide.any():
            recall = np.mean([flags[event].any() for event in runs_of(wide)])
            precision = wide[flags].mean() if flags.any() else 0
            f1s.append(2 * recall * precision / (recall + precision or 1))
    clean = [find_anomalies(frame).n_flagged > 0 for frame in _clean_series()]
    return [
        ["F1", "False alarms in 1,000 rows", f"Of {len(clean)} clean series, with any flag"],
        [f"{np.mean(f1s):.3f}", f"{np.mean(alarms):.2f}", f"{np.mean(clean):.0%}"],
    ]


def _clean_series() -> Iterator[pl.DataFrame]:
    for seed in SEEDS:
        for n_days in (120, 1500):
            random = np.random.default_rng([seed, n_days])
            days = np.arange(n_days)
            noise = random.normal(size=n_days)
            week = np.where(days % 7 > 4, 0.4, 1)
            for values in (
                noise,
                100 + noise.cumsum(),
                (200 + days) * week * np.exp(0.1 * noise),
                20 + 10 * np.sin(days / 58.1) + 2 * noise,
                random.poisson(30 * week),
                random.poisson(0.5, n_days),
                random.gamma(2, 10, n_days),
                np.exp(noise),
                random.exponential(10, n_days),
            ):
                yield pl.DataFrame({"day": np.datetime64("2021-01-04") + days, "sales": values})


if __name__ == "__main__":
    main((logs, series), sys.argv[1:])
