"""What any method gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from untaught.core.arrays import Labels
from untaught.dataset.metric import Geometry
from untaught.findings.groups import Method
from untaught.findings.pictures import Diagram, Elbow
from untaught.steps.methods.settings import Settings


@dataclass(frozen=True)
class Clustering:
    """Labels for a geometry's rows, the model that places new ones, and the method's own pictures."""

    labels: Labels
    model: Any
    method: Method
    elbow: Elbow | None = None
    diagram: Diagram | None = None


def described(name: str, geometry: Geometry, settings: Settings, chosen: Sequence[str], **parameters: Any) -> Method:
    """The method in words, with the distance that it ran on."""
    distance = "" if geometry.metric == "euclidean" else f", on the {geometry.metric} distance"
    raw = ", with numbers in their own units" if geometry.is_raw else ""
    return Method(settings.method, name + distance + raw, {"metric": geometry.metric, **parameters}, tuple(chosen))
