import pytest

from tests.rules.shops import regulars
from untaught import find_rules


def shown(log, **options):
    return [{*rule.antecedent, *rule.consequent} for rule in find_rules(log, max_length=3, **options).rules.best]


@pytest.mark.parametrize(("n_customers", "n_visits"), [(200, 8), (15, 80)])
def test_favourites_make_no_rule_and_hide_none(n_customers, n_visits):
    log = regulars(n_customers, n_visits, seed=0, pair_share=0.03)
    assert shown(log) == [{"tea", "lemon"}]
    assert len(shown(log, ignore="customer")) > 50


def test_guests_are_not_one_customer():
    log = regulars(40, 20, seed=0)
    assert shown(log.with_columns(customer=None)) == shown(log.drop("customer"))
