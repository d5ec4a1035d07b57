"""The verdict's measured error rates. Writes the tables of docs/verdict.md.

    python -m benchmarks.verdict_study                      # everything: some ten minutes on one core
    python -m benchmarks.verdict_study arrows scenes        # some tables
    python -m benchmarks.verdict_study --seconds 60         # a slice; run it again to go on

Finished cases are kept in `--results`; delete that file after changing the method. Seeds start at `FIRST_SEED`, far
from those that the method was developed on.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score

from benchmarks.page import fill
from benchmarks.verdict_scenes import SCENES
from benchmarks.workload import MissingDataError, public_data
from tests.verdict import surveys
from tests.verdict.dependent import ONE_POPULATION, TWO_POPULATIONS, fitted
from untaught import simulate, threads
from untaught.verdict.auto import auto_cluster

PAGE = Path(__file__).parents[1] / "docs" / "verdict.md"
FIRST_SEED = 200_000
N_ROWS, N_COLUMNS = (50, 100, 300, 1000, 5000), (1, 2, 3, 10, 30, 100)
SURVEY_SHAPES = (150, 15), (300, 10), (600, 6), (1000, 20), (2000, 4)
N_ROUNDS, N_ARROWS, N_SCENES = 2, 200, 20

Data = tuple[Any, list[Any]]  # the rows, and one or more true labellings in which -1 is noise
Case = tuple[str, str, Callable[[], Data]]  # the row of the table, what tells it from its others, and its data
Outcome = dict[str, Any]


@dataclass(frozen=True)
class Part:
    """One table: its cases, its header, and the cells for the outcomes of one row."""

    cases: Callable[[], Iterator[Case]]
    header: tuple[str, ...]
    cells: Callable[[list[Outcome]], list[str]]
    total: bool = True
    is_brief: bool = False  # rows with no groups reported share one line


def _simulated(draw: Callable[..., simulate.Simulated], *arguments: Any, **options: Any) -> Data:
    made = draw(*arguments, **options)
    return made.rows, [made.labels]


def structureless() -> Iterator[Case]:
    for at, (_, n_rows, n_columns, name) in enumerate(
        product(range(N_ROUNDS), N_ROWS, N_COLUMNS, simulate.STRUCTURELESS)
    ):
        yield name, str(at), partial(_simulated, simulate.make, name, n_rows, n_columns, seed=FIRST_SEED + at)


def _surveyed(family: Callable[..., Any], seed: int, *shape: int) -> Data:
    made = family(np.random.default_rng(seed), *shape)
    return (made[0], [made[1]]) if family in surveys.PLANTED else (made, [])


def _survey_cases(families: Any, shapes: Any, n_rounds: int) -> Iterator[Case]:
    for at, (_, shape, family) in enumerate(product(range(n_rounds), shapes, families)):
        yield family.__name__.replace("_", " "), str(at), partial(_surveyed, family, FIRST_SEED + at, *shape)


def mixed() -> Iterator[Case]:
    def read(path: Path) -> Data:
        frame = pl.read_csv(path, infer_schema_length=None)
        return frame.drop("truth"), [frame["truth"].rank("dense").to_numpy()]

    for path in sorted((public_data() / "mixed").glob("*.csv.gz")):
        yield "24 tables, mostly of categories and ratings", path.name, partial(read, path)


def dependent() -> Iterator[Case]:
    def draw(family: Callable[..., pl.DataFrame], seed: int, *shape: int) -> Data:
        return family(np.random.default_rng(seed), *shape), []

    families = *ONE_POPULATION, *TWO_POPULATIONS
    for at, (family, _, *shape) in enumerate(product(families, range(N_ROUNDS), (100, 400, 1500), (1, 2, 3, 8))):
        yield family.__name__.replace("_", " "), str(at), partial(draw, family, FIRST_SEED + at, *shape)


def arrows() -> Iterator[Case]:
    for seed, (scale, each) in product(range(N_ARROWS), ((1, 30), (0.6, 300), (0.25, 30))):
        draw = partial(_simulated, simulate.arrows, scale, each=each, seed=FIRST_SEED + seed)
        yield f"Scale {scale}, {each} of each", str(seed), draw


def scenes() -> Iterator[Case]:
    for seed, (name, scene) in product(range(N_SCENES), SCENES.items()):
        yield name, str(seed), partial(_simulated, scene, np.random.default_rng(FIRST_SEED + seed))


def tables() -> Iterator[Case]:
    def split(frame: pl.DataFrame, truth: str) -> Data:
        return frame.select(pl.selectors.numeric()).to_numpy(), [np.unique(frame[truth], return_inverse=True)[1]]

    penguins = pl.read_csv((files("untaught") / "data" / "penguins.csv").read_bytes(), null_values="NA")
    yield "Penguins, four measurements", "", partial(split, penguins.drop("year").drop_nulls("body_mass_g"), "species")
    for name, loaded in (("Wine", load_wine()), ("Digits", load_digits())):
        yield name, "", partial(tuple, (loaded.data, [loaded.target]))
    yield "Tissue genes", "", partial(split, pl.read_csv(public_data() / "tables" / "tissue_genes.csv.gz"), "y")


def suites() -> Iterator[Case]:
    def read(path: Path) -> Data:
        with np.load(path) as stored:
            return stored["X"], list(stored["labels"].astype(int) - 1)

    for path in sorted((public_data() / "clusters").glob("*.npz")):
        yield path.stem.partition("_")[0], path.stem, partial(read, path)


def _share(outcomes: list[Outcome], holds: Callable[[Outcome], bool]) -> str:
    return f"{np.mean([holds(outcome) for outcome in outcomes]):.1%}"


def _alarms(outcomes: list[Outcome]) -> list[str]:
    kinds = Counter(outcome["kind"] for outcome in outcomes)
    return [str(kinds["distinct"]), str(kinds["overlapping"]), _share(outcomes, lambda each: each["kind"] != "none")]


def _kinds(outcomes: list[Outcome]) -> list[str]:
    shares = [
        _share(outcomes, lambda each, kind=kind: each["kind"] == kind) for kind in ("distinct", "overlapping", "none")
    ]
    return [*shares, _share(outcomes, lambda each: each["n_groups"] == 3)]


def _scores(outcomes: list[Outcome]) -> list[str]:
    return [f"{np.mean([outcome[name] for outcome in outcomes]):.2f}" for name in ("labels", "guess")]


SCORES = ("Runs", "ARI of `labels_`", "ARI of `guess_`")
PARTS = {
    "tables": Part(tables, ("Table", *SCORES), _scores, total=False),
    "suites": Part(suites, ("Suite", *SCORES), _scores),
    "arrows": Part(arrows, ("Arrows", "Runs", "`distinct`", "`overlapping`", "`none`", "Three groups"), _kinds, False),
    "scenes": Part(scenes, ("Scene", *SCORES), _scores),
    "structureless": Part(
        structureless, ("Family", "Runs", "`distinct`", "`overlapping`", "False alarms"), _alarms, is_brief=True
    ),
    "surveys": Part(
        partial(_survey_cases, surveys.ONE_POPULATION, SURVEY_SHAPES, 6),
        ("Family", "Runs", "`distinct`", "`overlapping`", "False alarms"),
        _alarms,
        is_brief=True,
    ),
    "classes": Part(partial(_survey_cases, surveys.PLANTED, SURVEY_SHAPES[1:4], 5), ("Family", *SCORES), _scores),
    "mixed": Part(mixed, ("Tables", *SCORES), _scores, total=False),
    "dependent": Part(
        dependent,
        ("Family", "Runs", "`distinct`", "`overlapping`", "Groups reported"),
        _alarms,
        total=False,
        is_brief=True,
    ),
}


def measure(data: Data) -> Outcome:
    """A partition's score is its best adjusted Rand index over the truths, without their noise rows."""
    rows, truths = data
    with threads(1):
        fit = fitted(rows) if isinstance(rows, pl.DataFrame) else auto_cluster(rows)
    scores = {
        name: max((adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]) for truth in truths), default=0)
        for name, labels in (("labels", fit.labels), ("guess", fit.guess))
    }
    return {"kind": fit.verdict.kind, "n_groups": int(fit.labels.max()) + 1, **scores}


