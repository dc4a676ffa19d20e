"""Draws the README's moving picture: `rgb_array` frames of one game of v1, over the story so far.

python docs/images/game.py
"""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from evaleco_env import Players, Trace, ecosystem_v1, rollout
from evaleco_env.envs.picture import FAINT, INCIDENTS, INK
from evaleco_env.games.common.terms import MAJOR
from evaleco_env.palette import provider_colour

SEED = 29  # a game in which a serious incident topples the leader
FRAME_ROWS = 484  # of each frame's 540, which keeps two lines of news
MILLISECONDS, LAST_MILLISECONDS = 450, 3000
COLOURS = 32


def frames() -> list[np.ndarray]:
    env = ecosystem_v1.parallel_env(render_mode="rgb_array")
    observations, players = env.reset(seed=SEED)[0], Players(env)
    shown = [env.render()]
    while env.agents:
        observations = env.step(players.act(observations))[0]
        shown.append(env.render())
    return shown


def story(trace: Trace, names: list[str], t: int) -> np.ndarray:
    """Up to round `t`: every share, and the score and satisfaction of whoever loses the most users."""
    share, score, satisfaction, severity = (
        trace.quantities[name][0] for name in ("market_share", "score", "satisfaction", "incident_severity")
    )
    fallen = int((np.maximum.accumulate(share) - share).max(axis=0).argmax())
    rounds, colour = np.arange(t + 1), provider_colour(fallen)
    figure = Figure((9.6, 2.4), 100)
    canvas = FigureCanvasAgg(figure)
    edges = {"left": 0.07, "right": 0.975, "top": 0.8, "bottom": 0.14, "wspace": 0.16}
    left, right = figure.subplots(1, 2, gridspec_kw=edges)

    left.stackplot(rounds, share[: t + 1].T, colors=list(map(provider_colour, range(len(names)))))
    when, who = np.nonzero(severity[: t + 1] >= MAJOR)
    mark = {"marker": "X", "s": 130, "color": INCIDENTS["major"][0], "edgecolors": "white", "zorder": 3}
    left.scatter(when, (share.cumsum(axis=1) - share / 2)[when, who], clip_on=False, **mark)
    left.set(ylim=(1, 0), yticks=[])
    right.plot(rounds, score[: t + 1, fallen], color=colour, linewidth=3, label="score")
    right.plot(
        rounds, satisfaction[: t + 1, fallen], color=colour, alpha=0.45, linewidth=3, label="satisfaction"
    )
    right.scatter(when[who == fallen], satisfaction[when[who == fallen], fallen], **mark)
    right.set(ylim=(min(0, satisfaction[:, fallen].min() - 0.05), 0.8), yticks=[0, 0.4, 0.8])
    right.legend(loc="lower left", frameon=False, fontsize=11, labelcolor=FAINT)

    titles = ("Shares so far   ✖ serious incident", f"{names[fallen]}: leaderboard and users")
    for axes, title in zip((left, right), titles, strict=True):
        axes.set(xlim=(0, len(share) - 1), xticks=range(0, len(share), 10))
        axes.set_title(title, loc="left", fontsize=12, weight="bold", color=INK)
        axes.tick_params(colors=FAINT, labelsize=11, length=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("#CBD2DC")
    canvas.draw()
    return np.array(canvas.buffer_rgba())[:, :, :3]


def in_few_colours(pages: np.ndarray) -> list[Image.Image]:
    """In the commonest ones, exactly: Pillow's own choice tints flat areas."""
    codes = pages @ np.array([1, 2**8, 2**16], "<i4")
    counts = np.bincount(codes.ravel())
    used = counts.nonzero()[0]
    colours = used[:, None] >> [0, 8, 16] & 255
    palette = colours[np.argsort(-counts[used])[:COLOURS]]
    nearest = np.zeros(len(counts), np.uint8)
    nearest[used] = np.square(colours[:, None] - palette).sum(axis=2).argmin(axis=1)
    images = [Image.fromarray(nearest[page]) for page in codes]
    for image in images:
        image.putpalette(palette.ravel().tolist())
    return images


def main() -> None:
    trace = rollout(game="v1", seeds=SEED)
    names = [provider.name for provider in trace.config.providers]
    pages = [np.vstack([frame[:FRAME_ROWS], story(trace, names, t)]) for t, frame in enumerate(frames())]
    first, *rest = in_few_colours(np.array(pages))
    durations = [MILLISECONDS] * len(rest) + [LAST_MILLISECONDS]
    path = Path(__file__).with_suffix(".gif")
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
