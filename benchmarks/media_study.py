"""How well texts and pictures are grouped. Rewrites the tables of docs/text-methods.md.

`python -m benchmarks.media_study [news] [sentences] [lengths] [pictures]` needs both extras, and UNTAUGHT_DATA.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from PIL import Image
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import untaught
from benchmarks.page import fill
from benchmarks.workload import public_data

DOCS = Path(__file__).parents[1] / "docs"
SCORES = {"NMI": normalized_mutual_info_score, "ARI": adjusted_rand_score}
HEADER = "| Data | Score | Target | `-k N` | `--method kmeans -k N` | Not told k |\n|---|---|---|---|---|---|"


def row(name: str, source: Any, truth: pl.Series, score: str, target: float | None, **options: Any) -> str:
    """Told k in both ways, and not told."""
    k = truth.n_unique()
    results = [untaught.find_groups(source, **how, **options) for how in ({"k": k}, {"k": k, "method": "kmeans"}, {})]
    told, by_kmeans, alone = (f"{SCORES[score](truth, result.rows['group']):.3f}" for result in results)
    found = f"{len(results[-1].groups)}, {results[-1].verdict.kind}"
    return f"| {name} | {score} | {f'{target:.2f}' if target else ''} | {told} | {by_kmeans} | {alone} ({found}) |"


def news() -> Iterator[str]:
    stories = pl.read_csv(public_data() / "text/ag_news.csv.gz")
    yield HEADER
    yield row("Title and text, word counts", stories.drop("topic"), stories["topic"], "NMI", 0.51, text="words")
    yield row("Text alone, word counts", stories.select("text"), stories["topic"], "NMI", None, text="words")
    yield row("Title and text, with the extra", stories.drop("topic"), stories["topic"], "NMI", 0.60)


def sentences() -> Iterator[str]:
    table = pl.read_csv(public_data() / "text/sib200_sentences.csv")
    yield HEADER
    yield row("Word counts", table.select("text"), table["category"], "ARI", None, text="words")
    yield row("With the extra", table.select("text"), table["category"], "ARI", 0.42)


def lengths() -> Iterator[str]:
    """400 texts of each length. The longer ones join stories of one topic."""
    stories = pl.read_csv(public_data() / "text/ag_news.csv.gz")
    yield "| Each text | Words | Word counts | Sentence model |\n|---|---|---|---|"
    for name, column, n_joined in [
        ("A title", "title", 1),
        *((f"{n} of the stories", "text", n) for n in (1, 2, 3, 5)),
    ]:
        bundles = stories.with_columns(bundle=pl.int_range(pl.len()).over("topic") // n_joined)
        bundles = bundles.filter(pl.col("bundle") < 100).group_by("topic", "bundle", maintain_order=True)
        texts = bundles.agg(text=pl.col(column).str.join(" "))
        found = (untaught.find_groups(texts.select("text"), k=4, text=route) for route in ("words", "model"))
        scores = " | ".join(f"{SCORES['NMI'](texts['topic'], result.rows['group']):.2f}" for result in found)
        yield f"| {name} | {texts['text'].str.count_matches('[A-Za-z]{2,}').median():.0f} | {scores} |"


def pictures() -> Iterator[str]:
    table = pl.read_csv(public_data() / "images/fashion_900.csv.gz")
    with TemporaryDirectory() as folder:
        for number, pixels in enumerate(table.drop("label").to_numpy().astype(np.uint8)):
            Image.fromarray(pixels.reshape(28, 28)).save(f"{folder}/{number:03}.png")
        yield HEADER
        yield row("900 pictures of 10 kinds", folder, table["label"], "NMI", 0.65)


def main() -> None:
    for study in (news, sentences, lengths, pictures):
        if study.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(*(lines := list(study())), sep="\n", flush=True)
            fill(DOCS / "text-methods.md", study.__name__, lines)


if __name__ == "__main__":
    main()
