"""The models kept in version_1/ and version_2/, each with the rows that it must give.

They stand for what users hold, and are never made again. `python -m tests.store.kept_models` writes those of today's
version that are not there yet.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import polars as pl

import untaught
from tests.stories import draw
from untaught.store.migrations import VERSION

TOPICS = ("comet orbit telescope planet galaxy moon star rocket", "flour oven butter recipe sugar dough bake cream")


def shop(n_rows, seed):
    """Every role of column, with blanks and a stand-in, in two groups of which one is cut into segments."""
    rng = np.random.default_rng(seed)
    is_trade = np.arange(n_rows) % 4 == 0
    return pl.DataFrame(
        {
            "id": [f"C{at:04}" for at in range(n_rows)],
            "spend": np.exp(rng.normal(3 + 3 * is_trade, 0.4)).round(2),
            "age": pl.Series(rng.normal(40, 9, n_rows).round()).scatter([3, 11], None),
            "wait": np.where(rng.random(n_rows) < 0.2, -999, rng.normal(50 + 60 * is_trade, 6).round()),
            "plan": np.where(is_trade, "trade", rng.choice(["free", "pro"], n_rows)),
            "region": rng.choice(["north", "south", "west"], n_rows),
            "since": np.datetime64("2020-01-01") + rng.integers(900, size=n_rows),
        }
    ).with_columns(label=pl.when(pl.int_range(n_rows) % 2 == 0).then(pl.when(pl.col("age") > 40).then(1).otherwise(0)))


def places(n_rows, seed):
    """Two towns, each with a centre and outskirts."""
    rng = np.random.default_rng(seed)
    offsets = rng.normal(size=(n_rows, 2))
    points = (offsets + 12 * (np.arange(n_rows) % 3 == 0)[:, None] + [40, 5]).round(3)
    ring = np.where(np.hypot(*offsets.T) < 1.2, "centre", "outskirts")
    return pl.DataFrame({"latitude": points[:, 0], "longitude": points[:, 1], "label": ring})


def notes(n_rows, seed):
    rng = np.random.default_rng(seed)
    return pl.DataFrame({"text": [" ".join(rng.choice(TOPICS[at % 2].split(), 9)) for at in range(n_rows)]})


def sales(n_rows, seed):
    rng = np.random.default_rng(seed)
    n_lines = 4 * n_rows
    return pl.DataFrame(
        {
            "customer": [f"C{at}" for at in (n_rows * rng.random(n_lines) ** 2).astype(int)],
            "date": np.datetime64("2020-01-01") + rng.integers(400, size=n_lines),
            "amount": rng.lognormal(3, size=n_lines).round(2),
        }
    )


def plans(n_rows, seed):
    """Two categories that go together, but for one row in 60."""
    rng = np.random.default_rng(seed)
    is_trade = np.arange(n_rows) % 2 == 0
    is_odd = np.arange(n_rows) % 60 == 7
    return pl.DataFrame(
        {
            "plan": np.where(is_trade, "trade", "home"),
            "pays": np.where(is_trade ^ is_odd, "invoice", "card"),
            "spend": rng.normal(50, 8, n_rows).round(2),
        }
    )


def habits(n_rows, seed):
    """An ordered, a cyclic, a set and a vector column, and a date."""
    rng = np.random.default_rng(seed)
    is_late = np.arange(n_rows) % 2
    minutes = rng.normal(1320 + 240 * is_late, 30).astype(int) % 1440
    ways = ["Bus", "Tram", "Bike", "Car"]
    return pl.DataFrame(
        {
            "snores": rng.choice(["Never", "Rarely", "Sometimes", "Often", "Always"], n_rows),
            "bedtime": [f"{each // 60:02}:{each % 60:02}" for each in minutes],
            "travel": [";".join(rng.choice(ways, rng.integers(1, 4), replace=False)) for _ in range(n_rows)],
            "embedding": [str(row.tolist()) for row in rng.normal(3 * is_late[:, None], 1, (n_rows, 16)).round(3)],
            "since": np.datetime64("2020-01-01") + rng.integers(900, size=n_rows),
        }
    )


def answers(n_rows, seed):
    """Three classes in yes-or-no items."""
    says_yes = np.random.default_rng(0).random((3, 14)) < 0.5
    slips = np.random.default_rng(seed).random((3 * n_rows, 14)) < 0.17
    return pl.DataFrame(np.where(says_yes[np.arange(3 * n_rows) % 3] ^ slips, "yes", "no"), orient="row")


def counts(n_rows, seed):
    rng = np.random.default_rng(seed)
    rates = np.array([[9, 9, 3, 3, 1, 1], [1, 3, 9, 1, 9, 3]])[np.arange(n_rows) % 2]
    return pl.DataFrame(rng.poisson(rates * rng.uniform(5, 50, (n_rows, 1))), schema=list("abcdef"), orient="row")


def charges(n_rows, seed):
    """A quarter of a year for each seed, in which a reviewer has answered for six rows."""
    rng = np.random.default_rng(seed)
    n_lines = 3 * n_rows
    minutes = np.sort(rng.integers(90 * 1440, size=n_lines)) + 90 * 1440 * seed
    return pl.DataFrame(
        {
            "card": [f"K{at}" for at in rng.integers(8, size=n_lines)],
            "time": np.datetime64("2020-01-01", "ms") + minutes.astype("m8[m]"),
            "merchant": [f"shop {at}" for at in rng.integers(25, size=n_lines)],
            "amount": rng.lognormal(3, size=n_lines).round(2),
            "fraud": ["yes", "no"] * 3 + [None] * (n_lines - 6),
        }
    )


def readings(n_rows, seed):
    """Each seed's hours follow those of the seed before."""
    hours = 360 * seed + np.arange(3 * n_rows)
    load = 100 + 30 * np.sin(2 * np.pi * hours / 24) + np.random.default_rng(seed).normal(0, 3, len(hours))
    return pl.DataFrame({"time": np.datetime64("2020-01-06", "ms") + hours.astype("m8[h]"), "load": load.round(1)})


