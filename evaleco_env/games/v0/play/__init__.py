"""The paper's game, for people who play it in a browser."""

from pathlib import Path

from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.play_page import PlayPage
from evaleco_env.games.v0.config.schema import Config
from evaleco_env.games.v0.mechanisms import parts
from evaleco_env.games.v0.rules.funders import BUDGET_UNITS_PER_DOLLAR, NOTIONAL_FIRST_DECISION

PLAY_PAGE = PlayPage(
    Path(__file__).with_name("words.toml"),
    parts("news", "on_play_page"),
    r"^Grave harm reported as | faces a widening backlash over ",  # a critical and a major incident
    1 / BUDGET_UNITS_PER_DOLLAR,
)


def turns(config: Config, seat: Seat) -> range:
    """The last round is never closed, so nobody decides in it."""
    if seat.role == "funder":
        return range(NOTIONAL_FIRST_DECISION % seat.cooldown, config.rounds - 1, seat.cooldown)
    period = config.benchmark_introduction_interval if seat.role == "evaluator" else 1
    return range(period - 1, config.rounds - 1, period)
