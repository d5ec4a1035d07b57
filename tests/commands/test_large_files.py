"""The commands on a file that is read in pieces, against the same file in memory and against plain counts."""

import errno
import gc
import json
import signal
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.model.tally import Tally
from untaught.store.csv_file import write_csv
from untaught.stream.many_rows import ManyRows

N_ROWS, SIZES = 9000, (2990, 3010, 3000)
WILD = [17, 4444, 8990]


def customers():
    """Sorted by their group, so the top of the file says little of the rest."""
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2], SIZES)
    numbers = rng.normal(size=(N_ROWS, 4)) + 9 * np.eye(4)[truth] + [1e6, 0, 0, 0]
    numbers[WILD, 3] = 40, -55, 70
    frame = pl.DataFrame(numbers.round(3), ["spend", "visits", "tenure", "score"])
    return frame.with_columns(
        frame["visits"].scatter([5, 6000], None),
        plan=pl.Series(rng.choice(["Free", "Pro", "pro ", "Team"], N_ROWS)),
        name=pl.Series([f"=person {at}" for at in range(N_ROWS)]),
        truth=pl.Series(["abc"[at] for at in truth]),
    )


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    customers().write_csv(path := tmp_path_factory.mktemp("large") / "customers.csv")
    return path


def sizes(found, noun="group"):
    return [each.size for each in getattr(found, f"{noun}s")]


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def counts(column):
    return np.bincount(column.to_numpy() + 1)[1:].tolist()


def test_explore_gives_what_it_gives_in_memory(file, streaming):
    whole = untaught.explore(file, ignore=["truth"], show=["name"])
    with streaming():
        found = untaught.explore(file, ignore=["truth"], show=["name"])
    rows = found.rows
    assert (found.n_rows, found.sampling.n_sampled, whole.sampling) == (N_ROWS, 1500, None)
    assert found.verdict.kind == whole.verdict.kind == "distinct"
    assert sizes(found) == counts(rows["group"]) == sorted(SIZES, reverse=True)
    assert_frame_equal(rows.select(*customers().columns, "group"), whole.rows.select(*customers().columns, "group"))
    assert found.columns["visits"] == whole.columns["visits"]
    assert found.n_flagged == rows["flagged"].sum()
    assert [(each.row, each.cells["name"]) for each in found.anomalies.rows[:3]] == [
        (row + 1, f"=person {row}") for row in WILD[::-1]
    ]
    for group in found.groups:
        assert rows["group"][group.typical.row - 1] == group.id
        assert group.typical.cells["name"] == f"=person {group.typical.row - 1}"
    assert found.map.cells["name"] == [f"=person {row - 1}" for row in found.map.rows]
    assert_frame_equal(found.model.apply(file), rows)
    assert found.sampling.sentence in " ".join(str(found).split())
    assert "A random sample of 1,500 gave" in found.to_html()
    assert "the verdict" in found.summary["sampling"]["sampled"]


def test_the_encoder_counts_every_row(file, streaming):
    with streaming():
        coders = untaught.find_groups(file, method="kmeans", k=3).model.encoding.coders
    frame = customers()
    for coder in coders[:3]:
        assert coder.scaling.centre == pytest.approx(frame[coder.source].mean(), rel=1e-12)
        assert coder.scaling.spread == pytest.approx(frame[coder.source].std(ddof=0), rel=1e-9)
    assert coders[4].levels.shares[0] == frame["plan"].is_in(["Pro", "pro "]).mean()


@pytest.mark.parametrize("raw", [False, True])
def test_k_means_has_the_centres_of_all_rows(file, streaming, raw):
    with streaming():
        found = untaught.find_groups(file, method="kmeans", k=3, use=["spend", "tenure"], raw=raw)
    part, rows = found.model.parts[0], customers().select("spend", "tenure").to_numpy()
    rows = rows if raw else (rows - rows.mean(axis=0)) / rows.std(axis=0)
    means = [rows[found.rows["group"].to_numpy() == group].mean(axis=0) for group in part.ranks[:3]]
    assert np.allclose(part.model.centres, means, rtol=0, atol=1e-6)
    assert "the fit of the groups" in found.sampling.exact


