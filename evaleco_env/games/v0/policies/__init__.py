"""The reference model's heuristics, and the named strategies."""
