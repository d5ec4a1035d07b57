"""Names of groups of texts are counted again here, by plain searches."""

import re

import numpy as np
import polars as pl

import untaught
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Request
from untaught.describe.compare_media import off_core
from untaught.describe.phrases import commonest_phrases
from untaught.describe.profiles import Profiler
from untaught.features.pretrained import MediaOptions
from untaught.tables.options import ReadOptions

FILLER = [f"{first}{second}o" for first in "bdfgklmnpr" for second in ("al", "em", "ip", "ot", "un")]


def texts_with(passages, rng):
    return [" ".join([*rng.choice(FILLER, 3), passage, *rng.choice(FILLER, 3)]) for passage in passages]


def names(*sides):
    """The name of each side's texts."""
    rng = np.random.default_rng(0)
    texts = [text for side in sides for text in texts_with(side, rng)]
    labels = np.repeat(np.arange(len(sides), dtype=np.int32), [len(side) for side in sides])
    request = Request(pl.DataFrame({"text": texts}), ReadOptions(roles={"text": "text"}), media=MediaOptions("words"))
    return [group.name for group in Profiler(open_dataset(request)).describe(labels)]


def test_a_rare_word_does_not_name_a_group_however_telling():
    reviews = ["bible"] * 14 + ["easy"] * 86 + [""] * 100
    assert names(reviews, ["easy"] * 60 + ["crash"] * 1940)[0] == "easy"


def test_a_group_with_no_common_word_gives_its_words_shares():
    assert names(["bible"] * 30 + ["recipe"] * 20 + [""] * 150, ["crash"] * 600)[0] == "varied: bible 15%, recipe 10%"


def test_a_word_that_mostly_stands_in_a_phrase_is_named_by_it():
    found = names(["Exchange rate"] * 45 + ["exchange"] * 5, ["top-up"] * 50, ["proof of identity"] * 50)
    assert found == ["exchange rate", "top up", "proof of identity"]


def test_phrases_are_counted_once_a_text_and_end_at_punctuation():
    texts = pl.Series(["lost card, lost card", "the lost card", "lost. card", "almost cards"])
    assert commonest_phrases(texts, "card", {"the"}) == [("lost card", 2)]


def test_the_core_is_a_dense_part_and_not_the_emptiness_between_two():
    rng = np.random.default_rng(0)
    rows = np.repeat([[1.0, 0, 0], [0, 1, 0], [0.6, 0.4, 0]], [60, 40, 1], axis=0) + rng.normal(0, 0.03, (101, 3))
    assert np.linalg.norm(rows - rows.mean(axis=0), axis=1).argmin() == 100
    assert off_core(rows).argmin() < 60


def test_names_of_real_questions_are_true_of_their_rows(public_data):
    texts = pl.read_csv(public_data / "text/banking77.csv").select("text")
    found = untaught.find_groups(texts, method="kmeans", k=30, text="words")
    for group in found.groups:
        own = texts["text"].filter(found.rows["group"] == group.id).str.to_lowercase()
        for part in [] if group.name.startswith("varied") else re.sub(r" \(\d+\)", "", group.name).split(", "):
            stem = part.replace(" ", "[ -]") if " " in part else part[: max(3, min(len(part) - 3, 7))]
            assert own.str.contains(stem).mean() >= 0.2, (group.name, part)


def test_a_name_does_not_hold_a_word_and_its_plural():
    assert names(["cookies"] * 120 + ["cookie"] * 80, ["crash"] * 600)[0] == "cookies"
