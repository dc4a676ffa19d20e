"""Comparing policies on the same tasks and seeds. Start at `runner.py`."""
