"""`explore` and `cluster`."""
