"""Fewer dimensions: plain functions from arrays to frozen results."""
