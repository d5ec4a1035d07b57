"""From a table to findings."""
