"""What every command answers on the public data, kept so that a change can be compared with the commit before it.

`python -m benchmarks.records FOLDER [WORD ...]` writes summary.json, the tables and the printed text of each run whose
name holds one of the words. `diff -r` compares two such folders. Records hold public data, so keep them out of git.
"""

import os
import shlex
import sys
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

from untaught.cli.main import main
from untaught.tables import limits

TELCO = "{data}/tables/telco_churn.csv"
BANK = "{data}/tables/bank_marketing.csv.gz"
WHOLESALE = "{data}/tables/wholesale.csv"
RETAIL = "{data}/sales/online_retail_half.csv.gz"
NETWORKS = "{data}/networks"

RUNS = {
    "explore-telco": f"explore {TELCO} --outcome Churn --sql",
    "explore-bank": f"explore {BANK} --outcome deposit",
    "explore-wholesale": f"explore {WHOLESALE} --name 0=shops --weight Milk=2",
    "explore-like": f"explore {WHOLESALE} --like explore-wholesale --segments 5",
    "explore-genes": "explore {data}/tables/tissue_genes.csv.gz --ignore y",
    "explore-words": "explore {data}/text/sib200_sentences.csv --use text --text words",
    "explore-streamed": f"explore {TELCO} --ignore Churn",
    **{
        f"cluster-{method}": f"cluster {WHOLESALE} --method {method}"
        for method in ("auto", "kmeans", "kmedoids", "mixture", "dbscan", "optics", "hdbscan", "hierarchical")
    },
    "cluster-gower": f"cluster {WHOLESALE} --method kmedoids --metric gower -k 3",
    "cluster-labels": f"cluster {WHOLESALE} --labels Channel",
    "cluster-streamed": f"cluster {TELCO} --method kmeans -k 4",
    "validate": f"validate {WHOLESALE} --labels Region --truth Channel",
    "anomalies": f"anomalies {TELCO}",
    "anomalies-within": f"anomalies {WHOLESALE} --within Region --top 10",
    "anomalies-streamed": f"anomalies {TELCO} --top 20",
    "rules-lines": "rules {data}/baskets/groceries.csv",
    "rules-log": f"rules {RETAIL} --basket InvoiceNo --item Description",
    "rules-table": f"rules {TELCO}",
    "reduce": "reduce {data}/tables/tissue_genes.csv.gz --ignore y --columns 5",
    "reduce-streamed": f"reduce {TELCO}",
    "rfm": f"rfm {RETAIL} --customer CustomerID --date InvoiceDate --amount UnitPrice --quantity Quantity",
    "recommend": f"recommend {NETWORKS}/filmtrust_ratings.csv --user user --item item"
    f" --friends {NETWORKS}/filmtrust_friends.csv",
    "communities": f"communities {NETWORKS}/lastfm_asia_edges.csv",
    "segment-models": f"segment-models {WHOLESALE} --target Grocery",
    "segment-models-classes": f"segment-models {TELCO} --target Churn",
    "apply-telco": f"apply explore-telco {TELCO}",
    "apply-rfm": f"apply rfm {RETAIL}",
}


def record(name: str, data: Path) -> None:
    """Make one run into the folder `name`. One that is named "streamed" is read as a large file would be."""
    words = [word.format(data=data) for word in shlex.split(RUNS[name])]
    lowered = {"LARGE_BYTES": 1, "SAMPLE_ROWS": 1500, "PIECE_BYTES": 200_000} if "streamed" in name else {}
    with (
        patch.dict(vars(limits), lowered),
        Path(f"{name}.txt").open("w", encoding="utf-8") as printed,
        redirect_stdout(printed),
        suppress(SystemExit),
    ):
        main([*words, "--out", name])
    Path(name, "report.html").unlink()


if __name__ == "__main__":
    data = Path(os.environ["UNTAUGHT_DATA"]).resolve()
    folder, *wanted = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        for name in RUNS:
            if not wanted or any(word in name for word in wanted):
                record(name, data)