def refunds(n_rows, seed):
    is_refund = pl.int_range(pl.len()) % 9 == 0
    return sales(n_rows, seed).with_columns(type=pl.when(is_refund).then(pl.lit("refund")).otherwise(pl.lit("sale")))


def genes(n_rows, seed):
    """Two tissues in enough columns to be kept as one block."""
    shifts = np.random.default_rng(0).normal(size=(2, 100))
    values = shifts[np.arange(n_rows) % 2] + np.random.default_rng(seed).normal(8, 1, (n_rows, 100))
    return pl.DataFrame(values.round(2), schema=[f"gene{at}" for at in range(100)], orient="row")


def pictures(n_rows, seed):
    """Three kinds of picture, by the name of each one's file."""
    return {f"{at:03}.png": draw(at % 3, 1000 * seed + at, 28) for at in range(min(n_rows, 36))}


def write(table, n_rows, seed, stem):
    """Save `table`'s rows as a file or, for pictures, a folder, and return its path."""
    path = path_of(table, stem)
    if table is pictures:
        path.mkdir(exist_ok=True)
        for name, picture in table(n_rows, seed).items():
            picture.save(path / name)
    else:
        table(n_rows, seed).write_csv(path)
    return path


def path_of(table, stem):
    return Path(stem).with_suffix("" if table is pictures else ".csv")


def model_file(kind):
    version = next(version for version, kinds in VERSIONS.items() if kind in kinds)
    return Path(__file__).parent / f"version_{version}" / f"{kind}.untaught"


def new_rows(kind):
    table = KINDS[kind][0]
    return path_of(table, model_file(kind).parent / f"new-{table.__name__}")


def _by(method, **options):
    return partial(untaught.find_groups, method=method, ignore=["label"], **options)


def _edited(source):
    return untaught.find_groups(source, method="kmeans", k=3, ignore=["label"]).merge(1, 2).split(0, k=3)


VERSION_1 = {
    "explore": (shop, partial(untaught.explore, ignore=["label"], names={0: "retail"})),
    "auto": (places, _by("auto")),
    "kmeans": (shop, _by("kmeans", k=3)),
    "kmeans-raw": (places, _by("kmeans", k=2, metric="manhattan", raw=True)),
    "kmedoids-gower": (shop, _by("kmedoids", k=2, metric="gower")),
    "kmedoids-jaccard": (shop, partial(_by("kmedoids", k=2, metric="jaccard"), use=["plan", "region"])),
    "kmedoids-hamming": (shop, partial(_by("kmedoids", k=2, metric="hamming"), use=["plan", "region"])),
    "mixture": (places, _by("mixture", k=2)),
    "dbscan-haversine": (places, _by("dbscan", metric="haversine", eps=120)),
    "optics": (places, _by("optics")),
    "hdbscan": (places, _by("hdbscan")),
    "hierarchical-cosine": (shop, _by("hierarchical", k=2, metric="cosine")),
    "labels-linear": (shop, partial(untaught.find_groups, method="kmeans", k=2, labels="label")),
    "labels-neighbours": (places, partial(untaught.find_groups, method="kmeans", k=2, labels="label")),
    "anomalies-within": (shop, partial(untaught.find_anomalies, within="region", ignore=["label"], top=8)),
    "reduce": (shop, partial(untaught.find_components, ignore=["label"])),
    "rfm": (sales, partial(untaught.rfm, customer="customer", date="date", amount="amount", window="300d")),
    "text": (notes, partial(untaught.explore, text="words")),
    "anomalies-pairs": (plans, untaught.find_anomalies),
    "map-neighbours": (shop, _by("kmeans", k=2, map="neighbours")),
    "text-model": (notes, partial(untaught.find_groups, text="model")),
    "pictures": (pictures, untaught.find_groups),
}
VERSION_2 = {
    "explore-roles": (habits, untaught.explore),
    "latent-classes": (answers, untaught.find_groups),
    "per-row": (counts, partial(untaught.find_groups, per_row="share")),
    "rotated": (counts, partial(untaught.find_components, n=2, rotate=True, per_row="none")),
    "log": (charges, partial(untaught.find_anomalies, within="card", labels="fraud")),
    "series": (readings, untaught.find_anomalies),
    "clean": (plans, partial(untaught.find_anomalies, clean=True)),
    "rfm-refunds": (refunds, partial(untaught.rfm, customer="customer", date="date", amount="amount", window="300d")),
    "edited": (shop, _edited),
    "wide": (genes, untaught.find_groups),
    "map-own": (places, _by("kmeans", k=2, map="neighbours")),
}
VERSIONS = {1: VERSION_1, 2: VERSION_2}
KINDS = VERSION_1 | VERSION_2
EXTRAS = {"text-model": "text", "pictures": "images"}


def shrink(path):
    """Arrays are saved unpacked, for speed. The detector's trees would then weigh down the repository."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED if len(content) > 5000 else ZIP_STORED)


def main():
    for kind, (table, fit) in VERSIONS[VERSION].items():
        new = new_rows(kind)
        path = model_file(kind)
        path.parent.mkdir(exist_ok=True)
        if not new.exists():
            write(table, 24, 1, new)
        if not path.exists():
            with TemporaryDirectory() as folder:
                untaught.save(fit(write(table, 120, 0, Path(folder, "old"))).model, path)
            shrink(path)
            untaught.apply(path, new).rows.write_csv(path.with_suffix(".csv"))


if __name__ == "__main__":
    main()
