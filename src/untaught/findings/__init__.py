"""The frozen dataclasses that workflows fill and the report draws."""
