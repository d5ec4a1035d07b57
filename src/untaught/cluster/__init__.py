"""Clustering algorithms: plain functions from arrays to frozen results."""
