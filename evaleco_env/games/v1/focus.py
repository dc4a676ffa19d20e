"""What a provider's focus entries mean, and how a direction over the skills becomes them."""

import math
from typing import Annotated, Any

import numpy as np

from evaleco_env.engine.compiled import kernel, rule, scratch
from evaleco_env.engine.lanes import LANES
from evaleco_env.engine.records import Record, Singles
from evaleco_env.engine.seat import Seat
from evaleco_env.games.common.decisions import FocusScale
from evaleco_env.games.common.sizes import SKILLS
from evaleco_env.games.v1.rules.arithmetic import ONE, single

LEAST_FOCUS, MOST_FOCUS = 0.01, 5.0
FOCUS_SPAN = math.log(MOST_FOCUS / LEAST_FOCUS) / 2  # a level is in proportion to exp(this × its entry)
SKILL_GAIN = 1.5  # entry lost per unit by which a benchmark lies less that way than the best one


def _to_entry(level: float) -> float:
    return 1 + math.log(max(level, LEAST_FOCUS) / MOST_FOCUS) / FOCUS_SPAN


def _to_level(entry: float) -> float:
    return MOST_FOCUS * math.exp(FOCUS_SPAN * (min(max(entry, -1.0), 1.0) - 1))


GEOMETRIC = FocusScale(_to_entry, _to_level, unnamed=-1.0)


class Pool(Record):
    weights: Annotated[Singles, "D padded_B"]  # public


@rule
def point_focus(direction: Singles, pool: Pool, entries: Singles) -> None:
    """The benchmark that lies most that way gets the highest level. All zeros give equal focus."""
    along = scratch(pool.weights)[0]
    for b in range(-(-len(entries) // LANES) * LANES):
        for d in range(SKILLS):
            along[b] += direction[d] * pool.weights[d, b]
    most = along[0]
    for b in range(len(entries)):
        most = max(most, along[b])
    for b in range(len(entries)):
        entries[b] = max(ONE + single(SKILL_GAIN) * (along[b] - most), -ONE)


@kernel(rows_per_thread=8192)
def _point_all(start: int, stop: int, directions: Singles, pools: Any, entries: Singles) -> None:
    for row in range(start, stop):
        point_focus(directions[row], pools[0], entries[row])


def focus_by_skill(seat: Seat, directions: np.ndarray) -> np.ndarray:
    """Focus entries [..., B] for directions over the skills [..., D]."""
    rows = np.array(directions, np.float32, order="C").reshape(-1, SKILLS)
    entries = np.empty((len(rows), len(seat.benchmark_names)), np.float32)
    _point_all(rows, seat.briefing.pool, entries)
    return entries.reshape(*directions.shape[:-1], -1)
