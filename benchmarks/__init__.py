"""Whole commands, timed beside their baselines in one run: `python -m benchmarks [NAME...]`."""
