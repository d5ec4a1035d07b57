"""A table that is ready to work on, in memory or in parts."""
