"""One round of one world, as a scoreboard in text or as a picture. Neither needs a display."""

from typing import NamedTuple

import numpy as np

from evaleco_env.envs.simulation import Simulation
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.terms import NO_INCIDENT, SEVERITIES
from evaleco_env.palette import provider_colour

_SHOWN = ("incident_severity", "market_share", "score", "satisfaction", "portfolio")
PICTURE_INCHES = (9.6, 5.4)
PICTURE_DPI = 100
HEADLINES_DRAWN = 4
LONGEST_LABEL = 18  # characters
PAIRED_BAR = 0.38  # of a row's height


class Scoreboard(NamedTuple):
    """The arrays are over the providers that take part."""

    title: str
    news: list[str]
    places: list[int]  # in the roster
    names: list[str]
    incidents: list[str]
    share: np.ndarray
    score: np.ndarray
    satisfaction: np.ndarray
    portfolio: np.ndarray


def render(simulation: Simulation, mode: str, w: int) -> str | np.ndarray | None:
    simulation.require_started()
    engine = simulation.engine
    if engine.game.caption is None:
        raise ConfigError(f"{engine.game.id} has no rendering.")
    places = np.flatnonzero(engine.batch.present[w]).tolist()
    severities, *values = (getattr(engine.batch, name)[w, places] for name in _SHOWN)
    board = Scoreboard(
        *engine.game.caption(engine.snapshot(w), engine.config(w)),
        places,
        [simulation.seat(f"provider_{p}", w).name for p in places],
        ["" if severity == NO_INCIDENT else SEVERITIES[severity] for severity in severities],
        *values,
    )
    if mode == "rgb_array":
        return render_picture(board)
    if mode == "ansi":
        return render_text(board)
    print(render_text(board))
    return None


def _label(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def render_text(board: Scoreboard) -> str:
    width = max(map(len, ["provider", *board.names]))
    lines = [board.title, f"{'provider':<{width}}  share  score  satisf.   R&D safety product  incident"]
    for row, (rd, safety, product) in enumerate(board.portfolio):
        lines.append(
            f"{board.names[row]:<{width}}  {board.share[row]:.3f}  {board.score[row]:.3f}"
            f"    {board.satisfaction[row]:.3f}  {rd:.2f}   {safety:.2f}    {product:.2f}"
            f"  {board.incidents[row]}".rstrip()
        )
    return "\n".join(lines + [f"* {headline}" for headline in board.news]) + "\n"


def render_picture(board: Scoreboard) -> np.ndarray:
    """[height, width, 3] uint8."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to import, and seldom needed
    from matplotlib.figure import Figure

    figure = Figure(PICTURE_INCHES, PICTURE_DPI)
    canvas = FigureCanvasAgg(figure)
    shares, quality, budget = figure.subplots(
        1, 3, sharey=True, gridspec_kw={"left": 0.17, "right": 0.97, "top": 0.84, "bottom": 0.33}
    )
    present = board.places
    rows, colours = np.arange(len(present)), [provider_colour(p) for p in present]
    points = min(10, 180 / len(present))

    shares.barh(rows, board.share, color=colours)
    for row, incident in enumerate(board.incidents):
        if incident:
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "firebrick"}
            shares.text(
                0.97, row, incident, ha="right", va="center", color="firebrick", size=points, bbox=box
            )
    shares.set_yticks(rows, [_label(name) for name in board.names], parse_math=False)
    shares.tick_params(axis="y", labelsize=points)
    shares.invert_yaxis()

    score, satisfaction = board.score, board.satisfaction
    for label, values, caller, alpha in (("score", score, -1, 1.0), ("satisfaction", satisfaction, 1, 0.4)):
        places = rows + caller * PAIRED_BAR / 2
        bars = quality.barh(places, values, PAIRED_BAR, color=colours, alpha=alpha, label=label)
        quality.bar_label(bars, fmt="%.2f", padding=3, size=0.8 * points)

    portfolio = board.portfolio
    for area, (label, shade) in enumerate((("R&D", "0.25"), ("safety", "0.55"), ("product", "0.82"))):
        budget.barh(rows, portfolio[:, area], left=portfolio[:, :area].sum(axis=1), color=shade, label=label)

    for axes, title in ((shares, "Market share and incidents"), (quality, "Quality"), (budget, "Portfolio")):
        axes.set(xlim=(0, 1), title=title)
        axes.spines[["top", "right"]].set_visible(False)
    quality.set_xlim(min(0, 1.3 * satisfaction.min()), max(1, 1.15 * satisfaction.max()))
    for axes in (quality, budget):
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.09), ncols=3, frameon=False, fontsize=8)
    figure.text(0.03, 0.94, board.title, fontsize=12, weight="bold")
    news = "\n".join(f"• {headline}" for headline in board.news[:HEADLINES_DRAWN])
    figure.text(0.03, 0.19, news, va="top", linespacing=1.5, parse_math=False)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[:, :, :3].copy()
