"""Data with a known truth. `untaught.simulate` is the public door."""
