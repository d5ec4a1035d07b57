"""Draws findings, and computes nothing."""
