"""Errors, the array gate, the block pool, seeds, progress and limits."""
