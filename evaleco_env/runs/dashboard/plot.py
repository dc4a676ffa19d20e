"""One panel of the dashboard: its axes, its key, and data placed on them."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from evaleco_env.figures.style import short
from evaleco_env.palette import provider_colour
from evaleco_env.runs import metrics
from evaleco_env.runs.dashboard.sheet import FAINT, INK, MUTED, Look, Sheet, width_of
from evaleco_env.runs.reader import Run

LABEL_SIZE, TICK_SIZE, TITLE_SIZE = 12.0, 13, 14
TICK = 3.5  # its length
GUTTER = 44  # at a panel's left, which labels may take
EDGE, GRID = Look(MUTED, 0.8), Look(FAINT, 0.8)

Span = tuple[float, float]


class Roster(NamedTuple):
    names: list[str]
    colours: list[str]

    @classmethod
    def of(cls, run: Run) -> "Roster":
        names, places = metrics.providers(run), metrics.roster_places(run)
        return cls(names, [provider_colour(places[name]) for name in names])


def patch(colour: str, alpha: float = 1, size: float = 13) -> Look:
    """Stands for an area in a key."""
    return Look(colour, 0, fill=colour, alpha=alpha, marker="s", size=size)


def key_entry(sheet: Sheet, x: float, y: float, label: str, look: Look, size: float) -> float:
    """Returns where it ends."""
    length = size if look.marker else 1.7 * size
    sheet.shape([x + length / 2] if look.marker else [x, x + length], y, look)
    sheet.text(start := x + length + 0.45 * size, y, label, size)
    return start + width_of(label, size)


def span(*values: ArrayLike) -> Span:
    """Of an axis that holds them all, with a margin."""
    known = np.concatenate([np.ravel(each) for each in values])
    known = known[np.isfinite(known)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    margin = 0.05 * (high - low or abs(high) or 1)
    return low - margin, high + margin


def _ticks(ends: Span, most: int, unit: str) -> dict[float, str]:
    low, high = ends
    places = np.array(MaxNLocator(most, steps=[1, 2, 5, 10], integer=unit == "count").tick_values(low, high))
    factor, sign = (100, "%") if unit == "percent" else (1, "")
    step = factor * (places[1] - places[0])
    decimals = max(0, ceil(-np.log10(step) - 1e-6))
    style = f"z,.{decimals}f" if 1e-5 < step < 1e5 else "z.4g"
    slack = 1e-6 * (high - low)
    shown = places[(places >= low - slack) & (places <= high + slack)]
    return {place: f"{factor * place:{style}}{sign}".replace("-", "−") for place in shown}


class Plot:
    """Make room first, then set the vertical axis, then the horizontal one, and then draw."""

    def __init__(self, sheet: Sheet, left: float, bottom: float, width: float, height: float) -> None:
        self.sheet, self.left, self.right, self.bottom, self.top = (
            sheet,
            left,
            left + width,
            bottom,
            bottom + height,
        )
        self._across: Span = (0, 1)
        self._up: Span = (0, 1)

    def x(self, values: ArrayLike) -> Any:
        low, high = self._across
        return self.left + (self.right - self.left) * (np.asarray(values) - low) / (high - low)

    def y(self, values: ArrayLike) -> Any:
        low, high = self._up
        return self.bottom + (self.top - self.bottom) * (np.asarray(values) - low) / (high - low)

    def label_size(self, rows: int) -> float:
        """At which so many lines of text fit its height."""
        return min(LABEL_SIZE, (self.top - self.bottom) / rows / 1.15)

    def leave_right(self, labels: Sequence[str], size: float, more: float = 0) -> None:
        self.right -= max(width_of(label, size) for label in labels) + more

    def y_axis(self, ends: Span, title: str = "", unit: str = "") -> None:
        self._up, ticks = ends, _ticks(ends, 8, unit)
        for place in ticks:
            self.sheet.shape([self.left, self.right], self.y(place), GRID)
        self._upright_axis(self.left, -1, ticks, title, INK)

    def second_axis(self, ends: Span, title: str, colour: str) -> None:
        """On the right. What is drawn next belongs to it."""
        self._up = ends
        self._upright_axis(self.right, 1, _ticks(ends, 5, ""), title, colour)

    def _upright_axis(self, x: float, side: int, ticks: Mapping[float, str], title: str, colour: str) -> None:
        edge = EDGE if colour == INK else EDGE._replace(colour=colour)
        self.sheet.shape(x, [self.bottom, self.top], edge)
        for place, label in ticks.items():
            self.sheet.shape([x, x + side * TICK], self.y(place), edge)
            self.sheet.text(x + 2 * side * TICK, self.y(place), label, TICK_SIZE, colour, align=side < 0)
        beyond = x + side * (20 + max((width_of(label, TICK_SIZE) for label in ticks.values()), default=0))
        self.sheet.text(
            beyond, (self.bottom + self.top) / 2, title, TITLE_SIZE, colour, align=0.5, upright=True
        )

    def rows(self, names: Sequence[str], *, stride: int = 1, grid: bool = True) -> float:
        """A vertical axis of names, from the top, with a label on every few. Returns the labels' size."""
        labels = [short(name, 26) for name in names[::stride]]
        size = self.label_size(len(labels))
        self.left += max(0, max(width_of(label, size) for label in labels) - GUTTER)
        self._up = (len(names) - 0.5, -0.5)
        for place, label in enumerate(labels):
            self.sheet.text(self.left - 2 * TICK, y := self.y(place * stride), label, size, align=1)
            if grid:
                self.sheet.shape([self.left, self.right], y, GRID)
        return size

    def columns(self, names: Sequence[str]) -> None:
        self._across = (-0.5, len(names) - 0.5)
        labels, room = [short(name, 12) for name in names], (self.right - self.left) / len(names)
        size = min(10, room / max(width_of(label, 1) for label in labels))
        for place, label in enumerate(labels):
            self.sheet.text(self.x(place), self.bottom - 12, label, size, align=0.5)

    def x_axis(self, ends: Span, title: str, most: int = 5, unit: str = "") -> None:
        self._across = ends
        self.sheet.shape([self.left, self.right], self.bottom, EDGE)
        for place, label in _ticks(ends, most, unit).items():
            self.sheet.shape(self.x(place), [self.bottom, self.bottom - TICK], EDGE)
            self.sheet.text(self.x(place), self.bottom - 13, label, TICK_SIZE, align=0.5)
        self.sheet.text((self.left + self.right) / 2, self.bottom - 31, title, TITLE_SIZE, align=0.5)

    def over_rounds(self, run: Run, margin: float = 0.0) -> np.ndarray:
        """Sets the horizontal axis, and returns the rounds."""
        last = max(len(run.rounds) - 1, 1)
        self.x_axis((-margin * last, (1 + margin) * last), "Round", 8, "count")
        return np.arange(len(run.rounds))

    def draw(self, x: ArrayLike, y: ArrayLike, look: Look) -> None:
        self.sheet.shape(self.x(x), self.y(y), look)

    def area(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, look: Look) -> None:
        self.draw(np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]]), look)

    def upright(self, x: float, look: Look) -> None:
        self.sheet.shape(self.x(x), [self.bottom, self.top], look)

    def key(self, entries: Mapping[str, Look], size: float = LABEL_SIZE) -> None:
        """One row, between the panel and its title, where it covers no data."""
        x = self.left
        for label, look in entries.items():
            x = key_entry(self.sheet, x, self.top + 11, label, look, size) + size

    def remark(self, text: str) -> None:
        self.sheet.text(self.left, self.top + 11, text, LABEL_SIZE, MUTED)

    def stamp(self, text: str, size: float, colour: str, alpha: float = 1) -> None:
        middle = ((self.left + self.right) / 2, (self.bottom + self.top) / 2)
        self.sheet.text(*middle, text, size, colour, align=0.5, alpha=alpha)

    def absent(self, reason: str) -> None:
        self.area(np.arange(2), np.zeros(2), np.ones(2), Look(width=0, fill="#F6F6F6"))
        self.stamp(reason, 16, MUTED)

    def spread(self, values: Sequence[float], gap: float) -> np.ndarray:
        """Their heights on the page, moved until they are `gap` apart, in the same order."""
        order, steps = np.argsort(values), gap * np.arange(len(values))
        packed = self.y(values)[order] - steps
        middle = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
        placed = np.empty(len(values))
        placed[order] = middle.clip(self.bottom, max(self.bottom, self.top - steps[-1])) + steps
        return placed
