import polars as pl
import pytest

from tests.stories import stories
from untaught.features.markup import find_boilerplate, plain_text, without_boilerplate
from untaught.features.terms import count_words, languages_of, terms_of


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("<p class='x'>One</p><script>var a = 1 < 2;</script><!-- no -->Two", "One\nTwo"),
        ("Iraq #39;s  quot;plan quot;", 'Iraq\'s "plan"'),
        ("&lt;b&gt;Fish &amp;amp; chips&lt;/b&gt;", "Fish & chips"),
        ("3 < 4 and 5 > 2", "3 < 4 and 5 > 2"),
        ("See https://example.org/a?b=1 or ask me@example.org now", "See or ask now"),
        ("From: Ann\nSubject: Rain\n\nIt pours", "Rain\nIt pours"),
        ("a second\\team", "a second team"),
        ("Ｗｉｄｅ", "Wide"),
        (None, ""),
    ],
)
def test_markup_goes_and_the_text_stays(given, plain):
    assert plain_text(pl.Series([given], dtype=pl.String)).to_list() == [plain]


def test_footers_and_tags_are_found_whatever_their_numbers():
    bodies = stories(60)[0]
    texts = pl.Series(f"(Wire) {body}\nCopyright {2000 + at} Daily Bugle." for at, body in enumerate(bodies))
    boilerplate, own = find_boilerplate(texts)
    assert boilerplate == ("copyrightdailybugle", "wire")
    assert own.to_list() == without_boilerplate(texts, boilerplate).to_list() == bodies
    assert without_boilerplate(pl.Series(["(Wire)", ""]), boilerplate).to_list() == ["(Wire)", ""]


def test_stock_sentences_are_the_content_where_nothing_else_is_said():
    sentences = ["My card was charged twice this month.", "The parcel has still not come to my door."]
    assert find_boilerplate(pl.Series(f"{sentences[at % 2]} Ticket {at}" for at in range(50)))[0] == ()


def test_words_in_any_script():
    counts = count_words(pl.Series(["Café CAFÉ a 42 mp3", "北京大学 的", "किताब книга", ""]))
    assert {(row, counts.labels[int(at)], count) for (row, at), count in counts.matrix.todok().items()} == {
        *[(0, "café", 2), (0, "mp3", 1)],
        *[(1, piece, 1) for piece in ("北京", "京大", "大学", "的")],
        *[(2, "किताब", 1), (2, "книга", 1)],
    }


def test_stop_words_are_those_of_the_texts_language():
    english = count_words(pl.Series(["The war and the hats that were launched, as launches die in cities"]))
    german = count_words(pl.Series(["Die Katze war in der Küche und hat geschlafen"]))
    assert (languages_of(english)[0], languages_of(german)) == ("English", ("German",))
    assert set(terms_of(english.labels, ("English",)).drop_nulls()) == {"war", "hat", "launch", "die", "city"}
    assert set(german.labels.filter(terms_of(german.labels, ("German",)).is_not_null())) == {
        "katze",
        "küche",
        "geschlafen",
    }


def test_blocks_change_neither_the_cleaning_nor_the_counts(monkeypatch):
    texts = pl.Series([f"(Wire) <b>Caf\u0065\u0301</b> {body}" for body in stories(60)[0]] + [None, ""])

    def read():
        cleaned = find_boilerplate(plain_text(texts))[1]
        words = count_words(cleaned)
        return cleaned.to_list(), words.labels.to_list(), words.matrix.toarray().tolist()

    whole = read()
    monkeypatch.setattr("untaught.features.terms.BLOCK_BYTES", 3000)
    assert read() == whole
    assert "café" in whole[1]


def test_a_word_does_not_end_at_an_accent():
    texts = pl.Series(["“a” www.b.org c", "éwww.b.org", "a\\n“b”", "a\\née"])
    assert plain_text(texts).to_list() == ["“a” c", "éwww.b.org", "a “b”", "a née"]
