"""Simulated logs with planted abuse: expense claims, logins and card payments.

Each has `kind`, which is "" for an honest row, and `episode`, which is 0 for one. A detector must not see those.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

LABELS = ["kind", "episode"]
HOUR = 3600
DAY = 86_400
TOWNS = np.array([(51.5, -0.1), (48.9, 2.4), (52.5, 13.4), (40.4, -3.7), (41.9, 12.5), (59.3, 18.1), (38.7, -9.1)])
FAR_TOWNS = np.array([(1.4, 103.8), (-23.6, -46.6), (6.5, 3.4), (37.8, -122.4)])


class Rows:
    """A log under way."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.rows: list[tuple] = []
        self.n_episodes = 0

    def add(self, *cells: object) -> None:
        self.rows.append((*cells, "", 0))

    def plant(self, kind: str, rows: list[tuple]) -> None:
        self.n_episodes += 1
        self.rows += [(*cells, kind, self.n_episodes) for cells in rows]

    def frame(self, *names: str) -> pl.DataFrame:
        """The second of `names` is the time."""
        frame = pl.DataFrame(self.rows, schema=[*names, *LABELS], orient="row", infer_schema_length=None)
        stamps = pl.from_epoch(pl.col(names[1]).cast(pl.Int64) + 1_735_689_600)  # from 2025
        return frame.with_columns(stamps).sort(names[1], maintain_order=True)


