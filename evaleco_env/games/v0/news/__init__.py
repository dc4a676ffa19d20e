"""A round in words."""
