"""Written by `python -m benchmarks.calibrate`, from 3,240 tables with one population."""

# For each alpha, the factor on the critical values of proof.
CAUTION = {0.001: 1.7, 0.002: 1.2, 0.005: 1.0, 0.01: 1.0, 0.02: 0.9, 0.05: 0.85}
