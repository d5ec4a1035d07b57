"""Baskets in which nothing goes with anything."""

import random

import numpy as np
import polars as pl


def shuffled(baskets, seed, rounds=12):
    """Every basket keeps its size and every item its count: pairs of baskets trade items (the curveball algorithm)."""
    draw, sets = random.Random(seed), [set(basket) for basket in baskets]
    for _ in range(rounds):
        draw.shuffle(sets)
        for first, second in zip(sets[::2], sets[1::2], strict=False):
            traded, shared = sorted(first ^ second), first & second
            draw.shuffle(traded)
            n_own = len(first) - len(shared)
            for basket, items in ((first, traded[:n_own]), (second, traded[n_own:])):
                basket.clear()
                basket.update(shared, items)
    return [sorted(basket) for basket in sets]


def shop(n_baskets, n_items, seed, usual_size=4.0, spread=1.0):
    """Shoppers of very different appetites, who pick items independently; a few items are far more popular."""
    draw = np.random.default_rng(seed)
    popularity = 1 / np.arange(3, n_items + 3)
    odds = draw.lognormal(0, spread, (n_baskets, 1)) * usual_size * popularity / popularity.sum()
    held = draw.random(odds.shape) < odds / (1 + odds)
    return [[f"item {item}" for item in np.flatnonzero(row)] for row in held if row.any()]


def regulars(n_customers, n_visits, seed, n_items=200, n_favourites=8, pair_share=0.0):
    """A log of customers who reorder their own favourites. A share of all baskets also has tea and lemon."""
    draw = np.random.default_rng(seed)
    popularity = 1 / np.arange(10, n_items + 10)
    lines = []
    for customer in range(n_customers):
        favourites = draw.choice(n_items, n_favourites, replace=False, p=popularity / popularity.sum())
        for visit in range(1 + draw.geometric(1 / n_visits)):
            items = [f"item {item}" for item in favourites[draw.random(n_favourites) < draw.uniform(0.2, 0.8)]]
            items += [f"item {draw.integers(n_items)}", *["tea", "lemon"] * (draw.random() < pair_share)]
            lines += [(f"{customer}-{visit}", customer, item) for item in items]
    return pl.DataFrame(lines, ["order", "customer", "item"], orient="row")


def planted(baskets, items, share, seed=0):
    """The baskets, with `items` added to a share of them."""
    chosen = set(random.Random(seed).sample(range(len(baskets)), round(share * len(baskets))))
    return [sorted({*basket, *items}) if at in chosen else basket for at, basket in enumerate(baskets)]
