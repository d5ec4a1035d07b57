"""A view's columns as one Gaussian population that is seen through bounded or coarse scales: a Gaussian copula."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from untaught.core.arrays import Array, Indices, Matrix, Vector
from untaught.reduce.pca import pca
from untaught.verdict.prepare.dither_categories import LinearMap, levels_in
from untaught.verdict.prepare.projections import View
from untaught.verdict.prepare.quantiles import normal_scores

COARSE = 0.02  # the chance that two rows tie, from which the order inside ties matters
END_SHARE = 0.01  # a bound lies as far beyond the last row as this share of the rows reach inwards
STRAIGHT = 0.985  # a column that correlates so well with its logit has tails; an even one has 0.96
LINKED = 0.2  # the correlation from which two bounded columns can pile rows up
MOST_PAIRED = 2000  # columns, the bounded ones first: the pairs of 50,000 would not fit in memory
N_SWEEPS = 15
MOST_FACTORS = 12
OWN_VARIANCE = 0.05  # the least that a latent column keeps to itself, so that columns which switch together stay a gap
LOGISTIC_SCALE = 1 / 1.702  # at which the logistic curve is nearest to the Gaussian one


@dataclass(frozen=True)
class Margin:
    """One column of the table: its dithered `block` of coordinates, and one number a row that ranks the rows.

    `levels` counts a coarse column's values from the lowest. Where the column has ends, `values` are its logits.
    """

    block: Matrix
    values: Vector
    levels: Indices | None
    is_bounded: bool


@dataclass(frozen=True)
class Latent:
    """A draw of the Gaussian `scores`, columns x rows; their `loadings` on a few factors; and their `own` variances."""

    scores: Matrix
    loadings: Matrix
    own: Matrix


@dataclass(frozen=True)
class Copula:
    """The margins of a view, and the latent Gaussian behind them."""

    margins: tuple[Margin, ...]

    @classmethod
    def of(cls, view: View, rows: Matrix) -> "Copula":
        """For a view of these rows of the table."""
        margins = []
        start = 0
        for column_map in view.projection.maps:
            middles = column_map.apply(rows)
            own = slice(start, start := start + middles.shape[1])
            block = view.columns[:, own]
            if (
                isinstance(column_map, LinearMap)
                and block.shape[1] > 1
                and len(np.unique(middles[:, 0])) <= len(block.T) + 1
            ):
                levels = np.unique(levels_in(rows[:, column_map.columns]), return_inverse=True)[1]
                margins.append(_category(block, levels, view.rows - block @ view.projection.axes[own]))
            else:
                margins += map(_number, block.T, middles.T)
        return cls(tuple(margins))

    @property
    def can_pile_up(self) -> bool:
        """Whether two bounded columns go together, or a coarse one goes with any other."""
        margins = sorted(self.margins, key=lambda margin: not margin.is_bounded)[:MOST_PAIRED]
        is_bounded = np.array([margin.is_bounded for margin in margins])
        is_coarse = np.array([margin.levels is not None for margin in margins])
        at_risk = (np.outer(is_bounded, is_bounded) | is_coarse) & ~np.eye(len(is_coarse), dtype=bool)
        if not at_risk.any():
            return False
        return bool(np.abs(np.corrcoef([margin.values for margin in margins])[at_risk]).max() > LINKED)

    def twin(self) -> Matrix:
        """One population with the same margins and latent correlations: each column's cells, in another order."""
        rng = np.random.default_rng(0)
        latent = self._latent
        drawn = latent.loadings @ rng.normal(size=(latent.loadings.shape[1], latent.scores.shape[1]))
        drawn += np.sqrt(latent.own) * rng.normal(size=drawn.shape)
        blocks = []
        for margin, scores in zip(self.margins, drawn, strict=True):
            ranks = margin.values if margin.levels is None else margin.levels + rng.random(len(scores))
            blocks.append(np.empty_like(margin.block))
            blocks[-1][np.argsort(scores)] = margin.block[np.argsort(ranks)]
        return np.hstack(blocks)

    def unbounded(self) -> Matrix:
        """The rows with ends opened out, and ties in the order that other columns suggest. Humps and gaps stay."""
        columns = np.array([margin.values for margin in self.margins])
        for column, margin, latent in zip(columns, self.margins, self._latent.scores, strict=True):
            if margin.levels is not None:
                column[np.lexsort((latent, margin.levels))] = np.sort(column)
        return columns.T

    @cached_property
    def _latent(self) -> Latent:
        """The Gibbs sampler of Hoff (2007), for a factor model, with point estimates."""
        rng = np.random.default_rng(0)
        order = np.argsort([margin.values for margin in self.margins], axis=1)
        n_rows = order.shape[1]
        scores = np.empty(order.shape, np.float32)
        np.put_along_axis(scores, order, normal_scores((np.arange(n_rows) + 0.5) / n_rows), axis=1)
        coarse = [at for at, margin in enumerate(self.margins) if margin.levels is not None]
        limits = np.array([_limits(margin.levels) for margin in self.margins if margin.levels is not None])
        latent = _first_guess(scores)
        for _ in range(N_SWEEPS):
            latent, factors = _refitted(latent, rng)
            if coarse:
                expected = latent.loadings[coarse] @ factors
                scores[coarse] = _truncated(expected, np.sqrt(latent.own[coarse]), limits[:, 0], limits[:, 1], rng)
        return latent


