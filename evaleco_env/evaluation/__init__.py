"""Measuring and comparing policies."""
