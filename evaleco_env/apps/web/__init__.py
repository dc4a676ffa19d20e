"""The styles and scripts that the explorer and the play page share."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
