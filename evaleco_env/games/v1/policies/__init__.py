"""The game's own policies. They decide from observations alone."""
