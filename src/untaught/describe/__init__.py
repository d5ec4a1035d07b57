"""Saying what sets a group apart: profiles, names and rules."""
