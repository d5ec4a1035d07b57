"""The options of `cluster`, checked against what the method takes."""

from dataclasses import dataclass, fields

from untaught.core.errors import OptionError, require_choice, require_count, require_number
from untaught.core.messages import option
from untaught.core.wording import listed
from untaught.steps.methods.registry import AUTO, METHODS, methods_taking


@dataclass(frozen=True)
class Settings:
    """The options of `cluster`. None leaves one to the method."""

    method: str = AUTO
    k: int | None = None
    metric: str | None = None
    raw: bool = False
    eps: float | None = None
    min_samples: int | None = None
    min_size: int | None = None
    linkage: str | None = None
    covariance: str | None = None

    def __post_init__(self) -> None:
        require_choice(option("method"), self.method, METHODS)
        if self.k is not None:
            require_count(option("k"), self.k)
        if self.eps is not None:
            require_number(option("eps"), self.eps)
        for field in fields(Settings)[1:]:
            takers = methods_taking(field.name)
            if getattr(self, field.name) != field.default and self.method not in takers:
                raise OptionError(
                    "{method:{name}} takes no {given}. That option is for {takers}.",
                    name=self.method,
                    given=option(field.name),
                    takers=listed(takers, len(takers)),
                )
        metrics = METHODS[self.method].metrics
        if self.metric and metrics and self.metric not in metrics:
            raise OptionError(
                "{method:{name}} takes only these distances: {metrics}. "
                "For {given}, try {method:kmedoids}, hierarchical or hdbscan.",
                name=self.method,
                metrics=", ".join(metrics),
                given=self.metric,
            )
