"""The package's version. Each game has its own."""

__version__ = "0.2.0"
