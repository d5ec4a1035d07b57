"""From a table to the sample and the projections in which densities are measured."""
