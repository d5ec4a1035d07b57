"""`untaught simulate`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from untaught.cli.progress import showing_progress
from untaught.core.wording import counted, percent
from untaught.store.folder import free_path, write_folder


def simulate(
    shape: Annotated[
        str | None, Argument(metavar="[SHAPE]", description="What to draw. Without it, lists them all.")
    ] = None,
    rows: Annotated[int | None, Option(metavar="N", description="How many rows.")] = None,
    columns: Annotated[int | None, Option(metavar="N", description="How many columns.")] = None,
    groups: Annotated[int | None, Option("--groups", "-k", metavar="N", description="How many groups.")] = None,
    scale: Annotated[float, Option(metavar="S", description="Below 1 brings the groups together.")] = 1.0,
    seed: Annotated[int, Option(metavar="N", description="Seed of the draw.")] = 0,
    out: Annotated[Path | None, Option(metavar="FILE", description="Where to write. Default: a new SHAPE.csv.")] = None,
    score: Annotated[
        bool, Option("--score", description="Also run every method, and score it against the truth.")
    ] = False,
    as_json: Annotated[bool, Option("--json", description="Print JSON, and nothing else.")] = False,
) -> None:
    """Make a table with a known truth. See which method finds it."""
    from untaught import simulate as simulating
    from untaught.store.csv_file import write_csv

    if shape is None:
        for title, kinds in ("With groups:", simulating.GROUPED), ("With none:", simulating.STRUCTURELESS):
            print(title, *(f"  {name:22}{kind.description}" for name, kind in kinds.items()), sep="\n")
        return
    data = simulating.make(shape, rows, columns, n_groups=groups, scale=scale, seed=seed)
    with showing_progress():
        scores = simulating.score_methods(data, seed=seed).to_dicts() if score else []
    path = out or free_path(shape, ".csv")
    write_folder(path.parent, {path.name: partial(write_csv, data.to_frame())})
    if as_json:
        print(json.dumps({"file": str(path), "n_rows": len(data.rows), "n_groups": data.n_groups, "scores": scores}))
        return
    print(f"Wrote {counted(len(data.rows), 'row')} in {counted(data.n_groups, 'group')} to {path}.")
    print('The column "truth" holds the answer: pass --ignore truth to other commands.')
    if scores:
        print(f"\n{'Method':30}{'Told k':8}{'Groups':>6}{'Noise':>7}{'ARI':>7}{'Purity':>8}  Verdict on its groups")
    for each in scores:
        told = "yes" if each["told_k"] else "no"
        noise = percent(each["noise"])
        purity = percent(each["purity"])
        print(
            f"{each['method']:30}{told:8}{each['groups']:6}{noise:>7}{each['ari']:z7.2f}{purity:>8}  {each['verdict']}"
        )