def claims(seed: int = 0, n_keys: int = 250, n_each: int = 5) -> pl.DataFrame:
    """Two years of claims, dated by the day. Trips give runs of claims, and some tariffs are fixed."""
    log = Rows(seed)
    random = log.random
    prices = random.lognormal(3.6, 0.8, 300)
    is_tariff = random.random(300) < 0.1
    for at in range(n_keys):
        who = f"E{at:03}"
        usual = random.choice(280, 12, replace=False)
        own = []
        for day in np.sort(random.integers(0, 730, random.integers(25, 110))):
            for later in range(random.integers(2, 5) if random.random() < 0.08 else 1):
                vendor = usual[int(12 * random.random() ** 2)] if random.random() < 0.85 else random.integers(280)
                cost = prices[vendor] * (1 if is_tariff[vendor] else random.lognormal(0, 0.5))
                own.append((who, int(day + later) * DAY, f"V{vendor:03}", round(cost, 2)))
        _, when, vendor, cost = next(row for row in own[len(own) // 2 :] if not is_tariff[int(row[2][1:])])
        kind = ("duplicate", "split", "stranger", "dormant", "")[min(at // max(n_each, 1), 4) if n_each else 4]
        fresh = [(f"V{each:03}", round(prices[each] * 4, 2)) for each in random.choice(280, 6, replace=False)]
        if kind == "duplicate":
            log.plant(kind, [(who, when + int(random.integers(3)) * DAY, vendor, cost)])
        elif kind == "split":
            log.plant(kind, [(who, when + DAY, vendor, round(random.uniform(660, 749), 2)) for _ in range(3)])
        elif kind == "stranger":
            log.plant(kind, [(who, when + step // 3 * DAY, *fresh[step]) for step in range(6)])
        elif kind == "dormant":
            own = [row for row in own if row[1] <= when]
            log.plant(kind, [(who, when + (300 + step) * DAY, *fresh[step]) for step in range(4)])
        for row in own:
            log.add(*row)
    if n_each:
        victims = random.choice(n_keys, 25, replace=False)
        log.plant("no returns", [(f"E{at:03}", int(random.integers(730)) * DAY, "V299", 40.0 + at) for at in victims])
    return log.frame("employee", "filed", "paid_to", "gross")


def logins(seed: int = 0, n_keys: int = 200, n_each: int = 5) -> pl.DataFrame:
    """Sixty days of sign-ins, with no amount. They come in sessions at office hours, and mistyping gives retries."""
    log = Rows(seed)
    random = log.random
    for at in range(n_keys):
        who = f"u{at}"
        home = TOWNS[at % len(TOWNS)]
        apps = random.choice(60, 6, replace=False)
        own = []
        for day in (day for day in range(60) if day % 7 < 5):
            for start in day * DAY + random.normal(13, 2.5, random.poisson(0.6 + at % 3)) * HOUR:
                waits = random.lognormal(random.choice([2.5, 6.5], p=[0.15, 0.85]), 0.7, random.geometric(0.55))
                for when in start + waits.cumsum():
                    app = random.choice(apps) if random.random() < 0.95 else random.integers(60)
                    own.append((who, int(when), f"app-{app}", *(home + random.normal(0, 0.05, 2)).round(3).tolist()))
        _, when, app, *place = own[len(own) // 2]
        kind = ("burst", "impossible travel", "stranger", "")[min(at // max(n_each, 1), 3) if n_each else 3]
        if kind == "burst":
            log.plant(kind, [(who, when + HOUR + 3 * step, app, *place) for step in range(random.integers(12, 30))])
        elif kind == "impossible travel":
            log.plant(kind, [(who, when + 2 * HOUR, app, *FAR_TOWNS[at % 4].tolist())])
        elif kind == "stranger":
            others = random.choice(np.setdiff1d(np.arange(60), apps), 6, replace=False)
            log.plant(
                kind, [(who, when + 12 * HOUR + 200 * step, f"app-{each}", *place) for step, each in enumerate(others)]
            )
        for row in own:
            log.add(*row)
    return log.frame("account", "seen", "service", "y", "x")


def payments(seed: int = 0, n_keys: int = 200, n_each: int = 5) -> pl.DataFrame:
    """Half a year of payments at steady rates, with numbers for shops, names for places, and a running balance."""
    log = Rows(seed)
    random = log.random
    for at in range(n_keys):
        shops = 1000 + random.choice(900, 15, replace=False)
        means = random.lognormal(3, 0.5)
        times = np.sort(random.uniform(0, 180 * DAY, random.integers(60, 200))).astype(int).tolist()
        costs = (means * random.lognormal(0, 0.7, len(times))).round(2)
        balances = (random.uniform(8000, 20_000) - costs.cumsum()).round(2)
        own = [
            (at, when, int(random.choice(shops) if random.random() < 0.9 else random.integers(1000, 1900)), *figures)
            for when, *figures in zip(times, costs.tolist(), balances.tolist(), strict=True)
        ]
        _, when, shop, cost, balance = own[len(own) // 2]
        town = f"town {at % 9}"
        kind = ("burst", "duplicate", "impossible travel", "split", "")[min(at // max(n_each, 1), 4) if n_each else 4]
        if kind == "burst":
            log.plant(kind, [(at, when + 9000 + 70 * step, 1900, 1 + step / 10, balance, town) for step in range(7)])
        elif kind == "duplicate":
            log.plant(kind, [(at, when + 40, shop, cost, balance, town)])
        elif kind == "impossible travel":
            log.plant(kind, [(at, when + 600, shop, cost + 3, balance, f"town {(at + 1) % 9}")])
        elif kind == "split":
            log.plant(
                kind, [(at, when + 9000 + 200 * step, shop, 190.5 + 3 * step, balance, town) for step in range(3)]
            )
        for row in own:
            log.add(*row, town)
    return log.frame("wallet", "at", "b", "c", "d", "e")


# By name: the generator, and the column that says whose row it is.
LOGS: dict[str, tuple[Callable[..., pl.DataFrame], str]] = {
    "Expense claims": (claims, "employee"),
    "Logins": (logins, "account"),
    "Payments": (payments, "wallet"),
}


def caught(log: pl.DataFrame, flags: np.ndarray) -> dict[str, float]:
    """The share of honest rows that are flagged; and of the episodes with a flag, in all and by kind."""
    log = log.with_columns(flag=flags)
    episodes = log.filter(pl.col("episode") > 0).group_by("kind", "episode").agg(pl.col("flag").any())
    by_kind = dict(episodes.group_by("kind").agg(pl.col("flag").mean()).sort("kind").rows())
    return {"honest": log.filter(episode=0)["flag"].mean(), "episodes": episodes["flag"].mean(), **by_kind}
