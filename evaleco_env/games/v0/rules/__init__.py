"""The rules, as compiled functions over one record per world. No I/O and no text."""
