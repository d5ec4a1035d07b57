"""What a command is made of: each step takes a `Draft`, and gives it back with more findings."""
