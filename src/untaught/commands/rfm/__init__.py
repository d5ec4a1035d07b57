"""`rfm`: from a sales log to segments of customers."""
