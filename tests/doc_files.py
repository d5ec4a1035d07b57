"""The files that the manual's commands name: small made-up ones, and public data."""

import gzip
import shutil
from calendar import month_abbr
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import untaught
from tests.samples import blobs
from tests.store.kept_models import charges
from tests.stories import draw, stories


def _numbers(n_columns=4):
    return pl.DataFrame(blobs(40, n_columns, 3, gap=6)[0])


def _log():
    rng = np.random.default_rng(0)
    users, items = rng.integers(60, size=900), rng.integers(15, size=900)
    items, dates = items + 15 * (users % 2), np.datetime64("2024-01-01") + rng.integers(360, size=900)
    sales = {"CustomerID": users, "InvoiceDate": dates, "UnitPrice": items + 1.5, "Quantity": 1 + users % 3}
    return pl.DataFrame({"customer": users, "product": items, "day": dates, "user": users, "film": items, **sales})


def _links(*names):
    rng = np.random.default_rng(0)
    ends = rng.integers(20, size=(2, 400)) + 20 * rng.integers(3, size=400)
    return pl.DataFrame(dict(zip(names, [*ends, rng.integers(1, 30, size=400)], strict=False)))


def _orders():
    rng = np.random.default_rng(0)
    choices = {"size": list("SML"), "shift": ["early", "late", "night"], "tags": ["new", "gift/new", "gift/bulk"]}
    return pl.DataFrame(
        {"angle": rng.integers(360, size=90), **{name: rng.choice(each, 90) for name, each in choices.items()}}
    )


def _counts():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(4, 1, (200, 1)) * rng.uniform(0.3, 3, 24))
    return pl.DataFrame(
        {"gene": [f"G{at}" for at in range(200)], **{f"sample_{at}": counts[:, at] for at in range(24)}}
    )


def _monthly():
    rng = np.random.default_rng(0)
    trends = 1 + rng.choice([-0.05, 0.1], (90, 1)) * np.arange(12) + rng.normal(0, 0.05, (90, 12))
    return pl.DataFrame(trends * rng.lognormal(5, 1, (90, 1)), schema=month_abbr[1:], orient="row")


def _folder(path, contents, write):
    path.mkdir()
    for number, content in enumerate(contents):
        write(content, path / f"part-{number}")


TABLES = {
    "calls.csv": lambda: _links("caller", "callee", "minutes"),
    "charges.csv": lambda: _numbers().with_columns(card_id=pl.int_range(120) % 6),
    "customers.csv": lambda: pl.DataFrame({"customer": range(60), "age": [20 + at * 7 % 50 for at in range(60)]}),
    "friends.csv": lambda: _links("user", "friend"),
    "genes.csv": lambda: _numbers(30).insert_column(0, pl.Series("gene", [f"G{at}" for at in range(120)])),
    "links.csv": lambda: _links("from", "to"),
    "orders.csv": _orders,
    "monthly.csv": _monthly,
    "survey.csv": lambda: _numbers().with_columns(weight=0.5 + pl.int_range(120) % 7 / 6),
    **{f"{day}.csv": partial(charges, 40, at) for at, day in enumerate(["monday", "tuesday", "wednesday"])},
    "sensors.csv": lambda: _numbers(40),
    **dict.fromkeys(["ratings.csv", "sales.csv"], _log),
    **dict.fromkeys(["returns.csv", "table.csv"], _numbers),
    **dict.fromkeys(["reviews.csv", "tickets.csv"], lambda: pl.DataFrame({"message": stories(60, 120)[0]})),
}
OTHERS = {
    "articles/": lambda path: _folder(
        path, stories(60, 120)[0], lambda text, to: to.with_suffix(".txt").write_text(text)
    ),
    "counts.tsv": lambda path: _counts().write_csv(path, separator="\t"),
    "events.csv.gz": lambda path: path.write_bytes(gzip.compress(_numbers().write_csv().encode())),
    "exports/": lambda path: _folder(path, _numbers().iter_slices(60), lambda part, to: part.write_csv(f"{to}.csv")),
    "next-month.parquet": lambda path: _numbers().write_parquet(path),
    "penguins.csv": lambda path: shutil.copy(Path(untaught.__file__).parent / "data" / "penguins.csv", path),
    "photos/": lambda path: _folder(path, range(12), lambda at, to: draw(at % 3, at).save(f"{to}.png")),
}
PUBLIC = {
    "bank.csv": "tables/bank_marketing.csv.gz",
    "groceries.csv": "baskets/groceries.csv",
}


def provide(words, public_data=None):
    """Write, into the working folder, each file that `words` name and that is not there yet.

    `public_data` gives the folder of public data. It is called only for a file from there.
    """
    for word in words:
        if word in TABLES and not Path(word).exists():
            TABLES[word]().write_csv(word)
        elif word in OTHERS and not Path(word).exists():
            OTHERS[word](Path(word))
        elif word in PUBLIC:
            content = (public_data() / PUBLIC[word]).read_bytes()
            Path(word).write_bytes(gzip.decompress(content) if PUBLIC[word].endswith(".gz") else content)
