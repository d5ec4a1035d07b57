"""Every method of `cluster`. Help, the checks of options and dispatch read this, so it imports nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

AUTO = "auto"


@dataclass(frozen=True)
class MethodSpec:
    """What is known of a method before it runs.

    Attributes:
        function: "module:name" in this folder, of the function from a `Geometry`, `Settings` and a seed to a
            `Clustering`. Empty for the default method, which is the verdict's own search.
        options: The fields of `Settings` that it takes, besides `metric`.
        metrics: The distances that it takes, or none for all.
    """

    function: str
    options: tuple[str, ...]
    metrics: tuple[str, ...] = ()

    @property
    def run(self) -> Callable[..., Any]:
        """The function, which is imported only now."""
        return resolve_name(f"{__package__}.{self.function}")


METHODS = {
    AUTO: MethodSpec("", ("k",), ("euclidean",)),
    "kmeans": MethodSpec("partitioning:by_kmeans", ("k", "raw"), ("euclidean", "cosine", "manhattan")),
    "kmedoids": MethodSpec("partitioning:by_kmedoids", ("k", "raw")),
    "mixture": MethodSpec("partitioning:by_mixture", ("k", "raw", "covariance"), ("euclidean",)),
    "dbscan": MethodSpec("density:by_dbscan", ("raw", "eps", "min_samples")),
    "optics": MethodSpec("density:by_optics", ("raw", "eps", "min_samples", "min_size")),
    "hdbscan": MethodSpec("density:by_hdbscan", ("raw", "eps", "min_samples", "min_size")),
    "hierarchical": MethodSpec("partitioning:by_hierarchical", ("k", "raw", "linkage")),
}


def methods_taking(option: str) -> list[str]:
    """The names of the methods that take an option.

    >>> methods_taking("min_size")
    ['optics', 'hdbscan']
    """
    return [name for name, method in METHODS.items() if option == "metric" or option in method.options]
