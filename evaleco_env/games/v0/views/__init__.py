"""What each seat observes, and the state."""
