"""Frequent itemsets, association rules, and whether a rule is more than chance."""
