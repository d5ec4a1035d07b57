"""`untaught simulate`."""

import json
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from untaught.cli.progress import showing_progress
from untaught.commands.options.declaration import Option, Options, count, path, switch
from untaught.core.wording import counted, percent
from untaught.store.folder import write_folder, write_new_file


@dataclass(frozen=True)
class SimulateOptions(Options):
    """Make a table with a known truth. See which method finds it."""

    shape: Annotated[str | None, Option("What to draw. Without it, lists them all.", "SHAPE")] = None
    _: KW_ONLY
    rows: Annotated[int | None, count("How many rows.")] = None
    columns: Annotated[int | None, count("How many columns.")] = None
    groups: Annotated[int | None, count("How many groups.")] = None
    scale: Annotated[float, Option("Below 1 brings the groups together.", "S", float)] = 1.0
    seed: Annotated[int, count("Seed of the draw.", least=0)] = 0
    out: Annotated[Path | None, path("Where to write. Default: a new SHAPE.csv.")] = None
    score: Annotated[bool, switch("Also run every method, and score it against the truth.")] = False
    json: Annotated[bool, switch("Print JSON, and nothing else.")] = False


def simulate(values: dict[str, Any]) -> None:
    """List the shapes, or write one."""
    from untaught import simulate as simulating
    from untaught.store.csv_file import write_csv

    options = SimulateOptions(**values)
    if options.shape is None:
        for title, kinds in ("With groups:", simulating.GROUPED), ("With none:", simulating.STRUCTURELESS):
            print(title, *(f"  {name:22}{kind.description}" for name, kind in kinds.items()), sep="\n")
        return
    data = simulating.make(
        options.shape, options.rows, options.columns, n_groups=options.groups, scale=options.scale, seed=options.seed
    )
    with showing_progress():
        scores = simulating.score_methods(data, seed=options.seed).to_dicts() if options.score else []
    write = partial(write_csv, data.to_frame())
    if file := options.out:
        write_folder(file.parent, {file.name: write})
    else:
        file = write_new_file(Path(f"{options.shape}.csv"), write)
    if options.json:
        print(json.dumps({"file": str(file), "n_rows": len(data.rows), "n_groups": data.n_groups, "scores": scores}))
        return
    print(f"Wrote {counted(len(data.rows), 'row')} in {counted(data.n_groups, 'group')} to {file}.")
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
