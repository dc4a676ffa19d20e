"""The shipped rubrics, as data."""
