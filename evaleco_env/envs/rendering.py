"""One round of one world, as a scoreboard in text or as a picture. Neither needs a display."""

from typing import NamedTuple

import numpy as np

from evaleco_env.envs.simulation import Simulation
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.terms import NO_INCIDENT, SEVERITIES

_SHOWN = ("incident_severity", "market_share", "score", "satisfaction", "portfolio")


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
        from evaleco_env.envs.picture import draw  # slow to import, and seldom needed

        return draw(board)
    if mode == "ansi":
        return render_text(board)
    print(render_text(board))
    return None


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
