import dataclasses

import pytest

from untaught.cli import class_cache
from untaught.cli.class_cache import cached_dataclass_methods


@pytest.fixture
def compiled(monkeypatch, tmp_path):
    """The sources that have had to be compiled."""
    sources = []
    monkeypatch.setenv("UNTAUGHT_CACHE_DIR", str(tmp_path))
    counting = lambda source, *rest: sources.append(source) or compile(source, *rest)  # noqa: E731
    monkeypatch.setattr(class_cache, "compile", counting, raising=False)
    return sources


def point(default):
    with cached_dataclass_methods():
        return dataclasses.make_dataclass("Point", ["x", ("y", int, default)], frozen=True)


def test_a_second_run_compiles_nothing_and_keeps_its_own_defaults(compiled):
    first = point(1)
    assert compiled
    compiled.clear()
    second = point(2)
    assert not compiled
    assert (repr(first(0)), repr(second(0))) == ("Point(x=0, y=1)", "Point(x=0, y=2)")
    assert second(0) == second(0, 2) != first(0, 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        second(0).x = 1


def test_a_damaged_file_is_passed_over_and_the_library_is_left_as_it_was(compiled, tmp_path):
    before = dict(vars(dataclasses))
    point(1)
    (stored,) = tmp_path.iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    compiled.clear()
    assert point(3)(0).y == 3
    assert compiled
    assert vars(dataclasses) == before
