import pickle

from hypothesis import given
from hypothesis import strategies as st

from untaught.cli.flags import flag
from untaught.core.errors import OptionError
from untaught.core.messages import Message, joined, worded
from untaught.findings.whole import Findings


@given(st.text())
def test_a_users_text_is_never_a_template(column):
    note = joined([column, "and " + Message("{column}: pass {min_size}", column=column) + column], "|")
    assert note.worded(flag).endswith(f"and {column}: pass --min-size{column}")
    assert note.endswith(f"and {column}: pass min_size{column}")


def test_a_value_may_hold_braces():
    assert Message("{ignore:{column}}", column="{k} x").worded(flag) == "--ignore '{k} x'"


def test_messages_are_worded_wherever_they_stand_in_the_findings():
    findings = Findings("explore", "a.csv", 3, notes=("{k}", Message("Pass {k:3}.")))
    assert worded(findings, flag).notes == ("{k}", "Pass -k 3.")


def test_an_error_comes_back_from_a_worker_with_its_options():
    error = pickle.loads(pickle.dumps(OptionError("{top} clashes with {name}.", name="{x}")))
    assert (str(error), error.worded(flag)) == ("top clashes with {x}.", "--top clashes with {x}.")
