"""What the dashboard's panels share: type, colours, labels and the axis of rounds."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from evaleco_env.figures.style import short
from evaleco_env.palette import HUES, provider_colour
from evaleco_env.runs import metrics
from evaleco_env.runs.reader import Run

INK, MUTED, FAINT = "#1A1A1A", "#5F5F5F", "#E4E4E4"
ABOVE, BELOW = "#C0392B", "#2166AC"  # a score above satisfaction, and one below it
LEGEND_COLUMNS = 12
LABEL_POINTS = 12.0
INCHES_PER_CHARACTER_POINT = 0.0085

STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.color": INK,
    "font.size": 13,
    "axes.labelsize": 14,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "legend.frameon": False,
    "legend.fontsize": LABEL_POINTS,
    "pdf.fonttype": 42,
}


class Roster(NamedTuple):
    names: list[str]
    colours: list[str]

    @classmethod
    def of(cls, run: Run) -> "Roster":
        names, places = metrics.providers(run), metrics.roster_places(run)
        return cls(names, [provider_colour(places[name]) for name in names])

    def draw_legend(self, figure: Figure, left: float, top: float) -> int:
        """Returns how many rows it takes."""
        rows = ceil(len(self.names) / LEGEND_COLUMNS)
        few = len(self.names) <= len(HUES)
        figure.legend(
            [Patch(color=colour) for colour in self.colours],
            [short(name, 22 if few else 16) for name in self.names],
            loc="upper left",
            bbox_to_anchor=(left, top),
            ncols=ceil(len(self.names) / rows),
            fontsize=15 if few else 11,
            borderaxespad=0,
            borderpad=0,
            handlelength=1.2,
            columnspacing=2 if few else 1,
        )
        return rows


def line_key(label: str, colour: str = INK, **look: Any) -> Line2D:
    return Line2D([], [], label=label, color=colour, **look)


def legend_above(axes: Axes, keys: Sequence[Artist], **options: Any) -> None:
    """One row, between the panel and its title, where it covers no data."""
    spacing: dict[str, Any] = {"borderaxespad": 0, "columnspacing": 1.2, "handletextpad": 0.5, **options}
    axes.legend(handles=keys, loc="lower left", bbox_to_anchor=(0, 1.005), ncols=len(keys), **spacing)


def over_rounds(axes: Axes, run: Run, label: str = "", margin: float = 0.0) -> np.ndarray:
    """Set up the axis of rounds, and return them."""
    last = max(len(run.rounds) - 1, 1)
    axes.set(xlim=(-margin * last, (1 + margin) * last), xlabel="Round", ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return np.arange(len(run.rounds))


def remark(axes: Axes, text: str) -> None:
    axes.text(0, 1.025, text, transform=axes.transAxes, size=LABEL_POINTS, color=MUTED)


def absent(axes: Axes, reason: str) -> None:
    axes.set(xticks=[], yticks=[], facecolor="#F6F6F6")
    axes.spines[:].set_visible(False)
    axes.text(0.5, 0.5, reason, transform=axes.transAxes, ha="center", va="center", color=MUTED, size=16)


def label_size(axes: Axes, rows: int) -> float:
    """The size in points at which `rows` lines of text fit the panel's height."""
    return min(LABEL_POINTS, axes.bbox.height / axes.figure.dpi * 72 / rows / 1.15)


def make_room(axes: Axes, labels: Sequence[str], size: float, *, right: bool = False) -> None:
    """Narrow the panel, so that labels beside it stay clear of its neighbour."""
    spare_inches = 0.0 if right else 0.6
    inches = max(0.0, max(map(len, labels)) * size * INCHES_PER_CHARACTER_POINT - spare_inches)
    width = inches * axes.figure.dpi / axes.figure.bbox.width
    box = axes.get_position()
    axes.set_position((box.x0 + (0 if right else width), box.y0, box.width - width, box.height))


def named_rows(axes: Axes, names: Sequence[str]) -> float:
    """One row for each name, from the top. Returns the size of their labels."""
    labels, size = [short(name, 26) for name in names], label_size(axes, len(names))
    axes.set_yticks(range(len(names)), labels, size=size)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    make_room(axes, labels, size)
    return size


def spread(heights: Sequence[float], gap: float) -> np.ndarray:
    """Heights from 0 to 1, moved until they are `gap` apart, in the same order."""
    order = np.argsort(heights)
    steps = gap * np.arange(len(heights))
    packed = np.asarray(heights)[order] - steps
    middle = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    placed = np.empty(len(heights))
    placed[order] = middle.clip(0, max(0, 1 - steps[-1])) + steps
    return placed
