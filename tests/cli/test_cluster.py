import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score

import untaught
from tests.samples import blobs, same_partition
from untaught.steps.methods.diagrams import dendrogram
from untaught.steps.methods.registry import METHODS

CORNERS = np.array([[0, 0], [14, 0], [7, 14]])


@pytest.fixture
def cluster(command):
    def run(frame, *words):
        frame.write_csv("t.csv")
        summary = json.loads(command("cluster", "t.csv", *words, "--out", "out", "--json").out)
        assert untaught.load("out").apply("t.csv").write_csv() == Path("out/rows.csv").read_text()
        return summary, pl.read_csv("out/rows.csv")["group"].to_numpy()

    return run


@pytest.fixture(scope="module")
def three():
    labels = np.repeat([0, 1, 2], [150, 100, 70])
    return pl.DataFrame(np.random.default_rng(0).normal(size=(320, 2)) + CORNERS[labels], schema=["a", "b"]), labels


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_plain_groups_unaided_and_says_what_it_chose(cluster, three, method, open_report):
    summary, groups = cluster(three[0], "--method", method)
    assert np.mean(groups == three[1]) > 0.93
    assert summary["verdict"]["kind"] == "distinct"
    assert summary["method"]["chosen"] or method == "auto"
    has_diagram = method in ("dbscan", "optics", "hdbscan", "hierarchical")
    assert open_report("out/report.html").locator("#chart-diagram svg.main-svg").count() >= has_diagram


@pytest.mark.parametrize("method", METHODS)
def test_no_method_passes_noise_off_as_groups(cluster, method):
    summary, _ = cluster(pl.DataFrame(np.random.default_rng(0).random((400, 2))), "--method", method)
    assert summary["verdict"]["kind"] == "none"


def test_raw_eps_is_in_the_datas_units(cluster, three):
    _, groups = cluster(three[0], "--method", "dbscan", "--raw", "--eps", 0.7, "--min-samples", 4)
    assert same_partition(groups, DBSCAN(0.7, min_samples=4).fit_predict(three[0].to_numpy()))


def test_haversine_takes_degrees_and_km_across_the_date_line(cluster):
    steps = np.arange(10) * 0.009  # a kilometre each, on the equator
    longitudes = np.r_[(179.96 + steps + 180) % 360 - 180, 10 + steps, np.nan]
    places = pl.DataFrame({"lng": longitudes, "lat": np.tile([0.0, 0.0001, 0.0002], 7)}).fill_nan(None)
    words = "--method", "dbscan", "--metric", "haversine", "--min-samples", 2, "--eps"
    assert same_partition(cluster(places, *words, 1.05)[1], [0] * 10 + [1] * 10 + [-1])
    assert set(cluster(places, *words, 0.95)[1]) == {-1}


@pytest.mark.parametrize(("method", "metric"), [("kmeans", "cosine"), ("kmedoids", "correlation")])
def test_direction_ignores_size(cluster, method, metric):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 60)
    shapes = np.array([[5, 1, 3], [1, 5, 3]])[labels] + rng.normal(0, 0.2, (120, 3))
    _, groups = cluster(pl.DataFrame(shapes * rng.lognormal(0, 2, (120, 1))), "--method", method, "--metric", metric)
    assert same_partition(groups, labels)


@pytest.mark.parametrize("metric", ["gower", "hamming", "jaccard"])
@pytest.mark.parametrize("method", ["kmedoids", "hierarchical"])
def test_answers_to_a_survey_group_by_the_distances_for_categories(cluster, method, metric):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 60)
    says_yes = (np.arange(14) % 2 == labels[:, None]) != (rng.random((120, 14)) < 0.08)
    answers = np.where(rng.random((120, 14)) < 0.02, "", np.where(says_yes, "yes", "no"))
    _, groups = cluster(pl.DataFrame(answers), "--method", method, "--metric", metric)
    assert adjusted_rand_score(labels, groups) > 0.9


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--method spectral", "must be one of"),
        ("--method dbscan -k 3", "takes no -k"),
        ("--method kmeans --eps 1", "takes no --eps"),
        ("--method kmeans --metric gower", "euclidean, cosine, manhattan"),
        ("--method hierarchical --linkage ward --metric cosine", "only the euclidean"),
        ("--method dbscan --metric manhatan", 'Did you mean "manhattan"'),
        ("--method dbscan --eps -1", "--eps must be"),
        ("--method hdbscan --eps -1", "--eps must be"),
        ("--method mixture --covariance round", "--covariance must be"),
        ("--metric gower", "try --method kmedoids"),
        ("--method kmeans --metric cosine --use a", "only one column"),
        ("--use a --weight a=0", "weight of 0"),
        pytest.param("--out " + "x" * 300, "Cannot write", id="long name"),
        ("--method hdbscan --min-samples 999", "only 320 rows"),
        ("--method dbscan --metric haversine --use a", "latitude and longitude"),
        ("--method kmeans -k 321", "320 distinct rows"),
    ],
)
def test_a_wrong_option_is_named(command, three, words, cause):
    three[0].write_csv("t.csv")
    assert cause in command("cluster", "t.csv", *words.split(), expect=2).err


def test_the_dendrogram_is_the_top_of_scipys():
    rows, _ = blobs(50)
    linkage = hierarchy.ward(rows)
    drawn = dendrogram(linkage, hierarchy.fcluster(linkage, 3, "maxclust") - 1)
    assert sorted(drawn.heights[:, 1]) == linkage[-39:, 2].tolist()
    assert np.bincount(drawn.labels, drawn.sizes).tolist() == [50, 50, 50]
    assert linkage[-3, 2] < drawn.cut < linkage[-2, 2]


def test_jaccard_names_the_dates_that_it_cannot_compare(three):
    frame = three[0].with_columns(joined=pl.Series(np.datetime64("2020-01-01") + np.arange(320) * 7 % 101))
    with pytest.raises(untaught.InputError, match="Leave out joined"):
        untaught.find_groups(frame, method="kmedoids", metric="jaccard")


@pytest.mark.parametrize(
    "options", [{"method": "kmedoids", "metric": "jaccard"}, {"method": "kmeans"}, {"method": "mixture"}]
)
def test_piles_of_equal_rows_do_not_each_become_a_group(options):
    kinds = np.arange(400) % 2
    chances = np.array([[0.85] * 3 + [0.05] * 3, [0.05] * 3 + [0.85] * 3])[kinds]
    ticks = pl.DataFrame((np.random.default_rng(0).random((400, 6)) < chances).astype(int), schema=list("abcdef"))
    assert adjusted_rand_score(kinds, untaught.find_groups(ticks, **options).rows["group"]) > 0.9


def test_hdbscan_keeps_the_groups_of_a_small_table_whole():
    sides = np.arange(120) % 2
    frame = pl.DataFrame({"a": np.random.default_rng(1).normal(size=120) + 9 * sides})
    assert same_partition(untaught.find_groups(frame, method="hdbscan").rows["group"].to_numpy(), sides)
