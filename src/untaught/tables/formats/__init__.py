"""From a source to a grid of cells, or to records."""
