"""Layer 5: statistics over many episodes."""
