"""Rows that are larger than memory, or than one machine: fits over parts, and Dask."""
