import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from tests.stories import CHINESE, ENGLISH, RUSSIAN, THAI, needs_text, stories
from untaught import InputError, TableEncoder, threads
from untaught.features import texts as text_features
from untaught.features.encoding import encode_table
from untaught.features.pretrained import MediaOptions
from untaught.features.sentences import TEXT, embed_texts
from untaught.features.terms import count_words
from untaught.features.vocabulary import fit_vocabulary
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

ROLES = {"text": "text"}


def encoder(text="words", **options):
    return TableEncoder(roles=ROLES, text=text, **options)


def fitted(texts, **options):
    table = read_table(pl.DataFrame({"text": texts}), ReadOptions(roles=ROLES))
    return encode_table(table, media=MediaOptions(**options))[0].coders[0]


def found(rows, k):
    return KMeans(k, n_init=5, random_state=0).fit_predict(rows)


@pytest.mark.parametrize(("words", "space"), [(ENGLISH, " "), (RUSSIAN, " "), (CHINESE, ""), (THAI, "")])
def test_topics_come_apart_in_any_script(words, space):
    texts, topics = stories(words=words, space=space)
    rows = encoder("words" if words is ENGLISH else "auto").fit_transform(pl.DataFrame({"text": texts}))
    assert adjusted_rand_score(topics, found(rows, 3)) == 1


def test_long_texts_get_the_cosines_of_scikit_learns_tf_idf():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}x" for word in rng.integers(400, size=200)) for _ in range(40)]
    _, vectors = fit_vocabulary(count_words(pl.Series(texts)), ())
    theirs = TfidfVectorizer(sublinear_tf=True, smooth_idf=False).fit_transform(texts).toarray()
    np.testing.assert_allclose(vectors @ vectors.T, theirs @ theirs.T, atol=1e-4)


def test_a_text_column_has_the_say_of_one_number():
    frame = pl.DataFrame({"text": stories()[0], "price": np.random.default_rng(0).normal(size=150)})
    for weight in (1, 3):
        variances = encoder(weights={"text": weight}).fit_transform(frame).var(axis=0)
        assert (variances[0], variances[1:].sum()) == pytest.approx((1, weight**2), rel=0.01)


def test_text_columns_are_one_document_unless_their_weights_differ():
    frame = pl.DataFrame({"title": stories(length=8, seed=1)[0], "text": stories()[0]})
    table, media = read_table(frame), MediaOptions("words")
    assert [coder.sources for coder in encode_table(table, media=media)[0].coders] == [("title", "text")]
    assert [coder.sources for coder in encode_table(table, {"title": 2}, media=media)[0].coders] == [
        ("title",),
        ("text",),
    ]


@pytest.mark.parametrize("route", ["words", pytest.param("model", marks=needs_text)])
def test_order_batch_threads_and_pickle_do_not_matter(route):
    frame = pl.DataFrame({"text": [*stories(45, 10)[0], None, "<br>", "zzzz qqqq"]})
    with threads(1):
        rows = (model := encoder(route)).fit_transform(frame)
    embed_texts.cache_clear()
    with threads(3):
        assert np.allclose(encoder(route).fit_transform(frame.reverse())[::-1], rows, atol=1e-12)
    model = pickle.loads(pickle.dumps(model))
    assert np.allclose(model.transform(frame), rows, atol=1e-12)
    assert all(np.allclose(model.transform(frame[at]), rows[at], atol=1e-12) for at in (3, 45, 46, 47))


def test_a_word_of_one_text_is_not_kept_even_if_that_text_is_repeated():
    texts = stories()[0]
    coder = fitted(texts + [texts[0] + " Swordfish swordfish"] * 9, text="words")
    assert "goal" in coder.vocabulary.terms
    assert not [term for term in (*coder.vocabulary.terms, *coder.boilerplate) if "sword" in term]


def test_texts_that_share_nothing_are_refused_alone_and_left_out_beside_others():
    frame = pl.DataFrame({"text": ["alpha beta", "gamma delta", "kappa omega"], "size": [1.5, 2.5, 7.0]})
    assert encoder().fit_transform(frame).shape == (3, 1)
    with pytest.raises(InputError, match="share no telling words"):
        encoder().fit(frame.select("text"))


def test_without_the_extra_short_texts_are_told_how_to_get_it(monkeypatch):
    monkeypatch.setattr("untaught.core.extras.find_spec", lambda _: None)
    assert 'pip install ".[text]"' in fitted(stories(length=8)[0]).note
    assert "install" not in fitted(stories(length=120)[0]).note
    with pytest.raises(InputError, match=r'^[^\n]*pip install "\.\[text\]"[^\n]*text="words"\.$'):
        fitted(stories()[0], text="model")


@needs_text
def test_the_model_reads_short_english_texts_unless_they_are_very_many(monkeypatch):
    short = stories(12, 8)[0]
    assert fitted(short).model.name == TEXT.default
    assert fitted(stories(12, 200)[0]).model is None
    assert fitted(stories(12, 8, RUSSIAN)[0]).model is None
    monkeypatch.setattr(text_features, "MOST_FOR_MODEL", 50)
    assert fitted(short).model is None


@needs_text
def test_the_model_knows_meaning_where_no_word_is_shared():
    texts = ["My puppy barks all night", "Dogs love chasing sticks", "Shares fell sharply", "Stock markets tumbled"]
    assert (
        adjusted_rand_score([0, 0, 1, 1], found(encoder("auto").fit_transform(pl.DataFrame({"text": texts})), 2)) == 1
    )


@needs_text
def test_the_model_takes_a_text_of_any_length():
    vectors = embed_texts(TEXT.choose(None), ("word " * 5000, "a", "word " * 300))
    assert vectors.shape == (3, 384)
    assert np.array_equal(vectors[0], vectors[2])


@needs_text
def test_texts_of_one_length_get_the_vectors_that_they_get_alone():
    texts = (
        "My puppy barks all night",
        "Shares fell sharply on Monday",
        "The soup needs more salt",
        "Night all my dog is",
    )
    model = TEXT.choose(None)
    assert np.array_equal(embed_texts(model, texts), np.concatenate([embed_texts(model, (text,)) for text in texts]))


def test_news_by_word_counts(public_data):
    news = pl.read_csv(public_data / "text" / "ag_news.csv.gz")
    rows = encoder().fit_transform(news.drop("topic"))
    assert normalized_mutual_info_score(news["topic"], found(rows, 4)) >= 0.51
