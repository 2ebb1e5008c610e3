"""Suites, their golden cases, and baselines."""
