"""From files and frames to baskets."""
