"""A scoreboard as a picture."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from evaleco_env.palette import provider_colour

if TYPE_CHECKING:
    from evaleco_env.envs.rendering import Scoreboard

WIDTH, HEIGHT, MARGIN = 960, 540, 24  # pixels, like every other length here
TOP, BOTTOM, TALLEST_ROW = 116, 416, 60  # of the providers' rows
SHARE, QUALITY, BUDGET = (190, 430), (462, 718), (750, 936)  # the columns' edges
NUMBER = 48  # the room for one at the end of a bar
NEWS_LINES = 4

INK, FAINT, BAND, WHITE, RED = "#1C2330", "#5B6472", "#F2F4F7", "#FFFFFF", "#C62828"
AREAS = {"R&D": "#39465E", "safety": "#7FB7A4", "product": "#CBD2DC"}
INCIDENTS = {  # a label's background and text
    "minor": ("#FBE9C6", INK),
    "moderate": ("#F6B88A", INK),
    "major": (RED, WHITE),
    "critical": ("#6E0B0B", WHITE),
}


def draw(board: "Scoreboard") -> np.ndarray:
    """[height, width, 3] uint8."""
    page = _Page(_background().copy())
    heading, _, figures = board.title.partition("   ")
    after = page.text(MARGIN, 32, heading, 24, bold=True)
    page.text(after + 24, 34, figures.replace("   ", "  ·  "), 16, FAINT, room=WIDTH - MARGIN - after - 24)

    height = min(TALLEST_ROW, (BOTTOM - TOP) / len(board.names))
    size = max(1, int(min(17, 0.9 * height)))
    scale = (QUALITY[1] - NUMBER - QUALITY[0]) / max(1, board.satisfaction.max(), board.score.max())
    bar = min(0.58 * height + 3, height - 1)
    for row, name in enumerate(board.names):
        y, colour = TOP + (row + 0.5) * height, provider_colour(board.places[row])
        if row % 2 == 0:
            page.bar(MARGIN - 8, WIDTH - MARGIN + 8, y, height, BAND)
        page.text(MARGIN, y, name, size, room=SHARE[0] - MARGIN - 8)

        end = SHARE[0] + board.share[row] * (SHARE[1] - NUMBER - SHARE[0])
        page.bar(SHARE[0], end, y, bar, colour)
        page.text(end + 6, y, f"{board.share[row]:.0%}", size)
        if incident := board.incidents[row]:
            is_crowded = end + NUMBER > SHARE[1] - 96
            page.label(
                SHARE[0] + 94 if is_crowded else SHARE[1], y, incident, min(size, 15), *INCIDENTS[incident]
            )

        pair = ((board.score[row], -1, colour), (board.satisfaction[row], 1, _pale(colour)))
        for value, side, shade in pair:
            end, middle = QUALITY[0] + max(value, 0) * scale, y + side * bar / 4
            page.bar(QUALITY[0], end, middle, bar / 2, shade)
            if bar >= 20:
                page.text(end + 6, middle, f"{value:.2f}", min(15, int(bar / 2)), RED if value < 0 else INK)

        edges = BUDGET[0] + np.cumsum([0, *board.portfolio[row]]) * (BUDGET[1] - BUDGET[0])
        for area, shade in enumerate(AREAS.values()):
            page.bar(edges[area], edges[area + 1], y, bar, shade)

    for line, headline in enumerate(board.news[:NEWS_LINES]):
        page.text(MARGIN, BOTTOM + 30 + 24 * line, f"•  {headline}", 17, room=WIDTH - 2 * MARGIN)
    return np.array(page.image)


@cache
def _background() -> Image.Image:
    page = _Page(Image.new("RGB", (WIDTH, HEIGHT), WHITE))
    columns = (
        (SHARE, "Market share", {"incident": INCIDENTS["moderate"][0]}),
        (QUALITY, "Leaderboard and users", {"score": FAINT, "satisfaction": _pale(FAINT)}),
        (BUDGET, "Budget", AREAS),
    )
    for (x, _), title, legend in columns:
        page.text(x, TOP - 40, title, 17, bold=True)
        for name, colour in legend.items():
            page.bar(x, x + 10, TOP - 16, 10, colour)
            x = page.text(x + 14, TOP - 16, name, 14, FAINT) + 9
    return page.image


class _Page:
    """Everything is placed by its middle, `y`."""

    def __init__(self, image: Image.Image) -> None:
        self.image, self._pen = image, ImageDraw.Draw(image)

    def bar(self, start: float, stop: float, y: float, height: float, colour: str) -> None:
        left, right = sorted((round(start), round(stop)))
        self.image.paste(colour, (left, round(y - height / 2), max(right, left + 1), round(y + height / 2)))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: int,
        colour: str = INK,
        bold: bool = False,
        room: int = WIDTH,
    ) -> int:
        """Returns where it ends."""
        letters = _lettering(text, size, bold, room)
        self.image.paste(colour, (round(x), round(y - letters.height / 2)), letters)
        return round(x) + letters.width

    def label(self, right: int, y: float, text: str, size: int, background: str, colour: str) -> None:
        left = right - _lettering(text, size, False, WIDTH).width - size
        self._pen.rounded_rectangle(
            (left, round(y - 0.75 * size), right, round(y + 0.75 * size)), 5, background
        )
        self.text(left + size / 2, y, text, size, colour)


@lru_cache(maxsize=2048)
def _lettering(text: str, size: int, bold: bool, room: int) -> Image.Image:
    """A mask of one line, cut to fit. Setting text is most of a frame's work, and most text comes back."""
    font, text = _font(size, bold), " ".join(text[:WIDTH].splitlines())
    while (width := font.getlength(text)) > room and len(text) > 1:
        text = text[: min(len(text) - 2, int(len(text) * room / width))] + "…"
    mask = Image.new("L", (int(width) + 1, 2 * size))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, "lm")
    return mask


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Matplotlib's, which has far more letters than Pillow's own."""
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{'-Bold' * bold}.ttf")
    return ImageFont.truetype(file, size)


def _pale(colour: str) -> str:
    return "#" + bytes(round(255 - 0.45 * (255 - part)) for part in ImageColor.getrgb(colour)).hex()
