"""The tables of docs/benchmarks.md."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from benchmarks.measure import Measurement
from benchmarks.workload import Quality, Workload

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
HEADER = ["| Workload | untaught | Fastest peer at equal quality | Ratio | Quality |", "|---|---|---|---|---|"]
EQUAL = 0.0005  # a smaller difference in quality would be printed as 0.0%


def row(workload: Workload, ours: Measurement, peers: Mapping[str, Measurement], failed: Iterable[str] = ()) -> str:
    """Compare with the fastest peer of equal quality or, where there is none, with the closest.

    Another peer is named only if it is quicker than that one, or `failed` to run.
    """
    own = f"{_duration(ours)}, {ours.extra_bytes / 1e6:,.0f} MB"
    quality = f"{workload.quality.name} {np.median(ours.quality):.6g}"
    if not peers:
        return f"| {workload.name} | {own} | none | | {quality} |"
    shortfalls = {name: _shortfall(workload.quality, ours, peer) for name, peer in peers.items()}
    ratios = {name: float(np.median(peer.seconds / ours.seconds)) for name, peer in peers.items()}
    equals = [name for name in peers if shortfalls[name] <= workload.quality.tolerance]
    rival = min(equals, key=ratios.get) if equals else min(peers, key=shortfalls.get)
    quicker = [name for name in peers if ratios[name] < ratios[rival]]
    named = [
        f"{rival} {_duration(peers[rival])}" + ("" if equals else " (closest)"),
        *(f"{name} {_duration(peers[name])}, {shortfalls[name]:.1%} worse" for name in quicker),
        *(f"{name} did not run" for name in failed),
    ]
    is_equal = abs(shortfalls[rival]) < EQUAL
    cells = [
        workload.name,
        own,
        "; ".join(named),
        ratio_cell(ratios[rival], workload.target),
        "equal" if is_equal else f"{quality}, {np.median(peers[rival].quality):.6g}",
    ]
    return f"| {' | '.join(cells)} |"


def ratio_cell(ratio: float, target: float | None) -> str:
    """The ratio, with its target if it falls short."""
    missed = target is not None and ratio < target
    return f"**{ratio:.1f}x**" + (f", misses {target:g}x" if missed else "")


def record(topic: str, names: list[str], new_row: str, header: list[str], page: Path = PAGE) -> None:
    """Put `new_row` in the topic's table, which keeps one row for each of `names`, in that order."""
    table = _around(page, topic)[1]
    rows = {line.split("|")[1].strip(): line for line in [*table.splitlines(), new_row] if line.startswith("|")}
    fill(page, topic, header + [rows[name] for name in names if name in rows])


def fill(page: Path, name: str, lines: Iterable[str]) -> None:
    """Replace what stands between the markers called `name`."""
    before, _, after = _around(page, name)
    table = "".join(f"{line}\n" for line in lines)
    page.write_text(f"{before}<!-- {name} -->\n{table}\n<!-- end of {name} -->\n{after}", encoding="utf-8")


def _around(page: Path, name: str) -> list[str]:
    return re.split(f"<!-- (?:end of )?{name} -->\n", page.read_text(encoding="utf-8"))


def _shortfall(quality: Quality, ours: Measurement, peer: Measurement) -> float:
    """By what share the peer's result is worse than ours."""
    excess = float(np.median((peer.quality - ours.quality) / np.maximum(np.abs(ours.quality), 1e-300)))
    return -excess if quality.higher_is_better else excess


def _duration(measurement: Measurement) -> str:
    seconds = float(np.median(measurement.seconds))
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
