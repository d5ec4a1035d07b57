"""Every public name has a numpydoc docstring that is true to its signature, with an example that runs."""

import doctest
import inspect
import re

import numpy as np
import pytest

import untaught
from untaught.cluster.k_distance import k_distance
from untaught.cluster.kmeans import kmeans
from untaught.cluster.sweep import sweep
from untaught.neighbors.space import make_space
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

MEMBERS = [
    getattr(module, name) for module in (untaught, untaught.metrics, untaught.simulate) for name in module.__all__
]
PUBLIC = [
    member
    for member in (*MEMBERS, kmeans, sweep, k_distance, make_space, read_table)
    if callable(member) and not member.__module__.startswith("sklearn") and member is not untaught.Result
]
ERRORS = (untaught.InputError, untaught.LimitError)
ENTRY = re.compile(r"^\*{0,2}(\w+) : (.+?)(?:, default=(.+))?\n    \S", re.MULTILINE)


def sections(member):
    parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(member), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("member", PUBLIC, ids=lambda member: member.__name__)
def test_the_example_runs_outside_its_module(member):
    name = member.__name__
    example = doctest.DocTestParser().get_doctest(sections(member)["Examples"], {name: member}, name, None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(example)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("member", [each for each in PUBLIC if each not in ERRORS], ids=lambda member: member.__name__)
def test_each_parameter_has_a_type_a_meaning_and_its_true_default(member):
    found = sections(member)
    signature = inspect.signature(member)
    entries = ENTRY.findall(found["Parameters"])
    assert [name for name, _, _ in entries] == list(signature.parameters)
    for name, _, default in entries:
        stated = eval(default, {"np": np, "ReadOptions": ReadOptions}) if default else signature.empty
        assert repr(stated) == repr(signature.parameters[name].default), name
    if hasattr(member, "fit"):
        assert "Attributes" in found
    elif inspect.isfunction(member) and signature.return_annotation is not None:
        assert found.keys() & {"Returns", "Yields"}
