import pickle

import numpy as np
import polars as pl
import pytest

import untaught

NOISE = np.random.default_rng(0).normal(size=(300, 4))
BASKETS = [["tea", "milk"]] * 40 + [["bread"], ["jam"], ["egg"], ["bread", "egg"], ["jam", "egg"]] * 40
LOG = pl.DataFrame({"who": ["a", "a", "b"], "what": ["x", "y", "x"], "day": ["2024-01-05"] * 3, "paid": [3, 1, 8]})


@pytest.mark.parametrize(
    ("run", "kind"),
    [
        (lambda: untaught.find_anomalies(NOISE), "none"),
        (lambda: untaught.find_anomalies(NOISE, top=3), "none"),
        (lambda: untaught.find_anomalies(np.r_[NOISE, [[50, 0, 0, 0]]]), "real"),
        (lambda: untaught.find_components(NOISE), "none"),
        (lambda: untaught.find_components(NOISE + 3 * NOISE[:, :1]), "real"),
        (lambda: untaught.find_rules(BASKETS), "real"),
        (lambda: untaught.segment_models(NOISE, "x0"), "none"),
        (lambda: untaught.apply(untaught.find_components(NOISE), NOISE), "none"),
        (lambda: untaught.apply(untaught.find_components(NOISE), NOISE + 5), "real"),
        (lambda: untaught.rfm(LOG, customer="who", date="day", amount="paid"), "untested"),
        (lambda: untaught.recommend(LOG, user="who", item="what"), "untested"),
    ],
)
def test_every_result_has_a_verdict(run, kind):
    result = run()
    assert isinstance(result.verdict, untaught.Verdict)
    assert result.verdict.kind == result.summary["verdict"]["kind"] == kind


def test_a_result_lists_its_fields():
    result = pickle.loads(pickle.dumps(untaught.find_components(NOISE)))
    assert {"reduction", "n_rows", "verdict", "save"} <= set(dir(result))


def test_what_a_notebook_shows_of_a_model_a_group_and_a_mistake_is_short():
    rows = untaught.simulate.make("rings").rows
    found = untaught.find_groups(rows)
    assert repr(found.model) == "<TableModel: 2 columns, 2 groups>"
    assert found.groups[0].name in repr(found.groups[0])
    assert len(repr(found.groups[0])) < 160
    with pytest.raises(untaught.InputError) as caught:
        untaught.explore(rows, use="absent")
    assert len(caught.traceback) == 2


def test_the_package_has_the_version_that_the_command_prints(command):
    assert untaught.__version__ == command("--version").out.split()[-1]
