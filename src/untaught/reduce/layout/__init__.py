"""A map in two dimensions that keeps neighbours together."""
