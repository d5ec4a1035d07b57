"""`communities`: the groups in a network."""
