"""The benchmark game, for people who play it in a browser. All of it is read from a seat's own fields."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.play_page import Column, PlayPage, Schedule
from evaleco_env.games.common.terms import COMMITMENT
from evaleco_env.games.v1.config import Config
from evaleco_env.games.v1.rules.regulator import COMMITTED_SAFETY, DURATIONS


def _regulation(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str | Column]:
    if not seen["time_left"]:
        return
    if (recency := seen["lever_recency"][COMMITMENT]) and (age := round(1 / recency)) < DURATIONS[COMMITMENT]:
        last = t + DURATIONS[COMMITMENT] - age
        yield f"Up to round {last}, every company must spend at least {COMMITTED_SAFETY:.0%} on safety."
    if fined := [name for name, is_fined in seen["sanctioned"].items() if is_fined]:
        yield f"Working at half speed next round, after a fine: {', '.join(fined)}."
    if any(seen["known_hazard"].values()) or seen.get("hazards_known"):
        yield "An audit or a disclosure order shows every company's flaws in this round."
        yield Column("Flaws", list(seen["known_hazard"].values()))


def _oversight(seat: Seat, seen: dict[str, Any], t: int) -> Iterator[str | Column]:
    if seat.role in ("regulator", "funder"):
        yield "The press follows recent incidents, which are a sign of flaws."
        yield Column("Press", list(seen["attention"].values()))
    if seat.role == "funder":
        yield "Backing is all the private money in a company. Its basic budget is 1."
        yield Column("Backing", [f"{money:.2f}" for money in seen["funding"].values()])


def _schedule(config: Config, seat: Seat, seen: dict[str, Any], t: int) -> Schedule:
    interval, last = config.benchmark_introduction_interval, config.rounds - 1
    rotation = t + round(seen["until_rotation"] * interval) if config.enable_introductions else last + 1
    period = seat.cooldown or 1
    turn = t + period - t % period
    if seat.role == "evaluator":  # it may act once half of the interval has passed
        turn = max(turn, rotation - interval // 2 - 1) if config.enable_introductions else last
    return Schedule(turn if turn < last else None, rotation if rotation <= last else None)


PLAY_PAGE = PlayPage(
    Path(__file__).with_name("words.toml"),
    (_regulation, _oversight),
    r"has a (major|critical) incident$|joins the leaderboard$",
    schedule=_schedule,
)
