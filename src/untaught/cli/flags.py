"""How the command line spells each option."""

import shlex

_IRREGULAR = {"k": "-k", "n_components": "-n", "roles": "--as", "weights": "--weight", "names": "--name"}


def flag(option: str, value: str = "") -> str:
    """An option, and its value if there is one, as they are typed.

    >>> flag("min_size"), flag("k", "3"), flag("roles", "post code=category")
    ('--min-size', '-k 3', "--as 'post code=category'")
    """
    name = _IRREGULAR.get(option, "--" + option.replace("_", "-"))
    return f"{name} {shlex.quote(value)}" if value else name
