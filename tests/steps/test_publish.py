import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import polars as pl
import pytest

import untaught
from tests.store.kept_models import notes
from untaught import InputError
from untaught.model.presenting import AboutGroups, GroupNumbers, presented

CENTRES = np.array([[0, 0], [12, 0], [0, 12], [12, 12], [30, 5]])


def blobs(sizes, seed=0):
    """A table, and the blob of each row."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    rng = np.random.default_rng(seed)
    truth = rng.permutation(truth)
    return pl.DataFrame(rng.normal(CENTRES[truth]), ["a", "b"]), truth


def kmeans(frame, k, **options):
    return untaught.find_groups(frame, method="kmeans", k=k, **options)


def with_labels(frame, classes, n_labelled):
    return frame.with_columns(label=pl.Series([*classes[:n_labelled], *[None] * (len(frame) - n_labelled)]))


@pytest.fixture(scope="module")
def old():
    return kmeans(blobs([300, 200, 100])[0], 3, names={0: "first", 1: "second", 2: "third"})


def test_numbers_and_names_survive_a_change_of_sizes(old):
    frame, truth = blobs([100, 200, 300], 1)
    new = untaught.explore(frame, like=old, sql=True)
    assert new.rows["group"].to_list() == new.rows["segment"].to_list() == truth.tolist()
    assert [(group.id, group.name) for group in new.groups] == [(2, "third"), (1, "second"), (0, "first")]
    assert new.continuity[0].n_kept == 600
    assert new.model.apply(frame).equals(new.rows)
    assert np.array_equal(new.map.labels, truth)
    assert {trace.meta: trace.name for trace in new.figures["map"].data} == {0: "first", 1: "second", 2: "third"}


def test_a_new_group_gets_a_new_number_and_one_that_vanished_is_named(old):
    frame, truth = blobs([150, 0, 100, 0, 400], 1)  # the old model puts the new rows where group 1 was
    new = kmeans(frame, 3, like=old)
    assert new.rows["group"].to_list() == np.array([0, -1, 2, -1, 3])[truth].tolist()
    assert "New: group 3. Gone: group 1 (second)." in new.continuity[0].sentence
    assert new.rows.filter(group=3)["class"].is_null().all()
    assert {side for pair in new.verdict.pairs for side in (pair.first, pair.second)} == {0, 2, 3}
    assert "Group 3" in new.to_html()

    again = kmeans(blobs([150, 0, 100, 90], 2)[0], 3, like=new)
    assert [group.id for group in again.groups] == [0, 2, 4]
    assert [group.id for group in untaught.apply(again, frame).groups] == [0, 2, 4]


def test_the_matching_keeps_as_many_rows_as_any_numbering_could():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 1500, 2))
    old = untaught.explore(first, segments=5)
    new = untaught.explore(second, segments=5, like=old)
    before = old.model.apply(second)["segment"]
    best = max((np.array(order)[new.rows["segment"]] == before.to_numpy()).sum() for order in permutations(range(5)))
    assert new.continuity[1].n_kept == (new.rows["segment"] == before).sum() == best


def test_sentences_speak_of_the_kept_numbers(penguins):
    frame = pl.read_csv(penguins, null_values="NA").select("species", "flipper_length_mm", "bill_length_mm")
    old = untaught.explore(frame)
    fewer = frame.filter((pl.col("species") != "Adelie") | (pl.int_range(pl.len()) % 3 == 0))
    free, kept = untaught.explore(fewer), untaught.explore(fewer, like=old)
    assert [group.id for group in kept.groups] == [1, 2, 0]
    assert len(kept.basis) == len(free.basis)
    one = AboutGroups("Group {numbers} restates a = {level}.", numbers=GroupNumbers([0]), level="Group 1")
    two = AboutGroups("Groups {numbers} restate b.", numbers=GroupNumbers([1, 2]))
    said = replace(free.findings, basis=(one, two))
    assert presented(said, kept.model.label_maps).basis == (
        "Group 1 restates a = Group 1.",
        "Groups 2 and 0 restate b.",
    )


def test_an_earlier_model_that_cannot_be_followed_is_refused(old):
    frame = blobs([100, 100])[0]
    with pytest.raises(InputError, match='lacks "b"'):
        kmeans(frame.drop("b"), 2, like=old)
    with pytest.raises(InputError, match="no groups to follow"):
        kmeans(frame, 2, like=untaught.find_components(frame))


def test_naming_afterwards_equals_naming_at_the_fit():
    frame = blobs([500, 100])[0].with_columns(pl.lit("x").alias("Class"), group=pl.lit(7))
    names = {0: "<b>many</b>", "segment 1": "some"}
    plain, named = untaught.explore(frame), untaught.explore(frame, names=names)
    assert plain.named(names).rows.equals(named.rows)
    assert plain.named({1: "other"}).named({**names, 1: ""}).summary == named.summary
    assert named.named(dict.fromkeys(names, "")).rows.equals(plain.rows)
    assert set(named.rows.filter(untaught_group=0)["untaught_class"]) == {"<b>many</b>", "some"}
    assert "<b>many" not in named.to_html().split("<script>")[0]
    with pytest.raises(InputError, match=r"no group 3\. There are groups 0 and 1"):
        plain.named({3: "none"})


def test_a_saved_model_is_named_without_being_replaced(command, penguins, tmp_path):
    command("cluster", penguins, "--method", "kmeans", "-k", "3", "--name", "0=a=b", "--out", "out")
    before = (tmp_path / "out/model.untaught").read_bytes()
    assert "Group 0: a=b = " in command("name", "out").out
    command("name", "out", "1=Gentoo")
    assert "does not exist yet" in command("name", "out", "1=x", "--out", penguins, expect=2).err
    assert "N=NAME" in command("name", "out", "Gentoo", expect=2).err
    assert (tmp_path / "out/model.untaught").read_bytes() == before
    summary = json.loads(command("apply", "out/model-named.untaught", penguins, "--json").out)
    assert set(summary["class_sizes"]) == {"a=b", "Gentoo", ""}
    command("name", "out", "1=Gentoo", "--in-place")
    assert (tmp_path / "out/model.untaught").read_bytes() == (tmp_path / "out/model-named.untaught").read_bytes()


def test_a_class_may_span_groups_and_the_labels_have_no_say_in_them():
    (frame, truth), (fresh, fresh_truth) = blobs([200] * 4), blobs([50] * 4, 1)
    classes = np.array(["spam", "ham", "ham", "spam"])
    found = untaught.explore(with_labels(frame, classes[truth], 30), labels="label")
    assert found.rows["group"].equals(untaught.explore(frame).rows["group"])
    assert (found.classes.way, found.classes.accuracy.value) == ("group", 1)
    assert untaught.apply(found, fresh).rows["class"].to_list() == classes[fresh_truth].tolist()


def test_one_label_a_class_is_enough_but_cannot_be_scored():
    frame, truth = blobs([200, 100])
    firsts = [int(np.argmax(truth == blob)) for blob in (0, 1)]
    found = untaught.explore(
        frame.with_columns(y=pl.Series([None] * 300, dtype=int).scatter(firsts, [0, 1])), labels="y"
    )
    assert found.rows["class"].cast(int).to_list() == truth.tolist()
    assert found.classes.accuracy is None


@pytest.mark.parametrize("cuts_across", [False, True])
def test_a_real_group_with_no_label_gets_no_class_until_it_is_named(cuts_across):
    frame, truth = blobs([300, 200, 100])
    classes = np.where(frame["b"] > 0 if cuts_across else truth == 0, "yes", "no").astype(object)
    classes[truth == 2] = None
    found = kmeans(with_labels(frame, classes, 150), 3, labels="label")
    assert found.classes.unlabelled_groups == (2,)
    assert np.array_equal(found.rows["class"].is_null(), truth == 2)
    named = found.named({2: "maybe"}).named({2: "new"})
    assert np.array_equal(named.rows["class"] == "new", truth == 2)
    assert named.model.apply(frame)["class"].equals(named.rows["class"])


@pytest.mark.parametrize(
    ("way", "truth_of"),
    [("linear", lambda frame: frame["b"] > 0), ("neighbours", lambda frame: frame["b"].abs() > 0.7)],
)
def test_labels_that_cut_across_the_groups_are_learnt_and_scored_fairly(way, truth_of):
    frame, fresh = blobs([400, 300])[0], blobs([1000, 750], 1)[0]
    found = kmeans(with_labels(frame, truth_of(frame).cast(str), 120), 2, labels="label", weights={"a": 3})
    right = (untaught.apply(found, fresh).rows["class"] == truth_of(fresh).cast(str)).mean()
    assert found.classes.way == way
    assert right > 0.85
    assert found.classes.accuracy.low < right < found.classes.accuracy.high


def test_labels_that_mean_nothing_are_not_called_good():
    frame = blobs([400, 300])[0]
    found = kmeans(with_labels(frame, np.random.default_rng(0).choice(["x", "y"], 80), 80), 2, labels="label")
    assert "not clearly better" in found.classes.sentence


def test_texts_are_classified():
    found = untaught.explore(with_labels(notes(200, 0), ["sky", "food"] * 5, 10), labels="label", text="words")
    assert untaught.apply(found, notes(20, 1)).rows["class"].to_list() == ["sky", "food"] * 10


def test_a_column_that_cannot_be_labels_is_refused():
    frame = with_labels(blobs([100, 100])[0], ["spam"] * 5, 5)
    with pytest.raises(InputError, match="has 1 different label"):
        kmeans(frame, 2, labels="label")
    with pytest.raises(InputError, match='Did you mean "label"'):
        kmeans(frame, 2, labels="lable")
