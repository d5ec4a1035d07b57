"""Each command as a Python function. The command line and the playground call the same ones."""
