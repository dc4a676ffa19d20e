"""Provider strategies that differ in kind. Their numbers state an idea, and were not tuned."""
