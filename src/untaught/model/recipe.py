"""What a fit was asked for, beyond what its parts and its encoding show."""

from dataclasses import dataclass

from untaught.findings.verdict import ALPHA, LEAST_ALPHA, MOST_ALPHA


@dataclass(frozen=True)
class Recipe:
    """Options by their names, so that an edit is weighed, judged and shown as the fit was. It holds no cell."""

    command: str = "explore"
    method: str = "auto"
    metric: str | None = None
    raw: bool = False
    k: int | None = None
    segments: int | None = None
    seed: int = 0
    alpha: float = ALPHA
    subject: str | None = None
    row_weight: str | None = None
    outcome: tuple[str, ...] = ()
    map: str = "auto"
    no_rows: bool = False
    sql: bool = False
    dialect: str | None = None
    has_topics: bool = False  # no option: the fit chose those for its segments

    def is_sound(self) -> bool:
        return self.seed >= 0 and LEAST_ALPHA <= self.alpha <= MOST_ALPHA
