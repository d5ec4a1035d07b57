"""Families with no groups at all. Each has fooled some method; any group reported in them is a false alarm."""

import numpy as np
from numpy.random import Generator

from untaught.core.arrays import Array
from untaught.simulate.simulated import Simulated, rotation, stacked, with_categories


def gaussian(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One round Gaussian."""
    return stacked([rng.normal(size=(n_rows, n_columns))])


def stretched_gaussian(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One Gaussian, up to ten times longer than wide, at a random angle."""
    return stacked([rng.normal(size=(n_rows, n_columns)) * np.geomspace(10, 1, n_columns) @ rotation(rng, n_columns)])


def correlated_gaussian(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One Gaussian whose columns share a factor."""
    return stacked([_correlated(rng, n_rows, n_columns, rng.uniform(0.5, 0.9))])


def box(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Rows spread evenly through a box."""
    return stacked([rng.random((n_rows, n_columns))])


def ball(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Rows spread evenly through a ball."""
    directions = rng.normal(size=(n_rows, n_columns))
    radii = rng.random((n_rows, 1)) ** (1 / n_columns)
    return stacked([directions / np.linalg.norm(directions, axis=1, keepdims=True) * radii])


def triangle(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Shares that add up to at most 1, spread evenly."""
    return stacked([rng.dirichlet(np.ones(n_columns + 1), n_rows)[:, 1:]])


def lognormal(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Amounts with a long right tail."""
    return stacked([np.exp(_sometimes_correlated(rng, n_rows, n_columns) * rng.uniform(0.5, 1.5))])


def exponential(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Waiting times, piled against zero."""
    return stacked([rng.exponential(size=(n_rows, n_columns))])


def student(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Student's t: heavy tails, for whole rows or cell by cell."""
    freedom = rng.choice([2, 3, 5])
    divisors = np.sqrt(rng.chisquare(freedom, (n_rows, rng.choice([1, n_columns]))) / freedom)
    return stacked([rng.normal(size=(n_rows, n_columns)) / divisors])


def ratings(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Answers on a scale of 3 to 10 points."""
    top = rng.choice([3, 5, 7, 10])
    opinions = _sometimes_correlated(rng, n_rows, n_columns) + rng.uniform(-0.7, 0.7, n_columns)
    return stacked([np.round(opinions * top / 4 + (top + 1) / 2).clip(1, top)])


def rounded(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One Gaussian, coarsely rounded."""
    return stacked([np.round(_sometimes_correlated(rng, n_rows, n_columns) * rng.uniform(1, 6, n_columns))])


def heaped(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Whole numbers, many of them rounded to the nearest five, as people report ages."""
    values = 50 + 12 * _sometimes_correlated(rng, n_rows, n_columns)
    steps = np.where(rng.random(values.shape) < rng.uniform(0.2, 0.6), 5, 1)
    return stacked([np.round(values / steps) * steps])


def partly_rounded(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Whole numbers, with a few that are given more finely."""
    values = rng.uniform(1, 12) * _sometimes_correlated(rng, n_rows, n_columns)
    steps = np.where(rng.random(values.shape) < rng.uniform(0.02, 0.4), rng.choice([0.5, 0.25, 0.01]), 1)
    return stacked([np.round(values / steps) * steps])


def counts(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Poisson counts."""
    return stacked([rng.poisson(np.exp(rng.uniform(-1, 3, n_columns)), (n_rows, n_columns)).astype(float)])


def categories(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Categories that have nothing to do with each other, beside up to two numbers."""
    n_numbers = rng.integers(min(3, n_columns))
    shares = [rng.dirichlet(np.full(rng.integers(2, 7), 3.0)) for _ in range(n_columns - n_numbers)]
    codes = [rng.choice(len(each), n_rows, p=each) for each in shares]
    return with_categories(rng.normal(size=(n_rows, n_numbers)), codes, np.zeros(n_rows))


def zero_inflated(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """Amounts, a fifth to four fifths of which are zero."""
    amounts = rng.gamma(rng.choice([1, 2, 8]), size=(n_rows, n_columns))
    return stacked([amounts * (rng.random(amounts.shape) > rng.uniform(0.2, 0.8, n_columns))])


def capped(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One Gaussian, with a floor and a cap on each column."""
    floors = rng.uniform(-3, -0.5, n_columns)
    caps = rng.uniform(0.3, 2, n_columns)
    return stacked([_sometimes_correlated(rng, n_rows, n_columns).clip(floors, caps)])


def repeated(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One Gaussian whose rows each appear several times, as after a careless join."""
    originals = rng.normal(size=(max(n_rows // rng.choice([2, 5, 20]), 1), n_columns))
    return stacked([originals[rng.integers(len(originals), size=n_rows)]])


def bent(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One cloud, bent like a banana."""
    rows = rng.normal(size=(n_rows, n_columns))
    rows[:, 1:2] = rng.uniform(0.3, 1) * rows[:, 1:2] + rng.uniform(0.4, 1) * rows[:, :1] ** 2
    return stacked([rows])


def flared(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One cloud that widens like a funnel."""
    rows = rng.normal(size=(n_rows, n_columns))
    rows[:, 1:] *= np.exp(rng.uniform(0.3, 0.7) * rows[:, :1])
    return stacked([rows])


def band(rng: Generator, n_rows: int, n_columns: int) -> Simulated:
    """One even band along an arc, from nearly straight to a whole ring."""
    angles = rng.uniform(0, rng.uniform(0.5, 2 * np.pi), n_rows)
    rows = rng.normal(size=(n_rows, n_columns)) * rng.uniform(0.03, 0.2)
    rows[:, :2] += np.c_[np.cos(angles), np.sin(angles)] if n_columns > 1 else angles[:, None]
    return stacked([rows])


def _correlated(rng: Generator, n_rows: int, n_columns: int, correlation: float) -> Array:
    shared = rng.normal(size=(n_rows, 1))
    own = rng.normal(size=(n_rows, n_columns))
    return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own


def _sometimes_correlated(rng: Generator, n_rows: int, n_columns: int) -> Array:
    return _correlated(rng, n_rows, n_columns, rng.choice([0.0, 0.25, 0.5]))
