"""A run of the paper's game, in the reference model's file format."""
