"""Distances, the tree and nearest neighbours."""
