"""Where a column of the encoded matrix came from."""

from dataclasses import dataclass
from typing import Literal

FARTHEST = 4.0  # in standard deviations: about as far as one cell may move its row


@dataclass(frozen=True)
class Origin:
    """One column of the matrix: a scaled `number`, one `level` of a category, a `flag` for a stand-in value, the
    cosine and then the sine of a `turn`, one `coordinate` of a long vector, or one `axis` of a text or a picture.
    A source's coordinates are in one unit. So are its axes, by falling variance.
    """

    source: str
    kind: Literal["number", "level", "flag", "turn", "coordinate", "axis"]
    name: str
    weight: float = 1.0  # the user's factor, which the coordinates already hold
    by_chance: bool = False  # an axis of texts whose words go together no more than shuffled words do
    is_date: bool = False
    in_embedding: bool = False  # a coordinate that the table has as a column of its own
