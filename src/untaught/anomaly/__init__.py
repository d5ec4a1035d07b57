"""Detectors: which rows are unusual, how unusual, and why."""
