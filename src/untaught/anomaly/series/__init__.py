"""Episodes in readings that are taken at even steps of time."""
