"""`segment-models`: a model for each segment, set against one for all."""
