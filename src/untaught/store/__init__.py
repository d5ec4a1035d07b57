"""Output folders and model files."""
