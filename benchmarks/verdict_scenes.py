"""Scenes with random shapes, sizes, densities and counts: the data that the verdict is developed on."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from untaught import simulate
from untaught.core.arrays import NOISE, Array
from untaught.simulate import Simulated
from untaught.simulate.grouped import spaced_centres
from untaught.simulate.simulated import rotation, stacked


def between(rng: Generator, low: float, high: float) -> int:
    """A whole number, even on a logarithmic scale."""
    return round(np.exp(rng.uniform(np.log(low), np.log(high))))


def few_lumps(rng: Generator) -> Simulated:
    """Two to eight lumps of unlike sizes, spreads and tails."""
    n_columns, n_groups = rng.choice([2, 2, 2, 3, 5, 10]), between(rng, 2, 8)
    typical, unlike, tails = between(rng, 30, 400), rng.uniform(0, 1), rng.integers(4)
    groups = []
    for centre in spaced_centres(rng, n_groups, n_columns) * rng.uniform(4, 7):
        shape = (max(15, round(typical * np.exp(unlike * rng.uniform(-1.2, 1.2)))), n_columns)
        lump = rng.normal(size=shape)
        lump = (lump, lump, rng.uniform(-1.7, 1.7, shape), 0.75 * rng.standard_t(4, shape))[tails]
        groups.append(centre + lump * np.exp(unlike * rng.uniform(-1.2, 0.4, n_columns)) @ rotation(rng, n_columns))
    return stacked(groups)


def many_lumps(rng: Generator) -> Simulated:
    """Dozens of touching Gaussians, strewn or on a grid."""
    n_groups, unlike = between(rng, 12, 80), rng.choice([0, 0, 0.5])
    size, side = min(between(rng, 40, 300), 6000 // n_groups), int(np.sqrt(n_groups)) + 1
    centres = np.c_[np.divmod(np.arange(n_groups), side)] if rng.random() < 0.3 else spaced_centres(rng, n_groups, 2)
    lumps = [rng.normal(size=(size, 2)) * np.exp(unlike * rng.uniform(-1, 0.4, 2)) @ rotation(rng, 2) for _ in centres]
    apart = rng.uniform(3, 5.5)
    return stacked([lump + centre * apart for lump, centre in zip(lumps, centres, strict=True)])


def curves(rng: Generator) -> Simulated:
    """Rings, spiral arms, waves, lines or crescents, about 1 apart, sampled evenly or at random."""
    n_groups, kind, even = rng.integers(2, 5), rng.integers(5), rng.random() < 0.4
    size, blur, length = between(rng, 80, 700), rng.uniform(0.01, 0.13), rng.uniform(3, 9)
    turn, groups = np.exp(1j * rng.choice([0, rng.uniform(0, np.pi)])), []
    for at in range(2 if kind == 4 else n_groups):
        n_rows = round(size * rng.uniform(0.6, 1.4))
        along = np.linspace(0, 1, n_rows) if even else rng.random(n_rows)
        curve = (
            (at + 0.6) * np.exp(2j * np.pi * along),
            n_groups * (0.25 + along) * np.exp(2j * np.pi * (along + at / n_groups)),
            length * along + 1j * (1.5 * at + 0.8 * np.sin(1.5 * length * along)),
            length * along + 1j * at,
            2 * (at + (0.5j - np.exp(1j * np.pi * along) if at else np.exp(1j * np.pi * along))),
        )[kind] * turn
        groups.append(rng.normal(np.c_[curve.real, curve.imag], blur * (1.5 if kind == 4 else 1)))
    return _with_noise(rng, stacked(groups), rng.choice([0, 0, 0, 0.05]))


def patches(rng: Generator) -> Simulated:
    """Even patches of any outline, with narrow lanes between them and noise in the lanes."""
    n_groups, n_rows = between(rng, 2, 9), between(rng, 400, 7000)
    rows, seeds = rng.random((2 * n_rows, 2)), spaced_centres(rng, n_groups, 2)
    seeds = 0.15 + 0.7 * (seeds - seeds.min(axis=0)) / np.ptp(seeds, axis=0).max()
    warped = rows + rng.uniform(0, 0.11) * np.sin(rng.uniform(5, 10) * rows[:, ::-1] + rng.uniform(0, 6, 2))
    distances = np.linalg.norm(warped[:, None] - seeds, axis=2)
    nearest, second = np.sort(distances, axis=1)[:, :2].T
    labels, densities = distances.argmin(axis=1), rng.uniform(rng.choice([0.3, 1]), 1, n_groups)
    noise = rng.choice([0, 0.03, 0.1])
    inside = (second - nearest > min(rng.uniform(4, 7) * (1 + 5 * noise) / np.sqrt(n_rows), 0.15)) & (nearest < 0.4)
    kept = rng.random(len(rows)) < np.where(inside, densities[labels], noise)
    return Simulated(rows[kept], np.where(inside, labels, NOISE)[kept].astype(np.int32))


def necks(rng: Generator) -> Simulated:
    """Even discs of unlike sizes that touch, or nearly."""
    n_groups, density = between(rng, 2, 7), between(rng, 30, 200)
    centres, radii = np.zeros(1, complex), np.ones(1)
    while len(centres) < n_groups:
        radius, beside = rng.uniform(0.5, 1.3), rng.integers(len(centres))
        centre = centres[beside] + (radii[beside] + radius) * rng.uniform(1, 1.2) * np.exp(2j * np.pi * rng.random())
        if (np.abs(centres - centre) >= radii + radius).all():
            centres, radii = np.append(centres, centre), np.append(radii, radius)
    discs = []
    for centre, radius in zip(centres, radii, strict=True):
        size = round(density * np.pi * radius**2)
        disc = centre + radius * np.sqrt(rng.random(size)) * np.exp(2j * np.pi * rng.random(size))
        discs.append(np.c_[disc.real, disc.imag])
    return stacked(discs)


def nested(rng: Generator) -> Simulated:
    """One or two dense cores inside a sparse shell, in two or three columns."""
    n_columns, size = rng.choice([2, 3]), between(rng, 80, 600)
    shell = rng.normal(size=(size, n_columns))
    shell *= rng.normal(1, rng.uniform(0.02, 0.08), (size, 1)) / np.linalg.norm(shell, axis=1, keepdims=True)
    places = [0.0] if rng.random() < 0.5 else [-0.3, 0.3]
    spread = rng.uniform(0.1, 0.2) / len(places)
    shape = (round(size * rng.uniform(0.4, 1.5)), n_columns)
    return stacked([shell, *(rng.normal(place * np.eye(n_columns)[0], spread, shape) for place in places)])


def assorted(rng: Generator) -> Simulated:
    """A few small shapes of unlike kinds and densities, set close together, some drawn more evenly than by chance."""
    n_groups, size, lane = between(rng, 2, 6), between(rng, 50, 400), rng.uniform(0.15, 0.6)
    finish = _evened if rng.random() < 0.4 else np.asarray
    return stacked([np.c_[each.real, each.imag] for each in map(finish, _arranged(rng, n_groups, size, lane))])


def assorted_in_noise(rng: Generator) -> Simulated:
    """The same shapes with a thousand rows each, in a haze."""
    figures = _arranged(rng, between(rng, 3, 8), between(rng, 500, 1500), rng.uniform(0.2, 0.5))
    return _with_noise(rng, stacked([np.c_[each.real, each.imag] for each in figures]), 0.1)


def crossing(rng: Generator) -> Simulated:
    """Long Gaussians that cross, or leave one place like spokes."""
    n_groups, size = rng.integers(2, 5), between(rng, 80, 600)
    out, turn = (0, np.pi) if n_groups == 2 else (rng.uniform(1.5, 2.2), 2 * np.pi)
    angles = (np.arange(n_groups) + rng.uniform(-0.15, 0.15, n_groups)) * turn / n_groups + rng.uniform(0, 6)
    spokes = [
        (rng.normal(out, 1, size) + 1j * rng.normal(0, rng.uniform(0.05, 0.2), size)) * np.exp(1j * a) for a in angles
    ]
    return stacked([np.c_[spoke.real, spoke.imag] for spoke in spokes])


def raw_tables(rng: Generator) -> Simulated:
    """Lumps behind correlated columns in unlike units: some skewed, some rounded, some pure noise."""
    n_groups, n_factors, n_columns = between(rng, 2, 6), rng.integers(2, 6), between(rng, 5, 30)
    typical, centres = between(rng, 40, 300), spaced_centres(rng, n_groups, n_factors) * rng.uniform(4, 7)
    sizes = (typical * rng.uniform(0.4, 1.6, n_groups)).astype(int)
    groups = zip(centres, rng.uniform(0.7, 1.3, n_groups), sizes, strict=True)
    made = stacked([rng.normal(centre, spread, (size, n_factors)) for centre, spread, size in groups])
    rows = rng.normal(made.rows @ rng.normal(size=(n_factors, n_columns)), rng.uniform(0.3, 1.5))
    rows = np.c_[rows, rng.normal(size=(len(rows), rng.integers(n_columns)))]
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    kinds = rng.integers(4, size=rows.shape[1])
    rows = np.where(kinds == 0, np.exp(0.7 * rows), np.where(kinds == 1, np.round(2 * rows), rows))
    return Simulated(rows * 10 ** rng.uniform(-2, 3, rows.shape[1]), made.labels)


def wide(rng: Generator) -> Simulated:
    """Curved sheets in many columns, as images and gene profiles make."""
    n_groups, n_columns, size = between(rng, 3, 12), between(rng, 40, 300), between(rng, 25, 200)
    groups, apart = [], rng.uniform(0.5, 1.1)
    for _ in range(n_groups):
        hidden = rng.normal(size=(round(size * rng.uniform(0.5, 1.5)), rng.integers(2, 7)))
        sheet = np.sin(hidden @ rng.normal(0, 0.5, (hidden.shape[1], 20)) + rng.uniform(0, 6, 20))
        groups.append((sheet - sheet.mean(axis=0)) @ rotation(rng, 20) + rng.normal(0, apart, 20))
    made = stacked(groups)
    return Simulated(rng.normal(made.rows @ rng.normal(size=(20, n_columns)), rng.uniform(1, 4)), made.labels)


def mixed_tables(rng: Generator) -> Simulated:
    """Numbers and one-hot categories that both follow the groups."""
    n_rows, n_columns, n_groups = between(rng, 200, 2000), between(rng, 4, 16), between(rng, 2, 5)
    scale, seed = rng.uniform(0.7, 1.05), int(rng.integers(2**31))
    return simulate.make("mixed", n_rows, n_columns, n_groups=n_groups, scale=scale, seed=seed)


def _arranged(rng: Generator, n_groups: int, size: int, lane: float) -> list[Array]:
    """Figures, each slid towards those before it until only a `lane` is left."""
    groups = [_figure(rng, size)]
    while len(groups) < n_groups:
        figure, placed = _figure(rng, round(size * rng.uniform(0.4, 1.5))), np.concatenate([g[:400] for g in groups])
        heading = np.exp(2j * np.pi * rng.random())
        figure += placed.mean() + 12 * heading
        for _ in range(240):
            if np.sort(np.abs(figure[:400, None] - placed).min(axis=1))[1] <= lane:
                break
            figure -= 0.1 * heading
        groups.append(figure)
    return groups


def _figure(rng: Generator, size: int) -> Array:
    """In the complex plane: a Gaussian, a disc, a cup, a bar or a thick letter T."""
    along, across, normal = rng.random(size), rng.uniform(-0.5, 0.5, size), rng.normal(0, 0.5, (2, size))
    bar = 3 * (along - 0.5) + 0.6j * across
    figure = (
        normal[0] + 1j * normal[1],
        np.sqrt(along) * np.exp(2j * np.pi * across),
        (1.3 + 0.6 * across) * np.exp(1j * np.pi * along),
        bar,
        np.where(np.arange(size) % 2, bar, 1j * bar + 1.8j),
    )[rng.integers(5)]
    return figure * rng.uniform(0.6, 1.4) * np.exp(2j * np.pi * rng.random())


def _evened(points: Array) -> Array:
    """Push each point away from its nearest neighbour, a few times over."""
    for _ in range(8):
        steps = points[:, None] - points + np.diag(np.full(len(points), 1e9))
        away = steps[np.arange(len(points)), np.abs(steps).argmin(axis=1)]
        points = points + away / np.abs(away) * np.maximum(1.2 * np.median(np.abs(away)) - np.abs(away), 0) / 2
    return points


def _with_noise(rng: Generator, made: Simulated, share: float) -> Simulated:
    noise = rng.uniform(made.rows.min(axis=0), made.rows.max(axis=0), (int(share * len(made.rows)), 2))
    labels: Array = np.append(made.labels, np.full(len(noise), NOISE, np.int32))
    return Simulated(np.vstack([made.rows, noise]), labels)


SCENES: dict[str, Callable[[Generator], Simulated]] = {
    scene.__name__.replace("_", " "): scene
    for scene in (
        few_lumps,
        many_lumps,
        curves,
        patches,
        necks,
        nested,
        assorted,
        assorted_in_noise,
        crossing,
        raw_tables,
        wide,
        mixed_tables,
    )
}
