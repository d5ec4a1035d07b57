"""Written by `python -m benchmarks.calibrate`."""

# For each alpha, the factor on the critical values.
CAUTION = {0.01: 1.0}