@pytest.mark.parametrize("method", ["mixture", "dbscan", "hdbscan", "kmedoids", "hierarchical"])
def test_every_method_places_every_row(file, streaming, method):
    k = {} if "dbscan" in method else {"k": 3}
    with streaming():
        found = untaught.find_groups(file, method=method, use=["spend", "visits", "tenure"], **k)
    groups = found.rows["group"]
    assert adjusted_rand_score(customers()["truth"], groups) > 0.9
    assert (sizes(found), found.n_noise) == (counts(groups), (groups == -1).sum())
    assert sizes(found) == sorted(sizes(found), reverse=True)
    assert ("the fit of the groups" in found.sampling.exact) == (method == "mixture")


def test_segments_and_names_reach_every_row(file, streaming):
    with streaming():
        found = untaught.explore(file, use=["score", "plan"], k=1, segments=4).named({"segment 0": "most"})
        again = untaught.explore(file, use=["score", "plan"], k=1, segments=4, like=found, seed=1)
    assert sizes(found, "segment") == counts(found.rows["segment"]) == sorted(sizes(found, "segment"), reverse=True)
    assert (found.rows["class"] == "most").sum() == found.segments[0].size
    assert {each.id: each.size for each in again.segments} == dict(again.rows["segment"].value_counts().rows())


def test_a_few_labels_are_all_found(tmp_path, streaming):
    known = pl.when(pl.int_range(N_ROWS) % 600 == 300).then("truth")
    customers().with_columns(truth=known).write_csv(tmp_path / "few.csv")
    with streaming():
        found = untaught.find_groups(tmp_path / "few.csv", method="kmeans", k=3, labels="truth", ignore=["plan"])
    assert "15 labelled rows" in found.classes.sentence
    assert (found.rows["class"] == customers()["truth"]).mean() > 0.99


@pytest.mark.parametrize(("asked", "n_flagged"), [({"top": 40}, 40), ({"contamination": 0.02}, 180), ({"top": 1}, 1)])
def test_a_number_of_anomalies_is_that_of_all_rows(file, streaming, asked, n_flagged):
    with streaming():
        found = untaught.find_anomalies(file, **asked)
    ranked = found.rows.with_row_index("row", 1).sort("anomaly_score", descending=True)
    assert found.n_flagged == ranked["flagged"].head(n_flagged).sum() == ranked["flagged"].sum() == n_flagged
    assert found.anomalies.rows[0].row == ranked["row"][0] == WILD[-1] + 1
    assert found.anomalies.curve.ranks[-1] == N_ROWS


def test_histories_are_never_sampled(file, streaming):
    with streaming():
        assert untaught.find_anomalies(file, within="truth").sampling is None


def test_components_are_those_of_all_rows(file, streaming):
    use = ["spend", "tenure", "plan"]
    whole = untaught.find_components(file, n=2, use=use)
    with streaming():
        found = untaught.find_components(file, n=2, use=use)
    assert_frame_equal(found.tables["loadings"], whole.tables["loadings"], abs_tol=1e-4)
    assert_frame_equal(found.rows.drop("map_x", "map_y"), whole.rows.drop("map_x", "map_y"), abs_tol=1e-5)


def test_validate_counts_every_label(tmp_path, streaming):
    frame = customers()
    frame.with_columns(frame["truth"].scatter([1, 2], "-1").scatter(7778, "lone")).write_csv(tmp_path / "labels.csv")
    with streaming():
        found = untaught.validate(tmp_path / "labels.csv", labels="truth")
    assert found.verdict.kind == "distinct"
    assert [(each.name, each.size) for each in found.groups] == [
        ("truth = b", 3010),
        ("truth = c", 2999),
        ("truth = a", 2988),
    ]
    assert found.n_noise == 3
    assert 'no row of 1 rare label, such as "lone"' in str(found.notes)


def test_apply_gives_the_same_rows_and_summary(file, streaming, tmp_path):
    fitted = untaught.explore(customers().gather_every(5), ignore=["truth"], names={0: "first"})
    new = customers().select(reversed(customers().columns)).cast(pl.String)
    new = new.with_columns(pl.col("tenure").str.replace(".", ",", literal=True), new["score"].scatter(8000, "broken"))
    new.write_csv(tmp_path / "new.csv", separator=";")
    whole = untaught.apply(fitted, tmp_path / "new.csv")
    with streaming():
        found = untaught.apply(fitted, tmp_path / "new.csv")
    assert_frame_equal(found.rows, whole.rows)
    for key in ("n_rows", "groups", "n_flagged", "class_sizes", "columns"):
        assert found.summary[key] == whole.summary[key]
    assert found.anomalies.rows == whole.anomalies.rows != ()
    assert found.drift.drifted == whole.drift.drifted
    assert 'such as "broken", taken as missing. The first is in row 8,001.' in " ".join(found.notes)


