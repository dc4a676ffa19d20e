"""The code of the four packages, and their docs."""

from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("evaleco_env", "baselines", "llm_policies", "training")
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *(ROOT / "docs").rglob("*.md")]


@cache
def sources():
    """By module name."""
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text(
            "utf-8"
        )
        for path in paths
    }
