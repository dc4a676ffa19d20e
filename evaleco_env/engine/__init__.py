"""The engine: batches of worlds, compiled kernels, luck, policies and the seam. It knows no game."""
