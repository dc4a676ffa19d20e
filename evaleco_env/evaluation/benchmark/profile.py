"""The picture of performance profiles."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evaleco_env.evaluation.comparison.results import PLAYED
from evaleco_env.figures.style import MUTED, figure_bytes, new_figure, short, styled
from evaleco_env.games.suite import SUITE
from evaleco_env.text_files import replacing

_LONGEST_LABEL, _COLOURS = 28, 10


@styled()
def save_profile(contenders: Sequence[Mapping[str, Any]], path: Path) -> None:
    """For each track, the part of all pairs of scenario and training seed whose score is above each value."""
    tracks = [
        track
        for track in SUITE.tracks
        if any(each["tracks"][track]["status"] == PLAYED for each in contenders)
    ]
    figure, (panels,) = new_figure(
        1, len(tracks), height=2.3 + 0.04 * len(contenders), sharey=True, squeeze=False
    )
    lines = {}
    for axes, track in zip(panels, tracks, strict=True):
        runs = {
            place: np.sort(
                [each["scenarios"][task.name]["by_training_seed"] for task in SUITE.tasks(track)], None
            )
            for place, each in enumerate(contenders)
            if each["tracks"][track]["status"] == PLAYED
        }
        every = np.concatenate([[0, 1], *runs.values()])
        for anchor in (0, 1):
            axes.axvline(anchor, color=MUTED, linewidth=0.6, linestyle=":")
        for place, own in runs.items():
            along, above = [every.min() - 0.2, *own, every.max() + 0.2], [*np.linspace(1, 0, len(own) + 1), 0]
            style = {"color": f"C{place % _COLOURS}", "linestyle": "-" if place < _COLOURS else "--"}
            (lines[place],) = axes.step(along, above, where="post", **style)
        axes.set(title=f"{track.capitalize()} track", xlabel="Score (0 random, 1 blind)")
    panels[0].set_ylabel("Part of runs above the score")
    labels = [short(contenders[place]["name"], _LONGEST_LABEL) for place in lines]
    figure.legend(lines.values(), labels, loc="outside lower center", ncols=5)
    with replacing(path) as draft:
        draft.write_bytes(figure_bytes(figure, "png"))
