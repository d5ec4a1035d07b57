"""The tests for more than one mode."""
