"""A model for each segment: cutting, fitting and cross-validating."""
