"""What any method gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from untaught.core.arrays import Indices, Labels
from untaught.dataset.metric import Geometry
from untaught.findings.groups import Method
from untaught.findings.pictures import Diagram, Elbow
from untaught.steps.methods.settings import Settings

Refit = Callable[[Indices], Labels]


@dataclass(frozen=True)
class Clustering:
    """Labels for a geometry's rows, the model that places new ones, and the method's own pictures.

    `refit` labels some of the rows by a fit to those alone, with the parameters that were settled on.
    """

    labels: Labels
    model: Any
    method: Method
    elbow: Elbow | None = None
    diagram: Diagram | None = None
    refit: Refit = field(kw_only=True)


def described(name: str, geometry: Geometry, settings: Settings, chosen: Sequence[str], **parameters: Any) -> Method:
    """The method in words, with the distance that it ran on."""
    distance = "" if geometry.metric == "euclidean" else f", on the {geometry.metric} distance"
    raw = ", with numbers in their own units" if geometry.is_raw else ""
    return Method(settings.method, name + distance + raw, {"metric": geometry.metric, **parameters}, tuple(chosen))