def test_apply_keeps_no_piece_open(file, streaming, monkeypatch):
    fitted = untaught.find_groups(customers().gather_every(30), method="kmeans", k=3, use=["spend"])
    n_open, add = [], Tally.__add__
    monkeypatch.setattr(Tally, "__add__", lambda *both: n_open.append(psutil.Process().num_fds()) or add(*both))
    gc.collect()
    before = psutil.Process().num_fds()
    with streaming(piece=15_000), untaught.threads(1):
        untaught.apply(fitted, file)
    assert len(n_open) > 25
    assert max(n_open) < before + 10


def shops(tmp_path, form):
    rng, items = np.random.default_rng(0), np.array(["tea", "Milk", "jam", "egg", "rye", "oil", "salt", "fig"])
    held = rng.random((6000, 8)) < 0.2
    held[:, 1] |= held[:, 0] & (rng.random(6000) < 0.8)
    rows, columns = np.nonzero(held)
    spelled = np.where((columns == 1) & (rows > 5000), "MILK", items[columns])
    log = pl.DataFrame({"invoice": [f"A{row}" for row in rows], "item": spelled, "qty": rng.integers(0, 30, len(rows))})
    lists = log.group_by("invoice", maintain_order=True).agg(items=pl.col("item").str.join(","))
    path = tmp_path / f"{form}.csv"
    if form == "lines":
        path.write_text("# till 4\n" + "\n".join(lists["items"]) + "\n")
    else:
        table = customers().select("plan", "truth", size=(pl.col("tenure") // 5).clip(0, 1) * 5 + 2)
        forms = {"long": log, "shuffled": log.sample(fraction=1, shuffle=True, seed=0), "lists": lists, "table": table}
        forms.get(form, pl.DataFrame(held * 1, list(items))).write_csv(path)
    return path


@pytest.mark.parametrize("form", ["lines", "long", "shuffled", "lists", "matrix", "table"])
def test_rules_have_the_counts_of_all_rows(tmp_path, streaming, form):
    path, named = shops(tmp_path, form), {"basket": "invoice", "item": "item"} if form == "shuffled" else {}
    whole = untaught.find_rules(path, everything=True, **named)
    with streaming(piece=9000):
        found = untaught.find_rules(path, everything=True, **named)
    assert found.sampling.n_sampled == 1500
    assert (found.n_rows, found.notes, found.rules.n_real > 0) == (whole.n_rows, whole.notes, True)
    assert_frame_equal(found.tables["rules"], whole.tables["rules"])


def test_rules_about_one_item_have_the_counts_of_all_rows(tmp_path, streaming):
    whole = untaught.find_rules(shops(tmp_path, "table"), about="truth = c", everything=True)
    with streaming(piece=9000):
        found = untaught.find_rules(tmp_path / "table.csv", about="truth = c", everything=True)
    assert found.rules.sentence.endswith("The item is in 3,000 rows.")
    assert_frame_equal(found.tables["rules"], whole.tables["rules"])


@pytest.mark.parametrize("large", [False, True])
def test_rows_can_be_parquet(file, streaming, command, large):
    with streaming(1500 if large else N_ROWS * 2):
        for form in ("csv", "parquet"):
            command("cluster", file, "--method", "kmeans", "-k", 3, "--format", form, "--out", form)
    assert names_in("parquet") == ["model.untaught", "report.html", "rows.parquet", "summary.json"]
    rows, text = pl.read_parquet("parquet/rows.parquet"), pl.read_csv("csv/rows.csv")
    assert (rows["name"][-1], text["name"][-1]) == ("=person 8999", "'=person 8999")
    assert rows["group"].to_list() == text["group"].to_list()
    assert "csv, parquet, xlsx" in command("explore", file, "--format", "ods", expect=2).err


def test_plain_lines_are_written_as_cells_would_be(tmp_path, streaming):
    customers().drop("name").write_csv(tmp_path / "plain.csv")
    with streaming():
        found = untaught.explore(tmp_path / "plain.csv", names={0: '=a, "b"'})
    found.save(tmp_path)
    write_csv(found.rows, tmp_path / "cells.csv")
    assert (tmp_path / "rows.csv").read_bytes() == (tmp_path / "cells.csv").read_bytes()


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize(("fault", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("full", 2)])
def test_a_run_that_is_stopped_leaves_the_earlier_one(file, streaming, command, monkeypatch, form, fault, status):
    words = "anomalies", file, "--out", "out", "--format", form
    Path("spill").mkdir()
    monkeypatch.setenv("TMPDIR", "spill")
    Path("out").mkdir()
    for name in ("report.html", "summary.json", f"rows.{form}", "model.untaught"):
        Path("out", name).write_text("of an earlier run")
    with streaming(piece=100_000):
        before, rendered = {path: path.read_bytes() for path in Path("out").iterdir()}, ManyRows.rendered

        def stopped(*arguments, **options):
            yield from islice(rendered(*arguments, **options), 3)
            if fault == "full":
                raise OSError(errno.ENOSPC, "No space left on device")
            signal.raise_signal(getattr(signal, fault))

        monkeypatch.setattr(ManyRows, "rendered", stopped)
        assert ("No space left" in command(*words, "--top", 9, expect=status).err) == (fault == "full")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert (names_in("."), names_in("spill")) == (["out", "spill"], [])


def test_threads_change_nothing_and_files_are_let_go(file, streaming):
    gc.collect()
    n_open = psutil.Process().num_fds()
    with streaming():
        with untaught.threads(1):
            one = untaught.explore(file)
        many = untaught.explore(file)
    assert one.summary == many.summary
    del one, many
    gc.collect()
    assert psutil.Process().num_fds() <= n_open


def test_a_file_that_changes_is_not_written(tmp_path, streaming):
    customers().write_csv(path := tmp_path / "growing.csv")
    with streaming():
        found = untaught.find_anomalies(path)
    customers().reverse().head(8000).write_csv(path)
    with pytest.raises(untaught.InputError, match="changed while it was being read"):
        found.save(tmp_path / "out")
    assert names_in(tmp_path) == ["growing.csv"]


@pytest.mark.parametrize(
    "words",
    [("explore",), ("cluster", "--method", "kmeans", "-k", 3, "--format", "parquet"), ("rules",), ("reduce",)],
    ids=lambda words: words[0],
)
def test_a_cluster_gives_the_same_files(file, streaming, command, cluster, words, tmp_path):
    def n_tasks():
        return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = n_tasks()
    with streaming(piece=100_000):
        here = command(words[0], file, *words[1:], "--out", "here", "--json")
        there = command(words[0], file, *words[1:], "--out", "there", "--json", "--scheduler", cluster.address)
    assert n_tasks() > before + 10
    assert json.loads(here.out) == json.loads(there.out)
    assert names_in("here") == names_in("there")
    for path in (tmp_path / "here").glob("r*s.*"):
        read = pl.read_csv if path.suffix == ".csv" else pl.read_parquet
        assert_frame_equal(read(path), read(tmp_path / "there" / path.name), check_exact=True)


def test_a_cluster_reads_packed_and_small_files_too(file, streaming, cluster, penguins, tmp_path):
    fitted = untaught.find_groups(penguins)
    assert untaught.find_groups(penguins, scheduler=cluster.address).summary == fitted.summary
    assert_frame_equal(untaught.apply(fitted, penguins, scheduler=cluster.address).rows, fitted.rows)
    customers().write_csv(tmp_path / "packed.csv.gz", compression="gzip")
    with streaming():
        here, there = (
            untaught.find_anomalies(tmp_path / "packed.csv.gz", scheduler=at) for at in (None, cluster.address)
        )
        assert_frame_equal(here.rows, there.rows)
        assert_frame_equal(untaught.apply(here, file, scheduler=cluster.address).rows, here.rows)
    with pytest.raises(untaught.InputError, match="scheduler takes a CSV or Parquet file"):
        untaught.explore(customers(), scheduler=cluster.address)
