"""The look that all figures share. Nothing here changes matplotlib's global settings or uses pyplot."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

PAGE_WIDTH = 7.0  # inches: the text width of a two-column paper
INK, MUTED, FAINT = "#1F2328", "#6B6B6B", "#E4E6E9"
POSITIVE, NEGATIVE = "#D55E00", "#0072B2"

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.labelsize": 8,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a user's name stays a $
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "evaleco",  # the same figure gives the same bytes
}
_WITHOUT_DATE: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE_LOCK = RLock()  # matplotlib's settings are shared by all threads


@contextmanager
def styled(settings: dict[Any, Any] = _STYLE) -> Iterator[None]:
    """Draw inside `with styled():`, or in a function marked `@styled()`."""
    with _STYLE_LOCK, matplotlib.style.context(settings, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # such a letter shows as a box
        yield


def short(name: str, most: int) -> str:
    """On one line, and cut in the middle, since names often differ only at the end."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


@styled()
def new_figure(
    rows: int = 1, columns: int = 1, *, width: float = PAGE_WIDTH, height: float = 2.8, **grid: Any
) -> tuple[Figure, Any]:
    """A figure, sized in inches, and its axes. Other keywords go to `Figure.subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **grid)


def new_panels(count: int, columns: int, row: float, margin: float, **grid: Any) -> tuple[Figure, list[Any]]:
    """`count` axes in rows of `columns`. Each `row` has that many inches, and `margin` is added to them."""
    rows = -(-count // columns)
    figure, panels = new_figure(rows, columns, height=rows * row + margin, squeeze=False, **grid)
    for spare in panels.flat[count:]:
        spare.remove()
    return figure, list(panels.flat[:count])


@styled()
def figure_bytes(figure: Figure, kind: str) -> bytes:
    """The figure as an `svg`, `pdf` or `png` file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, metadata=_WITHOUT_DATE.get(kind))
    return buffer.getvalue()
