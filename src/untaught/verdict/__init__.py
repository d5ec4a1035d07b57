"""Are the groups real, and how many are there? docs/verdict.md gives the method."""
