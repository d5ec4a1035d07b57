"""How well topics are found, not told their number. Rewrites a table of docs/text-methods.md.

`python -m benchmarks.topic_study` needs the text extra, and UNTAUGHT_DATA.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import untaught
from benchmarks.media_study import DOCS
from benchmarks.page import fill
from benchmarks.workload import public_data
from benchmarks.workloads.topics import embeddings

HEADER = "| Data | Verdict | Themes | NMI of `group` | Topics | ARI of `segment` |\n|---|---|---|---|---|---|"


def row(name: str, source: Any, themes: Any = None, topics: Any = None, **options: Any) -> str:
    """`themes` and `topics` are the true ones, where they are known."""
    found = untaught.explore(source, **options)
    nmi = "" if themes is None else f"{normalized_mutual_info_score(themes, found.rows['group']):.3f}"
    ari = "" if topics is None else f"{adjusted_rand_score(topics, found.rows['segment']):.3f}"
    n_topics = len(found.segments) if found.topics else 0
    return f"| {name} | {found.verdict.kind} | {len(found.groups)} | {nmi} | {n_topics} | {ari} |"


def rows() -> Iterator[str]:
    questions = pl.read_csv(public_data() / "text/banking77.csv")
    some = questions.filter(pl.col("intent").rank("dense") % 4 == 1)
    stories = pl.read_csv(public_data() / "text/ag_news.csv.gz")
    for name, table, options in [
        ("banking77: 3,080 questions of 77 intents", questions, {}),
        ("Every fourth intent: 800 of 20", some, {}),
        ("Every second question: 1,540 of 77", questions[::2], {}),
        ("banking77 by word counts", questions, {"text": "words"}),
    ]:
        yield row(name, table.select("text"), None, table["intent"], **options)
    yield row("AG News, with its 4 themes", stories.drop("topic"), stories["topic"])
    vectors, topics = embeddings(12_000, 150)
    yield row("Simulated: 12,000 vectors of 150 topics in 10 themes", pl.DataFrame({"v": vectors}), topics % 10, topics)
    noise = np.random.default_rng(0).standard_normal((5000, 384), np.float32)
    yield row("Simulated: 5,000 vectors of noise", pl.DataFrame({"v": noise}))


if __name__ == "__main__":
    print(*(lines := [HEADER, *rows()]), sep="\n")
    fill(DOCS / "text-methods.md", "topics", lines)
