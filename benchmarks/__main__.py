"""Run workloads, and write their rows into docs/benchmarks.md."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks import page
from benchmarks.measure import measure
from benchmarks.workload import Cases, MissingDataError, Workload

# Each has columns of its own. Those of whole processes come last, as they import Polars, which hangs after a fork.
OWN_TABLES = ["bandwidth", "commands", "awkward", "explore"]
TOPICS = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "workloads")])] + OWN_TABLES


def compare(workload: Workload) -> str:
    """Measure every contender, and return the table row."""
    data = workload.data()
    cases = data if isinstance(data, Cases) else [data]
    ours = measure(workload, workload.ours, cases)
    tried = {name: measure(workload, peer, cases) for name, peer in workload.peers.items()}
    peers = {name: measurement for name, measurement in tried.items() if measurement}
    if ours is None or (tried and not peers):
        raise SystemExit(f"{workload.name}: {'no peer ran' if ours else 'untaught failed'}.")
    return page.row(workload, ours, peers, failed=[name for name in tried if name not in peers])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topic", nargs="?", choices=TOPICS, help="one table; all by default")
    parser.add_argument("words", nargs="*", help="only the workloads whose name holds one of these")
    parser.add_argument("--no-write", action="store_true", help="print the rows, and leave the docs alone")
    arguments = parser.parse_args()
    for topic in [arguments.topic] if arguments.topic else TOPICS:
        whole = topic in OWN_TABLES
        module = import_module(f"benchmarks.{topic}" if whole else f"benchmarks.workloads.{topic}")
        workloads = module.WORKLOADS
        for workload in workloads:
            if arguments.words and not any(word in workload.name for word in arguments.words):
                continue
            try:
                row = workload.row() if whole else compare(workload)
            except MissingDataError as reason:
                print(f"{workload.name}: skipped, as {reason}", flush=True)
                continue
            print(row, flush=True)
            if not arguments.no_write:
                page.record(topic, [each.name for each in workloads], row, (module if whole else page).HEADER)


main()
