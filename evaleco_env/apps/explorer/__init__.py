"""A static website of runs."""
