"""Real leaderboards beside simulated ones."""
