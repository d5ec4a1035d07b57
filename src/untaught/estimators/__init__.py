"""The scikit-learn classes: thin doors onto the algorithms."""
