"""Repeated rows of a subject are one witness, in every test of chance."""

import numpy as np
import polars as pl
import pytest

import untaught


def orders(*, is_tied):
    """Twenty rows of each of 60 customers, whose traits have nothing to do with each other."""
    rng = np.random.default_rng(0)
    who = np.arange(60).repeat(20)
    numbers = {name: rng.normal(size=60)[who] + rng.normal(0, 0.3, len(who)) for name in "abcd"}
    traits = {name: rng.choice(list("uvw"), 60)[who] for name in ("city", "plan", "tier")}
    channel = rng.choice(["web", "shop"], len(who))
    paid = np.where((channel == "web") & (rng.random(len(who)) < 0.8), "card", "cash")
    by_row = {"channel": channel, "paid": paid if is_tied else rng.permutation(paid)}
    return pl.DataFrame({"customer_id": [f"c{each}" for each in who]} | numbers | traits | by_row)


def test_they_make_no_component():
    table = orders(is_tied=False).select("customer_id", *"abcd")
    assert untaught.find_components(table.drop("customer_id")).reduction.n_real > 0
    assert untaught.find_components(table, ignore="customer_id").reduction.n_real == 0


@pytest.mark.parametrize("is_tied", [False, True])
def test_they_make_no_rule_and_hide_none(is_tied):
    table = orders(is_tied=is_tied)
    assert untaught.find_rules(table.drop("customer_id")).rules.n_real > 20
    for found in untaught.find_rules(table, ignore="customer_id"), untaught.explore(table):
        columns = {item.split()[0] for rule in found.rules.best for item in rule.antecedent + rule.consequent}
        assert columns == ({"channel", "paid"} if is_tied else set())


def test_a_rule_about_one_subject_stands():
    assert untaught.find_rules(orders(is_tied=False), about="customer_id = c13").rules.n_real >= 3
