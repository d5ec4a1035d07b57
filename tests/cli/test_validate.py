import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from tests.samples import blobs


def test_true_labels_are_real_and_invented_ones_are_not(command):
    command("simulate", "moons")
    table = pl.read_csv("moons.csv").with_columns(
        side=pl.when(pl.col("x1") > pl.col("x1").median()).then(1).otherwise(0)
    )
    table.write_csv("both.csv")
    true = json.loads(command("validate", "moons.csv", "--labels", "truth", "--json").out)
    invented = json.loads(command("validate", "both.csv", "--labels", "side", "--truth", "truth", "--json").out)
    assert (true["verdict"]["kind"], invented["verdict"]["kind"]) == ("distinct", "none")
    assert true["scores"]["dbcv"]["value"] > invented["scores"]["dbcv"]["value"]
    assert invented["agreement"]["ari"]["value"] == pytest.approx(adjusted_rand_score(table["truth"], table["side"]))
    assert {path.name for path in Path("both-validate").iterdir()} == {"report.html", "summary.json"}


def test_minus_one_is_no_group(command, open_report):
    command("simulate", "noisy")
    summary = json.loads(command("validate", "noisy.csv", "--labels", "truth", "--json").out)
    assert summary["n_noise"] == (pl.read_csv("noisy.csv")["truth"] == -1).sum() > 0
    assert sorted(group["name"] for group in summary["groups"]) == [f"truth = {label}" for label in range(4)]
    assert "Silhouette" in open_report("noisy-validate/report.html").inner_text("#scores")


@pytest.mark.parametrize("labels", ["butterfly", "bunny"])
def test_fanciful_labellings_of_the_butterfly_are_not_real(command, public_data, labels):
    printed = command("validate", public_data / "tables/butterfly_labelled.csv", "--labels", labels).out
    assert "Verdict: none." in printed


@pytest.mark.parametrize(("labels", "cause"), [("truht", 'Did you mean "truth"'), ("x1", "does not look like labels")])
def test_a_column_that_holds_no_labels_is_refused(command, labels, cause):
    command("simulate", "moons")
    assert cause in command("validate", "moons.csv", "--labels", labels, expect=2).err


def test_columns_named_by_number_can_be_labels_outcomes_and_weights():
    rows, labels = blobs(60)
    frame = pd.DataFrame(rows[:, :2]).assign(x=labels).rename(columns={"x": 2})
    assert untaught.validate(frame, labels=2, truth=2).agreement
    by_number, by_text = (
        untaught.find_groups(frame, method="kmeans", k=4, raw=True, weights={name: 1e-4}, outcome=2)
        for name in (0, "0")
    )
    assert by_number.rows.equals(by_text.rows)


def test_labels_or_a_truth_of_minus_one_and_one_are_two_groups():
    table = untaught.simulate.make("moons").to_frame().with_columns(sign=2 * pl.col("truth") - 1)
    assert untaught.validate(table.drop("truth"), labels="sign").verdict.kind == "distinct"
    table = table.with_columns(side=pl.col("x1") > pl.col("x1").median())
    found = untaught.validate(table, labels="side", truth="sign", ignore="truth")
    assert found.agreement["ari"].value == pytest.approx(adjusted_rand_score(table["sign"], table["side"]))
