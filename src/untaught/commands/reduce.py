"""`reduce` from Python."""

from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import ReduceOptions
from untaught.dataset.options import Answer
from untaught.steps import components as reduction


@command(ReduceOptions)
def find_components(options: ReduceOptions) -> Answer:
    """Reduce a table to its principal components, and say how many are real, as `untaught reduce` does.

    Returns
    -------
    Result
        Its `rows` has each row's components, and its `reduction` their names and shares.

    Examples
    --------
    >>> import numpy as np
    >>> size, *noise = np.random.default_rng(0).normal(size=(5, 300))
    >>> found = find_components(np.transpose(noise) + np.outer(size, [3, 2, 0, 0]))
    >>> found.reduction.n_real, sorted(found.reduction.components[0].name.split())
    (1, ['and', 'high', 'x0', 'x1'])
    >>> found.rows["component_1"].len()
    300
    """
    request = request_for(options.source, options)
    return reduction.find_components(request, n=options.n, columns=options.columns, rotate=options.rotate)
