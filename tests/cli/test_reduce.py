import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

import untaught
from benchmarks.components_study import gaussian, mixed_factors
from tests.samples import blobs


@pytest.fixture
def genes(tmp_path):
    """Three tissues of 12 samples, each with 20 genes of its own, written with the genes in rows."""
    tissues = np.arange(36) % 3
    levels = np.random.default_rng(0).normal(8, 1, (200, 36)) + 4 * (np.arange(200)[:, None] // 20 == tissues)
    frame = pl.DataFrame(levels, [f"sample_{at}" for at in range(36)])
    frame.insert_column(0, pl.Series("gene", [f"G{at}" for at in range(200)])).write_csv(tmp_path / "genes.csv")
    return tmp_path / "genes.csv", tissues


def test_the_components_are_those_of_the_encoded_table(command, penguins):
    printed = command("reduce", penguins, "-n", 3, "--out", "out").out
    rows, found = pl.read_csv("out/rows.csv"), json.loads(Path("out/summary.json").read_text())["reduction"]
    encoded = np.asarray(untaught.TableEncoder().fit_transform(pl.read_csv(penguins, null_values="NA")))
    peer = PCA(3).fit(encoded)
    places = rows.select("^component_.*$").to_numpy()
    assert np.abs(places) == pytest.approx(np.abs(peer.transform(encoded)), abs=1e-5)
    assert found["reconstruction_error"] == pytest.approx(1 - peer.explained_variance_ratio_.sum())
    gaps = encoded - peer.inverse_transform(peer.transform(encoded))
    assert rows["reconstruction_error"].to_numpy() == pytest.approx(np.sqrt((gaps**2).sum(axis=1) / 8), abs=1e-5)
    correlations = [np.corrcoef(places[:, 0], column)[0, 1] for column in encoded.T]
    assert pl.read_csv("out/loadings.csv")["component_1"].to_list() == pytest.approx(correlations, abs=1e-5)
    assert "flipper_length_mm" in found["components"][0]["name"]
    assert "not above chance" in printed
    assert np.array_equal(untaught.load("out/model.untaught").apply(penguins).select("^component_.*$"), places)


def test_the_key_columns_cover_every_factor():
    found = untaught.find_components(mixed_factors(np.random.default_rng(0)), columns=5).reduction
    assert sorted(each.column[0] for each in found.key_columns) == list("abcde")
    assert len(found.components) == 5


def test_noise_gets_two_components_that_are_marked():
    found = untaught.find_components(gaussian(100, 6, np.random.default_rng(0)))
    assert [each.above_chance for each in found.reduction.components] == [False, False]
    assert "No component stands above chance" in str(found)


@pytest.mark.parametrize("columns", [{"a": [1.5, 4, 2]}, {"a": [1.5, 4], "b": [2.5, 1]}, {"a": list("xyzxyzxy")}])
def test_the_smallest_tables(columns):
    found = untaught.find_components(pl.DataFrame(columns))
    assert (found.reduction.n_real, found.reduction.reconstruction_error) == (0, 0)
    assert "component" in found.to_html()


def test_a_share_keeps_just_enough(penguins):
    found = untaught.find_components(penguins, n=0.9).reduction
    assert found.reconstruction_error < 0.1 < found.reconstruction_error + found.components[-1].share


@pytest.mark.parametrize("words", [("-n", 0), ("-n", 2.5), ("-n", 99), ("--columns", 0), ("--map", "tsne")])
def test_a_wrong_option_is_named(command, penguins, words):
    assert command("reduce", penguins, *words, expect=2).err.startswith(f"Error: {words[0]} ")


def test_genes_in_rows_are_grouped_drawn_and_placed(command, genes):
    path, tissues = genes
    found = untaught.find_groups(path, transpose=True)
    assert adjusted_rand_score(tissues, found.rows["group"]) == 1
    owners = np.array([int(name[1:]) // 20 for name in found.heat_map.columns])
    assert np.count_nonzero(np.diff(owners)) == np.count_nonzero(np.diff(tissues[found.heat_map.rows - 1])) == 2
    assert np.mean((found.heat_map.values > 0.4) == (owners[:, None] == tissues[found.heat_map.rows - 1])) > 0.95
    found.save("out")
    model, one_sample = untaught.load("out/model.untaught"), pl.read_csv(path).select("gene", "sample_4").reverse()
    assert model.apply(path).equals(found.rows)
    assert model.apply(one_sample)["group"].to_list() == [found.rows["group"][4]]
    assert model.apply(found.rows.drop("group"))["group"].equals(found.rows["group"])


def test_no_heat_map_of_a_narrow_table_or_without_rows(genes, penguins):
    assert untaught.find_components(penguins).heat_map is None
    assert untaught.find_components(genes[0], transpose=True, no_rows=True).heat_map is None


@pytest.mark.parametrize(("k", "least"), [(7, 0.87), (None, 0.7)])
def test_tissues(public_data, k, least):
    rows = untaught.find_groups(public_data / "tables" / "tissue_genes.csv.gz", k=k, ignore=["y"]).rows
    assert adjusted_rand_score(rows["y"], rows["group"]) >= least


def test_told_k_a_wide_table_s_subgroups_join_their_kin():
    rng, kinds = np.random.default_rng(0), np.repeat(np.arange(8), [30, 30, 25, 25, 12, 12, 12, 12])
    rows = rng.normal(size=(4, 200))[kinds // 2] + rng.normal(0, 0.7, (8, 200))[kinds] + rng.normal(size=(158, 200))
    assert adjusted_rand_score(kinds // 2, untaught.find_groups(rows, k=4).rows["group"]) == 1


def test_the_report_draws_and_fits_a_phone(command, genes, open_report):
    command("reduce", genes[0], "--transpose", "--out", "out")
    page = open_report("out/report.html", width=380)
    assert page.locator("#verdict h2").inner_text().startswith("2 components stand above")
    assert page.locator("#chart-scree .bars .point").count() == 15
    assert page.locator("#chart-heat image").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_map_of_neighbours_places_new_rows(tmp_path):
    rows, labels = blobs(40, 8, 6, gap=12)
    found = untaught.find_components(rows[::2], map="neighbours")
    assert "not to scale" in found.to_html()
    found.save(tmp_path)
    model = untaught.load(tmp_path / "model.untaught")
    assert model.n_rows_held > 0
    assert model.apply(rows[::2]).equals(found.rows)
    old, new = (each.select("map_x", "map_y").to_numpy() for each in (found.rows, model.apply(rows[1::2])))
    assert KNeighborsClassifier().fit(old, labels[::2]).score(new, labels[1::2]) > 0.97
