"""Texts that have no theme, words of one letter, and languages."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.tables.read import read_table

THEMES = [
    "parcel courier late delivery driver box damaged tracking depot shipping",
    "invoice charged refund card payment price bill fee bank receipt",
    "login password screen crash app update button error reset account",
]
TRUTH = np.arange(120) % 3


def comments(n_words):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(THEMES[theme].split(), n_words)) for theme in TRUTH]


@pytest.mark.parametrize("method", ["auto", "kmeans", "mixture"])
def test_blanks_and_non_answers_are_in_no_group(method):
    frame = pl.DataFrame({"id": range(180), "answer": comments(12) + ["", "N/A", "No comment.", "nothing to add"] * 15})
    found = untaught.find_groups(frame, text="words", method=method, k=3)
    assert adjusted_rand_score(TRUTH, found.rows["group"][:120]) == 1
    assert found.rows["group"][120:].to_list() == [-1] * 60
    assert untaught.apply(found, frame).rows["group"].equals(found.rows["group"])
    assert untaught.apply(found, frame[120:]).rows["group"].to_list() == [-1] * 60


def test_three_languages_of_programming_are_three_words():
    skills = np.array(["C++", "C#", "R"])[TRUTH]
    notices = [f"{skill} developer with strong {skill}, {rest}" for skill, rest in zip(skills, range(120), strict=True)]
    found = untaught.find_groups(pl.DataFrame({"notice": notices}), roles={"notice": "text"}, text="words", k=3)
    assert sorted(group.name.split()[0] for group in found.groups) == ["c#", "c++", "r"]


def test_three_word_queries_are_text_and_names_are_not():
    table = read_table(pl.DataFrame({"q": comments(3), "who": [each.title() for each in comments(3)]}))
    assert [spec.role for spec in table.specs] == ["text", "ignored"]


@pytest.mark.parametrize("is_mixed", [True, False])
def test_groups_that_are_languages_are_called_so(is_mixed):
    forms = ["it was the {} and not my own", "es war die {} und nicht meine" if is_mixed else "we had a {} for them"]
    texts = [forms[theme].format(text) for theme, text in zip(TRUTH, comments(4), strict=True) if theme < 2]
    found = untaught.find_groups(pl.DataFrame({"comment": texts}), text="words", k=2)
    said = 'The groups are just the languages of "comment": English and German.'
    assert any(sentence.startswith(said) for sentence in found.findings.basis) == is_mixed
