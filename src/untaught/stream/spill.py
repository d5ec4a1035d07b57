"""Parts on disk."""

from untaught.core.spill import spill_file

__all__ = ["spill_file"]
