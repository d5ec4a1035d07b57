"""Whole commands, timed from outside as a user waits for them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.workload import public_data

HEADER = ["| Command | Time | Peak memory | Target |", "|---|---|---|---|"]
PENGUINS = Path(__file__).parents[1] / "src" / "untaught" / "data" / "penguins.csv"
SECONDS_FOR_REPEATS = 4
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed package has it


@dataclass(frozen=True)
class Command:
    """`words` may write the input into the scratch folder that it is given."""

    name: str
    words: Callable[[Path], list[object]]
    target: float | None = None  # seconds
    first_run: bool = False

    def row(self) -> str:
        """The best of a few runs; a first run has an empty kernel cache each time."""
        with TemporaryDirectory() as scratch:
            words, runs = self.words(Path(scratch)), []
            while sum(seconds for seconds, _ in runs[0 if self.first_run else 1 :]) < SECONDS_FOR_REPEATS:
                cache = {"UNTAUGHT_CACHE_DIR": f"{scratch}/{len(runs)}"} if self.first_run else {}
                runs.append(run_command(words, scratch, cache))
        seconds, peak = min(runs)
        target = "" if self.target is None else f"{self.target:g} s" + (", missed" if seconds > self.target else "")
        return f"| {self.name} | **{seconds:.3g} s** | {peak / 1e6:,.0f} MB | {target} |"


def run_command(words: list[object], folder: str, settings: dict[str, str]) -> tuple[float, int]:
    """The seconds and the peak resident bytes of one run of untaught."""
    return run_python(["-m", "untaught", *words], folder, settings)


def run_python(words: list[object], folder: str, settings: dict[str, str]) -> tuple[float, int]:
    """The seconds and the peak resident bytes of one process."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, words)]
    child = subprocess.Popen(command, cwd=folder, env=os.environ | KEEP_BYTECODE | settings, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _simulated(scratch: Path, n_rows: int, n_columns: int) -> list[object]:
    run_command(["simulate", "balls", "--rows", n_rows, "--columns", n_columns, "--out", "table.csv"], str(scratch), {})
    return ["table.csv", "--ignore", "truth"]


def _stories(scratch: Path, n_rows: int) -> list[object]:
    """Different stories, each a title and two half stories of one topic."""
    import polars as pl

    news = pl.read_csv(public_data() / "text/ag_news.csv.gz")
    news = news.sample(n_rows, with_replacement=True, seed=0).with_columns(words=pl.col("text").str.split(" "))
    halves = pl.col("words").list.head(16), pl.col("words").shift(1).over("topic").list.slice(16)
    news.select("title", text=pl.concat_list(halves).list.join(" ")).write_csv(scratch / "stories.csv")
    return ["stories.csv"]


WORKLOADS = [
    Command("`--help`", lambda _: ["--help"], 0.3),
    Command("`explore`, penguins, first run", lambda _: ["explore", PENGUINS], 20, first_run=True),
    Command("`explore`, penguins", lambda _: ["explore", PENGUINS], 2),
    Command("`explore`, telco, 7,043 x 21", lambda _: ["explore", public_data() / "tables/telco_churn.csv"]),
    Command("`explore`, bank, 45,211 x 17", lambda _: ["explore", public_data() / "tables/bank_marketing.csv.gz"], 5),
    Command("`cluster`, 50,000 news stories", lambda scratch: ["cluster", *_stories(scratch, 50_000)], 30),
    Command("`explore`, 1M x 20", lambda scratch: ["explore", *_simulated(scratch, 1_000_000, 20)], 15),
    Command("`rules`, groceries, 9,835 baskets", lambda _: ["rules", public_data() / "baskets/groceries.csv"], 5),
]
