"""Which columns are scales, circles, sets and vectors, as exports spell them; and which only look so."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from untaught.core.errors import InputError
from untaught.core.messages import Assumption
from untaught.features.coders import measurements
from untaught.tables.options import ReadOptions
from untaught.tables.parse.saved import saved_spec
from untaught.tables.read import read_table, reread

SCALES = [
    "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
    "Very Inaccurate|Moderately Inaccurate|Slightly Inaccurate|Slightly Accurate|Moderately Accurate|Very Accurate",
    "very_dissatisfied|dissatisfied|neutral|satisfied|very_satisfied",
    "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
    "Not at all likely|Not very likely|Somewhat likely|Very likely",
    "Not at all|A little|A moderate amount|A lot|A great deal",
    "Not at all|Several days|More than half the days|Nearly every day",
    "Never|Rarely|Sometimes|Often|Very often|Always",
    "Never|Less than once a month|Once a month|Once a week|Daily",
    "Very poor|Poor|Fair|Good|Very good|Excellent",
    "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
    "Definitely not|Probably not|Probably|Definitely",
    "Very low|Low|Medium|High|Very high",
    "None|Mild|Moderate|Severe",
    "XS|S|M|L|XL|XXL",
    "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu",
    "sehr unzufrieden|unzufrieden|weder noch|zufrieden|sehr zufrieden",
    "Pas du tout d'accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord|Plutôt d'accord|Tout à fait d'accord",
    "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo",
    "Discordo totalmente|Discordo|Indiferente|Concordo|Concordo totalmente",
    "Helemaal mee oneens|Mee oneens|Neutraal|Mee eens|Helemaal mee eens",
    "Совершенно не согласен|Скорее не согласен|Скорее согласен|Полностью согласен",
    "1 - Strongly disagree|2 - Disagree|3 - Neutral|4 - Agree|5 - Strongly agree",
    "1 - Hated it|2|3|4|5 - Loved it",
    "Poor (1)|Fair (2)|Good (3)",
    "Under 18|18-24|25-34|35-64|65+",
    "1-2|3-5|6-10|11-20",
    "0|1|2|3-5|6 or more",
    "Less than $25,000|$25,000 to $49,999|$50,000 - $99,999|$100k+",
    "Less than 6 months|6 months to 1 year|1-2 years|More than 2 years",
    "(-5.0, 0.0]|(0.0, 5.0]|(5.0, 10.0]|(10.0, 100.0]",
    "[0-10)|[10-20)|[20-30)|[90-100)",
]
CATEGORIES = [
    "1 - North|2 - South|3 - West",
    "North|South|East|West",
    "Yes|No|No internet service",
    "2-1|0-3|1-1|1-4",
    "Married, spouse present|Married, spouse absent|Single|Widowed",
    "Paris, France|Lyon, France|Bonn, Germany|Kiel, Germany",
    "A-1|A-2|B-1|B-2",
    "Employed|Unemployed|Retired",
]


def column_of(labels, name="it", role=None, times=20):
    cells = list(labels) * times
    return read_table(pl.DataFrame({name: cells}), ReadOptions(roles={name: role} if role else {})).columns[0]


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_is_put_in_order_and_no_answer_is_a_blank(scale):
    steps = scale.split("|")
    column = column_of([*steps, "Don't know"])
    assert (column.spec.role, column.spec.levels) == ("ordered", tuple(steps))
    places = measurements(column)[: len(steps) + 1]
    assert (np.diff(places[:-1]) == 1).all()
    assert np.isnan(places[-1])


@pytest.mark.parametrize("labels", CATEGORIES)
def test_labels_with_no_order_stay_a_category(labels):
    assert column_of(labels.split("|")).spec.role == "category"


def test_a_stored_order_is_kept_and_said_to_be_assumed():
    order = ["seed", "sprout", "bush", "tree"]
    cells = order[::-1] * 5
    for frame in (
        pd.DataFrame({"it": pd.Categorical(cells, order, True)}),
        pl.DataFrame({"it": cells}, {"it": pl.Enum(order)}),
    ):
        table = read_table(frame)
        assert table.specs[0].levels == tuple(order)
        assert isinstance(table.notes[0], Assumption)
    assert read_table(pd.DataFrame({"it": pd.Categorical(cells, order)})).specs[0].role == "category"


def test_rare_and_unseen_steps_keep_their_places_in_a_later_file():
    spec = saved_spec(column_of(["Disagree", "Neutral", "Agree"] * 9 + ["Strongly agree"], times=1))
    assert "Strongly agree" not in spec.levels
    later = pl.DataFrame({"it": ["strongly agree", "Strongly disagree", "AGREE", "Pizza"]})
    np.testing.assert_array_equal(measurements(reread(later, [spec]).columns[0]), [4, 0, 3, np.nan])


@pytest.mark.parametrize(
    ("name", "cells", "period"),
    [
        ("bedtime", ["23:30", "00:15", "01:00"], 24),
        ("start", ["11:30 PM", "9:15 AM", "1:00 PM"], 24),
        ("pickup_hour", range(24), 24),
        ("day_of_week", range(7), 7),
        ("Month", range(1, 13), 12),
        ("wind_dir_deg", [10, 180, 350], 360),
        ("day", ["Thur", "Fri", "Sat", "Sun"], 7),
        ("wann", ["Januar", "März", "Dezember"], 12),
        ("x", ["N", "NNE", "SW"], 16),
        ("wind", ["North", "South-west", "East"], 16),
        ("lap_time", ["1:30", "1:45", "2:00"], 0),
        ("hours", range(24), 0),
        ("visits_per_month", range(12), 0),
        ("month", range(1, 37), 0),
    ],
)
def test_what_goes_round(name, cells, period):
    assert column_of(cells, name).spec.period == period


@pytest.mark.parametrize(
    "spell",
    [
        ";".join,
        ", ".join,
        " | ".join,
        str,
        lambda labels: str(np.array(labels)),
        lambda labels: repr(np.array(labels)),
        lambda labels: str(labels).replace("'", '"'),
        lambda labels: "{" + ",".join(labels) + "}",
        list,
        set,
    ],
)
def test_sets_in_any_spelling(spell):
    rng = np.random.default_rng(0)
    labels = ["Bus", "Night tram", "Car (own)", "Café boat", "Walk"]
    sets = [sorted(rng.choice(labels, rng.integers(1, 4), replace=False).tolist()) for _ in range(80)]
    (column,) = read_table(pd.DataFrame({"it": list(map(spell, sets))})).columns
    assert (column.spec.role, column.values.to_list()) == ("set", sets)


def test_lists_of_numbers_that_are_no_vectors():
    rng = np.random.default_rng(0)
    assert column_of([str(rng.choice(9, rng.integers(1, 5)).tolist()) for _ in range(50)], times=1).spec.role == "set"
    assert "cut short" in column_of([str(rng.random(2000)) for _ in range(9)], times=1).spec.note
    assert "lengths" in column_of([rng.random(2 + at % 3).tolist() for at in range(9)], times=1).spec.note


def test_a_vector_of_another_length_is_a_blank_or_an_error():
    rng = np.random.default_rng(0)
    column = column_of([*rng.random((40, 3)).tolist(), [0.5], None], times=1)
    assert column.values.is_null().arg_true().to_list() == [40, 41]
    with pytest.raises(InputError, match="vectors of 3 numbers"):
        reread(pl.DataFrame({"it": rng.random((9, 4))}), [column.spec])


@pytest.mark.parametrize(
    ("cells", "role", "places"),
    [
        (["b", "c", "a"], "ordered:C,A,B", [3, 1, 2]),
        (["x, y", "z", "w"], "ordered:w|x, y|z", [2, 3, 1]),
        ([10, 200, 3], "ordered", [2, 3, 1]),
        (["late", "night", "early"], "cyclic:early,late,night", [2, 3, 1]),
        ([1, 9, 12], "cyclic:10", [1, 9, 2]),
    ],
)
def test_an_order_or_a_period_can_be_given(cells, role, places):
    assert measurements(column_of(cells, role=role))[:3].tolist() == places


@pytest.mark.parametrize(
    ("cells", "role", "said"),
    [
        (["oak", "elm", "ash"], "ordered", "order of the labels"),
        (["oak", "elm", "ash"], "cyclic", "order of the labels"),
        (["oak", "elm", "ash"], "ordered:oak,elm", 'lacks "ash"'),
        (["oak", "elm", "ash"], "ordered:oak,elm,oak", "each once"),
        (["oak", "elm", "ash"], "vector", "lists of numbers"),
        ([1.5, 2.5, 3.5], "vector", "lists of numbers"),
        ([5, 900, 7000], "cyclic", "period"),
        ([1, 2, 3], "cyclic:0", "period above 0"),
        ([1, 2, 3], "cyclic:nan", "period above 0"),
        ([1, 2, 3], "number:3", "takes nothing"),
    ],
)
def test_a_role_that_cannot_be_says_why(cells, role, said):
    with pytest.raises(InputError, match=said):
        column_of(cells, role=role)


@pytest.mark.parametrize("codes", [(98, 99), (-8, -9), (8, 9), (77, 88, 99), (-1, -2), (-9, 999)])
def test_several_codes_for_no_answer_are_blanks(codes):
    answers = [1, 2, 3, 4, 5] * 20
    other = np.random.default_rng(0).permutation(answers + [codes[0]] * 3 * len(codes))
    table = read_table(pl.DataFrame({"a": answers + [*codes] * 3, "b": other}))
    assert [column.values.null_count() for column in table.columns] == [3 * len(codes)] * 2
    assert reread(pl.DataFrame({"a": [codes[1], 5], "b": [1, 1]}), table.specs).columns[0].values.to_list() == [None, 5]
    assert not column_of(answers + [*codes] * 3, role="number").values.has_nulls()


@pytest.mark.parametrize(
    "values",
    [
        range(-2, 3),
        (-3, -2, -1, 1, 2, 3),
        range(-9, 20),
        range(18, 100),
        (1, 2, 8, 9),
        [0, 1, 2] * 30 + [3, 4, 5, 8, 9],
    ],
)
def test_honest_ends_are_no_codes(values):
    assert not column_of(values).values.has_nulls()


def test_codes_with_a_point_and_leading_zeros_are_labels():
    assert column_of(["008.45", "038.11", "250.00", "401.9"]).spec.role == "category"
    assert column_of([f"{value:06.2f}" for value in np.linspace(1, 300, 200)], times=1).spec.role == "number"
