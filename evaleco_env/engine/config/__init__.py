"""Layer 1: what a world is made of, as typed and frozen data, and the conditions that change it."""
