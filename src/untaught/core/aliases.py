"""scikit-learn's import paths for our classes. They are for users: the classes import scikit-learn, so load on use."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any


def lazy_classes(module: str, names: Collection[str]) -> Callable[[str], Any]:
    """A `__getattr__` for `module` that gives the classes with these `names`."""

    def look_up(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module("untaught"), name)

    return look_up