def _first_guess(scores: Matrix) -> Latent:
    """A factor for each main axis that holds more than one column's variance."""
    found = pca(scores.T, min(MOST_FACTORS, *scores.shape))
    beyond = found.variances[found.variances >= min(found.variances[0], 1)] - 0.5
    loadings = (found.components[: len(beyond)].T * np.sqrt(beyond)).astype(np.float32)
    return Latent(scores, loadings, (1 - (loadings**2).sum(axis=1, keepdims=True)).clip(OWN_VARIANCE))


def _refitted(latent: Latent, rng: Generator) -> tuple[Latent, Matrix]:
    """One step of EM for factor analysis, and a draw of each row's factors."""
    n_rows = latent.scores.shape[1]
    weighed = latent.loadings / latent.own
    doubt = np.linalg.inv(np.eye(weighed.shape[1], dtype=np.float32) + weighed.T @ latent.loadings)
    means = doubt @ weighed.T @ latent.scores
    products = latent.scores @ means.T / n_rows
    spread = doubt + means @ means.T / n_rows
    # Whitening the factors is parameter expansion: it speeds EM up, and keeps their variance at 1.
    whiten = np.linalg.inv(np.linalg.cholesky(spread))
    loadings = products @ whiten.T
    own = (1 - (loadings**2).sum(axis=1, keepdims=True)).clip(OWN_VARIANCE)
    factors = means + np.linalg.cholesky(doubt) @ rng.standard_normal(means.shape, np.float32)
    return Latent(latent.scores, loadings, own), whiten @ factors


def _truncated(means: Matrix, deviations: Matrix, lows: Matrix, highs: Matrix, rng: Generator) -> Matrix:
    """Draws between `lows` and `highs`. They are logistic, as that is near a Gaussian and far quicker to invert."""
    scales = np.float32(2 * LOGISTIC_SCALE) * deviations
    low, high = (np.tanh((limit - means) / scales).clip(-0.9999, 0.9999) for limit in (lows, highs))
    return (means + scales * np.arctanh(low + (high - low) * rng.random(means.shape, np.float32))).clip(lows, highs)


def _number(spread: Vector, middles: Vector) -> Margin:
    _, levels, counts = np.unique(middles, return_inverse=True, return_counts=True)
    is_coarse = len(counts) > 1 and bool(counts @ counts > COARSE * len(levels) ** 2)
    logits = _logits(spread)
    has_ends = bool(np.corrcoef(logits, spread)[0, 1] < STRAIGHT)
    return Margin(spread[:, None], logits if has_ends else spread, levels if is_coarse else None, has_ends or is_coarse)


def _category(block: Matrix, levels: Indices, others: Matrix) -> Margin:
    """A category may be a scale in words. Its levels are put in the order that follows the `others` best."""
    counts = np.bincount(levels)
    means = np.eye(len(counts))[levels].T @ (others - others.mean(axis=0)) / counts[:, None]
    scaled = means * np.sqrt(counts)[:, None]
    order = np.argsort(np.linalg.eigh(scaled @ scaled.T)[1][:, -1] / np.sqrt(counts))
    levels = np.argsort(order)[levels]
    below = np.r_[0, counts[order].cumsum()]
    shares = (below[levels] + np.random.default_rng(counts).random(len(levels)) * counts[order][levels]) / len(levels)
    return Margin(block, normal_scores(shares) * block.std(axis=0).max(), levels, True)


def _logits(values: Vector) -> Vector:
    """Between the column's ends, at its own deviation. For a column with tails, that is nearly a straight line."""
    lowest, low, high, highest = np.quantile(values, [0, END_SHARE, 1 - END_SHARE, 1])
    least = (highest - lowest) / len(values)
    logits = np.log((values - lowest + max(low - lowest, least)) / (highest - values + max(highest - high, least)))
    return logits * values.std() / logits.std()


def _limits(levels: Indices) -> Array:
    """The lowest and the highest latent value that each row's level allows."""
    thresholds = normal_scores(np.r_[0, np.bincount(levels).cumsum()] / len(levels)).astype(np.float32)
    return thresholds[[levels, levels + 1]]
