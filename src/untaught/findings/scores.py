"""A score, and what it means."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    """`title` is the score's name in print, and `reading` says in plain words what this value means."""

    title: str
    value: float
    reading: str
