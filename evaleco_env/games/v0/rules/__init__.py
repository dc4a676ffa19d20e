"""Layer 2: the rules, as compiled functions over one record per world. No I/O and no text."""
