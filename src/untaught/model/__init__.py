"""The saved model: its parts, its names, and its memory of the training rows."""
