"""The package's version, and that of the game's behaviour."""

__version__ = "0.1.0"

ENV_VERSION = "ecosystem_v0"
"""Names the dynamics, rewards and vector layouts. A change to any of them gets a new id."""
