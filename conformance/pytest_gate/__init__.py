"""Suites as pytest tests. The engine runs once for a batch of them, and each reads its own verdict."""
