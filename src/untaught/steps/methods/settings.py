"""The options of `cluster`, and which method takes which."""

from dataclasses import dataclass, fields

from untaught.core.errors import InputError, require_choice, require_count, require_number
from untaught.core.wording import listed

OPTIONS = {
    "auto": {"k", "metric"},
    "kmeans": {"k", "metric", "raw"},
    "kmedoids": {"k", "metric", "raw"},
    "mixture": {"k", "metric", "raw", "covariance"},
    "dbscan": {"metric", "raw", "eps", "min_samples"},
    "optics": {"metric", "raw", "eps", "min_samples", "min_size"},
    "hdbscan": {"metric", "raw", "eps", "min_samples", "min_size"},
    "hierarchical": {"k", "metric", "raw", "linkage"},
}
METRICS = {"auto": ("euclidean",), "mixture": ("euclidean",), "kmeans": ("euclidean", "cosine", "manhattan")}


@dataclass(frozen=True)
class Settings:
    """The options of `cluster`. None leaves one to the method."""

    method: str = "auto"
    k: int | None = None
    metric: str | None = None
    raw: bool = False
    eps: float | None = None
    min_samples: int | None = None
    min_size: int | None = None
    linkage: str | None = None
    covariance: str | None = None

    def __post_init__(self) -> None:
        require_choice("--method", self.method, OPTIONS)
        if self.k is not None:
            require_count("-k", self.k)
        if self.eps is not None:
            require_number("--eps", self.eps)
        for option in fields(self)[1:]:
            if getattr(self, option.name) != option.default and option.name not in OPTIONS[self.method]:
                flag = "-k" if option.name == "k" else "--" + option.name.replace("_", "-")
                takers = listed([method for method, options in OPTIONS.items() if option.name in options], most=8)
                raise InputError(f"--method {self.method} takes no {flag}. That option is for {takers}.")
        if self.metric and self.method in METRICS and self.metric not in METRICS[self.method]:
            raise InputError(
                f"--method {self.method} takes only these distances: {', '.join(METRICS[self.method])}. "
                f"For {self.metric}, try --method kmedoids, hierarchical or hdbscan."
            )
