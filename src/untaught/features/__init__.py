"""From a typed table to a matrix in which distance means something."""
