"""Frozen, validated settings, and how files, conditions and keywords compose them."""
