"""Run folders: writing one episode to disk, reading it back, and repeating it."""
