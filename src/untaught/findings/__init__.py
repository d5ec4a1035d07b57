"""The frozen dataclasses that commands fill and the report draws."""
