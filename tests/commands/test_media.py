"""Texts and pictures, from the input to the report and the saved model."""

import re
from functools import cache
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import untaught
from tests.stories import ENGLISH, draw, needs_images, needs_text, stories
from untaught.features.sentences import embed_texts


def written(result, folder):
    """All that gets passed around, as text."""
    result.save(folder)
    with ZipFile(folder / "model.untaught") as model:
        return result.to_html() + result.to_json() + model.read("model.json").decode()


@pytest.fixture(scope="module")
def articles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "articles"
    folder.mkdir()
    for at, text in enumerate(stories(120, 100)[0]):
        # The footer follows no topic, and is long enough to make groups of its own.
        footer = "Unsubscribe from our weekly newsletter under account preferences. " * 20 * (at % 2)
        (folder / f"secret{at:03}.html").write_text(f"<html><body><p>{text}</p><p>{footer}</p></body></html>")
    return folder


def test_a_folder_of_articles(articles, tmp_path):
    result = untaught.explore(articles)
    assert adjusted_rand_score(np.arange(120) % 3, result.rows["group"]) == 1
    assert result.verdict.kind == "distinct"
    assert "word counts" in str(result)
    for group in result.groups:
        topic = ENGLISH[(group.typical.row - 1) % 3].split()
        assert set(group.name.split(", ")) < set(topic)
        assert set(group.typical.cells["text"].split()[:9]) < {*topic, *ENGLISH[-1].split()}
    assert not re.search(r"secret\d", written(result, tmp_path))
    assert str(articles.parent) not in written(result, tmp_path)
    model = untaught.load(tmp_path)
    assert model.apply(articles).equals(result.rows)
    assert model.apply(pl.DataFrame({"text": ["A comet in orbit"]}))["group"][0] == result.rows["group"][2]


def test_random_words_have_no_groups():
    rng, words = np.random.default_rng(0), [f"w{at}x" for at in range(2000)]
    shares = 1 / np.arange(1, 2001)
    for n_texts in (100, 400):
        texts = [" ".join(rng.choice(words, 20, p=shares / shares.sum())) for _ in range(n_texts)]
        result = untaught.find_groups(pl.DataFrame({"text": texts}), text="words")
        assert result.verdict.kind == "none"
        assert "shuffled" in result.notes[0]


def test_text_beside_other_columns_with_blanks(tmp_path):
    texts, topics = stories(180)
    price = np.random.default_rng(0).normal(10 * topics)
    frame = pl.DataFrame({"price": price, "note": [None if at % 10 == 0 else text for at, text in enumerate(texts)]})
    result = untaught.explore(frame, text="words")
    assert adjusted_rand_score(topics, result.rows["group"]) == 1
    assert {difference.column for difference in result.groups[0].differences} >= {"note"}
    result.save(tmp_path)
    assert untaught.load(tmp_path).apply(frame).equals(result.rows)
    with pytest.raises(untaught.InputError, match="cannot compare the texts"):
        untaught.find_groups(frame, method="kmedoids", metric="gower", text="words")


@pytest.mark.parametrize("filled", [0.1, 0.8])
def test_blank_texts_make_no_group(filled):
    rng = np.random.default_rng(0)
    notes = [text if rng.random() < filled else None for text in stories(600)[0]]
    result = untaught.find_groups(pl.DataFrame({"size": rng.normal(size=600), "note": notes}), text="words")
    assert len(result.groups) == (3 if filled > 0.5 else 1)


@pytest.mark.parametrize("route", ["words", pytest.param("model", marks=needs_text)])
def test_a_stray_text_is_the_first_anomaly(route, tmp_path):
    stray = "Mortgage lenders raised their rates as the housing market cooled, and people held on to savings"
    frame = pl.DataFrame({"note": [*stories(90, 16)[0], stray, None]})
    result = untaught.find_anomalies(frame, text=route)
    assert result.rows["anomaly_score"].arg_max() == 90
    assert 1 <= result.n_flagged <= 2
    assert result.rows["reason"][90].startswith("note unfamiliarity")
    assert "Mortgage lenders" in result.to_html()
    result.save(tmp_path)
    for rows in (slice(88, 92), slice(91, 92)):
        assert untaught.load(tmp_path).apply(frame[rows]).equals(result.rows[rows])


def test_no_rows_keeps_the_texts_out(articles):
    result = untaught.find_groups(articles, no_rows=True)
    opening = " ".join(stories(120, 100)[0][0].split()[:3])
    assert opening in untaught.find_groups(articles).to_html()
    assert opening not in result.to_html()


def test_news_keeps_its_broad_topics_when_not_told_k(public_data):
    news = pl.read_csv(public_data / "text" / "ag_news.csv.gz")
    found = untaught.find_groups(news.drop("topic"), text="words")
    assert normalized_mutual_info_score(news["topic"], found.rows["group"]) >= 0.8 * 0.51
    assert "8 broad ones are drawn" in found.elbow.note
    assert "Driven most by" not in found.to_text(verbose=True)


@needs_text
def test_sentences_by_the_model(public_data, monkeypatch):
    """One score moves by 0.03 with a tenth of the rows, so several are averaged. Each text is read once."""
    sentences = pl.read_csv(public_data / "text" / "sib200_sentences.csv")
    read = cache(lambda model, text: embed_texts(model, (text,))[0])
    monkeypatch.setattr("untaught.features.texts.embed_texts", lambda m, texts: np.array([read(m, t) for t in texts]))
    scores = []
    for seed in range(5):
        some = sentences.sample(fraction=0.9, seed=seed)
        result = untaught.find_groups(some.select("text"), k=7)
        assert "sentence model" in result.summary["notes"][0]
        scores.append(adjusted_rand_score(some["category"], result.rows["group"]))
    assert np.mean(scores) >= 0.42


@needs_images
def test_a_folder_of_pictures(tmp_path):
    from PIL import Image

    folder, kinds = tmp_path / "shapes", np.arange(24) % 3
    folder.mkdir()
    for at, kind in enumerate(kinds):
        draw(kind, at).save(folder / f"secret{at:02}.png")
    Image.fromarray(np.random.default_rng(0).integers(255, size=(64, 64, 3), dtype=np.uint8)).save(folder / "z.png")
    (folder / "torn.png").write_bytes(b"\x89PNG")
    result = untaught.find_groups(folder, k=3)
    groups = result.rows["group"].to_numpy()
    assert adjusted_rand_score(kinds, groups[:24]) == 1
    assert result.gallery.odd[0] == 25
    for sheet, group in zip(result.gallery.sheets, result.groups, strict=True):
        assert sorted(sheet.rows) == (np.flatnonzero(groups == group.id) + 1).tolist()
        assert group.name == f"pictures like row {sheet.rows[0]}"
    passed_around = written(result, tmp_path / "out")
    assert result.to_html().count('<img src="data:image/jpeg') == 25 + len(result.gallery.odd)
    assert "torn.png" in passed_around
    assert str(tmp_path) not in passed_around
    assert not re.search(r"secret\d", passed_around)

    assert untaught.find_anomalies(folder).rows["anomaly_score"].arg_max() == 24

    for path in sorted(folder.iterdir())[3:]:
        path.unlink()
    with untaught.threads(1):
        assert untaught.load(tmp_path / "out").apply(folder).equals(result.rows.head(3))
    assert "secret00.png" in untaught.find_groups(folder, k=2, show="file").gallery.captions[1]
    assert untaught.find_groups(folder, k=2, no_rows=True).gallery is None