def write_table(name: str, outcomes: list[Outcome]) -> None:
    """Print the part's table, and put it in the page."""
    part, by_row = PARTS[name], defaultdict(list)
    for outcome in outcomes:
        by_row[outcome["row"]].append(outcome)
    if part.is_brief:
        clean = [row for row, own in by_row.items() if all(outcome["kind"] == "none" for outcome in own)]
        by_row[", ".join(clean)] = [outcome for row in clean for outcome in by_row.pop(row)]
    rows = {**by_row, "**All**": outcomes} if part.total else by_row
    lines = [
        part.header,
        ["---"] * len(part.header),
        *([row, f"{len(own):,}", *part.cells(own)] for row, own in rows.items() if own),
    ]
    print(table := "".join(f"| {' | '.join(cells)} |\n" for cells in lines))
    fill(PAGE, name, table.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seconds", type=float, default=np.inf, help="stop after so long")
    parser.add_argument("--results", type=Path, default=Path(".verdict-study.jsonl"))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    deadline = time.monotonic() + options.seconds
    with options.results.open("a+", encoding="utf-8", buffering=1) as results:
        results.seek(0)
        done = {(each["part"], each["row"], each["case"]): each for each in map(json.loads, results)}
        for name in options.parts or PARTS:
            try:
                cases = list(PARTS[name].cases())
            except MissingDataError as error:
                print(f"{name}: skipped, as {error}")
                continue
            for row, case, load in cases:
                if (name, row, case) not in done and time.monotonic() < deadline:
                    done[name, row, case] = {"part": name, "row": row, "case": case, **measure(load())}
                    print(json.dumps(done[name, row, case]), file=results)
            outcomes = [done[key] for row, case, _ in cases if (key := (name, row, case)) in done]
            print(f"{name}: {len(outcomes):,} of {len(cases):,} cases")
            if outcomes:
                write_table(name, outcomes)


if __name__ == "__main__":
    main()
