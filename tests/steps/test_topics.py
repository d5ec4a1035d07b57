"""Themes, topics, near-copies and similar rows, on texts with planted ones."""

from datetime import date, timedelta
from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from benchmarks.workloads.topics import embeddings
from untaught.core.errors import InputError

WORDS = np.array(["".join(each) + "o" for each in product("bdfgklmnprtvz", "aeiou", "bklmnrt", "ai")])
OPTIONS = {"text": "words", "roles": {"text": "text"}}


def requests(n_rows=1200, seed=0):
    """Three themes of five topics. A text has words of its theme, of its topic, and of neither."""
    rng = np.random.default_rng(seed)
    topics = rng.integers(15, size=n_rows)
    of_theme = 12 * (topics[:, None] // 5) + rng.integers(12, size=(n_rows, 10))
    of_topic = 36 + 8 * topics[:, None] + rng.integers(8, size=(n_rows, 4))
    of_neither = rng.integers(200, 400, size=(n_rows, 4))
    return pl.DataFrame({"text": [" ".join(words) for words in WORDS[np.c_[of_theme, of_topic, of_neither]]]}), topics


@pytest.fixture(scope="module")
def found():
    return untaught.explore(requests()[0], **OPTIONS)


def test_segments_are_the_topics_and_each_lies_in_one_group(found):
    assert adjusted_rand_score(requests()[1], found.rows["segment"]) > 0.9
    assert adjusted_rand_score(requests()[1] // 5, found.rows["group"]) > 0.9
    assert set(found.rows.select("segment", "group").iter_rows()) == {(each.id, each.group) for each in found.segments}
    assert min(each.size for each in found.segments) >= 5


def test_the_saved_model_holds_no_row_and_places_old_and_new_ones(found, tmp_path):
    found.save(tmp_path)
    model = untaught.load(tmp_path / "model.untaught")
    new, topics = requests(300, seed=1)
    assert model.n_rows_held == 0
    assert model.apply(requests()[0]).equals(found.rows)
    assert adjusted_rand_score(topics, model.apply(new)["segment"]) > 0.9


def test_words_at_random_have_no_topics():
    texts = [" ".join(words) for words in np.random.default_rng(0).choice(WORDS[:300], (800, 18))]
    noise = untaught.explore(pl.DataFrame({"text": texts}), **OPTIONS)
    assert noise.verdict.kind == "none"
    assert noise.topics is None


def test_segments_that_are_asked_for_are_no_topics():
    asked = untaught.explore(requests()[0], segments=20, **OPTIONS)
    assert (len(asked.segments), asked.topics) == (20, None)


def dated():
    frame, topics = requests()
    rng = np.random.default_rng(0)
    days = np.where(topics == 0, rng.integers(250, 365, len(topics)), rng.integers(0, 365, len(topics)))
    return frame.with_columns(day=pl.Series([date(2024, 1, 1) + timedelta(int(day)) for day in days])), topics


def test_a_date_cuts_no_topic_and_shows_which_one_rises():
    frame, topics = dated()
    found = untaught.explore(frame, **OPTIONS)
    assert adjusted_rand_score(topics, found.rows["segment"]) > 0.9
    (rising,) = (at for at, trend in enumerate(found.topics.timeline.trends) if trend)
    assert rising == found.rows["segment"].filter(topics == 0).mode()[0]
    assert f"Rising over time: segment {rising} " in str(found)


def test_a_blank_text_is_in_no_topic():
    frame = dated()[0].with_columns(pl.when(pl.int_range(pl.len()) >= 40).then("text"))
    alone = untaught.explore(frame.select("text"), **OPTIONS).rows["segment"]
    assert set(alone[:40]) == {-1}
    beside = untaught.explore(frame, **OPTIONS).rows["segment"]
    assert not set(beside[:40]) & set(beside[40:])


def test_the_page_opens_themes_into_topics_and_names_them_on_the_map(open_report, tmp_path):
    frame, topics = dated()
    found = untaught.explore(
        frame.with_columns(cost=topics / 2, wait=topics % 4 / 3), outcome=["cost", "wait"], **OPTIONS
    )
    found.save(tmp_path)
    page = open_report(tmp_path / "report.html")
    assert page.locator(".topic:has-text('mean cost'):has-text('mean wait')").count() == len(found.segments)
    assert page.locator(".topic polyline").count() == len(found.segments)
    last = page.locator(".theme").last
    assert not last.locator(".topic").first.is_visible()
    last.locator("summary").click()
    last.locator(".topic").first.click()
    assert page.locator(".topic.picked").count() == 1
    page.locator("#groups .card h3").first.click()
    assert page.inner_text("#map-status").startswith(f"{found.groups[0].size:,} rows in segment")
    written = page.locator("#chart-map .annotation").all_text_contents()
    assert written
    assert all(any(each.name.startswith(text) for each in found.segments) for text in written)


def test_near_copies_are_listed_unless_no_row_may_be():
    texts = requests(400)[0]["text"].to_list()
    texts[100] = texts[7].upper() + "!"
    texts[200] = texts[7].rsplit(" ", 1)[0] + " otherwise"
    texts[300] = texts[20]
    copies = untaught.explore(pl.DataFrame({"text": texts}), **OPTIONS).near_copies
    assert [each.rows for each in copies.sets] == [(8, 101, 201), (21, 301)]
    hidden = untaught.explore(pl.DataFrame({"text": texts}), no_rows=True, **OPTIONS).near_copies
    assert (hidden.n_rows, hidden.sets) == (5, ())


def test_similar_rows_are_the_nearest_others(found):
    frame, topics = requests()
    points = found.model.encode(found.model.read(frame))
    similar = found.similar(5, n=6)
    assert np.array_equal(similar["row"] - 1, np.linalg.norm(points - points[4], axis=1).argsort()[1:7])
    assert similar["text"].equals(frame["text"].gather(similar["row"] - 1))
    assert set(topics[similar["row"] - 1]) == {topics[4]}
    for row in (0, 1201):
        with pytest.raises(InputError, match="from 1 to 1,200"):
            found.similar(row)


def vectors(n_rows, seed=0):
    """Four themes of six topics, whose places are the same for every seed."""
    places = np.random.default_rng(0).normal(size=(28, 128))
    rng = np.random.default_rng(seed)
    topics = rng.integers(24, size=n_rows)
    cells = places[topics] + places[24 + topics % 4] + rng.normal(size=(n_rows, 128))
    return pl.DataFrame({"vector": cells}), topics


def test_vectors_have_topics_which_keep_their_numbers_in_a_later_fit():
    frame, topics = vectors(1500)
    first = untaught.explore(frame)
    assert adjusted_rand_score(topics, first.rows["segment"]) > 0.98
    assert adjusted_rand_score(topics % 4, first.rows["group"]) > 0.98
    later = vectors(1500, seed=1)[0]
    followed = untaught.explore(later, like=first.model).rows["segment"]
    assert (followed == first.model.apply(later)["segment"]).mean() > 0.98


def test_a_blank_vector_joins_no_topic():
    frame = vectors(1200)[0].with_columns(pl.when(pl.int_range(pl.len()) >= 30).then("vector"))
    segments = untaught.explore(frame).rows["segment"]
    assert not set(segments[:30]) & set(segments[30:])


def test_an_embedding_that_is_saved_as_columns_has_topics_too():
    vectors, topics = embeddings(2000, 30)
    found = untaught.explore(vectors.round(4))
    assert adjusted_rand_score(topics, found.rows["segment"]) > 0.9
    assert "embedding" in found.findings.columns["x0"].note


def test_the_short_summary_names_the_largest_topics(found):
    summary = " ".join(str(found).split())
    assert all(f" {topic.name} (" in summary for topic in found.segments[:5])


def test_an_embeddings_coordinates_are_not_profiled_or_coloured_by_one_by_one():
    vectors, topics = embeddings(600, 6)
    found = untaught.explore(pl.DataFrame(vectors).with_columns(channel=pl.Series(np.where(topics % 2, "mail", "web"))))
    assert {line.column for line in found.findings.profile.lines} == {"channel"}
    assert found.findings.map.hovered == ("channel",)
    assert "<h2>" in found.to_html()


def test_a_dozen_sharp_topics_are_a_dozen_groups():
    rng = np.random.default_rng(0)
    topics = rng.integers(12, size=1000)
    vectors = (0.45 * rng.normal(size=(12, 200))[topics] + rng.normal(size=(1000, 200))).astype(np.float32)
    found = untaught.find_groups(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert adjusted_rand_score(topics, found.rows["group"]) > 0.95
