"""A short rule for each segment, in words and in SQL."""
