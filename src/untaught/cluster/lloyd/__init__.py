"""The parts of k-means: the rows, the nearest centres, the clusters' middles, the iteration and its starts."""
