"""A page of shapes and texts, which goes straight to Matplotlib's renderers.

A sweep draws a dashboard for every run, and Matplotlib's axes, ticks and legends take several times as long
as all the rest of a run. Places are in points, from the bottom left.
"""

import struct
import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.path
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

INK, MUTED, FAINT = "#1A1A1A", "#5F5F5F", "#E4E4E4"
INCH = 72
DPI = 130
HALF_CAPITAL = 0.36  # of a text's size

_DASHES = {"--": (3.7, 1.6), ":": (1, 1.65), "-.": (6.4, 1.6, 1, 1.6)}  # in line widths
_marker = cache(MarkerStyle)


class Look(NamedTuple):
    colour: str = INK  # of the line, or the outline
    width: float = 1.5
    dashes: str = "-"
    fill: str | None = None
    alpha: float = 1.0
    marker: str = ""  # Matplotlib's name of a mark, which is drawn at each point in place of a line
    size: float = 8  # of that mark


class Text(NamedTuple):
    x: float  # where its baseline begins
    y: float
    text: str
    size: float
    look: Look
    bold: bool
    angle: int


def _font(bold: bool, size: float | None = None) -> FontProperties:
    return FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal", size=size)


@lru_cache(maxsize=2048)
def _outline(text: str, bold: bool) -> tuple[matplotlib.path.Path, float]:
    """At size 1, with its width."""
    corners, codes = text_to_path.get_text_path(_font(bold), text, ismath=False)
    points = np.reshape(corners, (-1, 2)) / text_to_path.FONT_SCALE
    return matplotlib.path.Path(points, codes if len(points) else None), float(points[:, 0].max(initial=0))


def width_of(text: str, size: float, bold: bool = False) -> float:
    return size * _outline(text, bold)[1]


class Sheet(Artist):
    """Later shapes cover earlier ones, and texts cover them all."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.width, self.height = width, height
        self.shapes: list[tuple[matplotlib.path.Path, Look]] = []
        self.texts: list[Text] = []

    def shape(self, x: ArrayLike, y: ArrayLike, look: Look) -> None:
        """Through these points, with a gap at each NaN."""
        self.shapes.append((matplotlib.path.Path(np.column_stack(np.broadcast_arrays(x, y))), look))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        colour: str = INK,
        *,
        align: float = 0,
        bold: bool = False,
        upright: bool = False,
        alpha: float = 1,
    ) -> None:
        """The point is at half its height, and `align` of the way along it."""
        along, across = align * width_of(text, size, bold), HALF_CAPITAL * size
        start = (x + across, y - along) if upright else (x - along, y - across)
        look = Look(colour, 0, fill=colour, alpha=alpha)
        self.texts.append(Text(*start, text, size, look, bold, 90 * upright))

    def draw(self, renderer: RendererBase) -> None:
        scale: Any = renderer.points_to_pixels(1)
        to_page = Affine2D().scale(scale)
        for path, look in self.shapes:
            pen, fill = _pen(renderer, look)
            if look.marker:
                mark = _marker(look.marker)
                sized = mark.get_transform() + Affine2D().scale(scale * look.size)
                renderer.draw_markers(pen, mark.get_path(), sized, path, to_page, fill)
            else:
                renderer.draw_path(pen, path, to_page, fill)
            pen.restore()
        for x, y, text, size, look, bold, angle in self.texts:
            pen, fill = _pen(renderer, look)
            if isinstance(renderer, RendererAgg):  # an outline is laid out once, and then kept
                pen.set_snap(False)
                placed = Affine2D().scale(scale * size).rotate_deg(angle).translate(scale * x, scale * y)
                renderer.draw_path(pen, _outline(text, bold)[0], placed, fill)
            else:
                renderer.draw_text(
                    pen, x, self.height - y if renderer.flipy() else y, text, _font(bold, size), angle
                )
            pen.restore()

    def save(self, path: Path, kind: str) -> None:
        if kind == "png":
            renderer = RendererAgg(round(self.width * DPI / INCH), round(self.height * DPI / INCH), DPI)
            (pixels := np.asarray(renderer.buffer_rgba())).fill(255)
            self.draw(renderer)
            path.write_bytes(_png(pixels))
        else:
            figure = Figure(figsize=(self.width / INCH, self.height / INCH))
            figure.add_artist(self)
            figure.savefig(path, format=kind)


def _pen(renderer: RendererBase, look: Look) -> tuple[Any, Any]:
    pen = renderer.new_gc()
    pen.set_foreground(to_rgba(look.colour, look.alpha), isRGBA=True)
    pen.set_linewidth(look.width)
    if look.dashes in _DASHES:
        pen.set_dashes(0, [look.width * each for each in _DASHES[look.dashes]])
    return pen, look.fill and to_rgba(look.fill, look.alpha)


def _png(pixels: np.ndarray) -> bytes:
    """With unfiltered rows. Pillow tries four filters on each: thrice the time, for a file no smaller."""
    height, width, _ = pixels.shape
    packer, per_metre = zlib.compressobj(1), round(DPI / 0.0254)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0),  # 8-bit RGBA
        b"tEXtSoftware\0Matplotlib",
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"".join([b"IDAT", *(packer.compress(b"\0" + row.data) for row in pixels), packer.flush()]),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
