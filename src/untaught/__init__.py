"""Unsupervised learning for anyone with a table and a question.

Names load on first use, so importing the package costs nothing. `__init__.pyi` lists them, for editors and for us.
"""

from typing import Any

import lazy_loader

from untaught.core.machine import pass_limit_to_polars

pass_limit_to_polars()

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    return _load(name)
