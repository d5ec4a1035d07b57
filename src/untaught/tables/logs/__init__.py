"""Logs of events, edge lists, and the files that come beside them."""
