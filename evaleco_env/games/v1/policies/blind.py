"""Plans that read only the clock."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.errors import ConfigError
from evaleco_env.games.common import actions
from evaleco_env.games.common.terms import SANCTION
from evaleco_env.games.v1.rules.regulator import COOLDOWNS


class Blind(Policy):
    """Each role has a table [knots, columns], with the knots spread evenly over the game.

    The columns are a provider's portfolio and focus entries, a funder's entries, or the urge to pull each
    lever or to introduce each benchmark. The regulator and the evaluator take the legal move with the most
    urge, if that is positive. Sanctions go round the roster in turn, or to the first provider where the
    last column is positive.
    """

    game_id = "ecosystem_v1"

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.tables = tables

    def __repr__(self) -> str:
        return "blind"

    def reset(self, seats: Seats) -> np.ndarray | None:
        if seats.role not in self.tables:
            raise ConfigError(f"This blind plan is for providers, so it cannot play a {seats.role}.")
        return None

    def planned(self, observations: Observations) -> np.ndarray:
        """The table's values for the present time: [rows, columns]."""
        table = np.asarray(self.tables[observations.role], np.float32)
        table = np.broadcast_to(table, (len(observations), *table.shape[-2:]))  # a search gives one a row
        rows, at = np.arange(len(table)), (1 - observations["time_left"]) * (table.shape[1] - 1)
        knot = np.minimum(at.astype(int), table.shape[1] - 2)
        return table[rows, knot] + (at - knot)[:, None] * (table[rows, knot + 1] - table[rows, knot])

    def act(self, observations: Observations, memory: None) -> np.ndarray:
        seats, planned = observations.seats, self.planned(observations)
        sizes, entries = (
            seats.layout.sizes,
            np.full((len(seats), seats.layout.action_sizes[seats.role]), -1.0),
        )
        if seats.role == "provider":
            portfolio, focus = np.hsplit(planned, [actions.ORIENTATION_AT])
            low, high = actions.ORIENTATION_RANGE
            orientation = 2 * (observations["orientation"] - low) / (high - low) - 1
            entries = np.column_stack(
                [portfolio, orientation, focus.take(range(sizes.benchmarks), 1, mode="wrap")]
            )
        elif seats.role == "funder":
            entries[:, : sizes.providers] = planned.take(range(sizes.providers), axis=1, mode="wrap")
        elif seats.role == "evaluator":
            entries[:, 1 : 1 + sizes.benchmarks] = planned.take(range(sizes.benchmarks), axis=1, mode="wrap")
        else:
            turn = (observations["round_number"] // COOLDOWNS[SANCTION] % sizes.providers).astype(int)
            entries[:, 1 : 1 + SANCTION] = planned[:, :SANCTION]
            target = np.where(planned[:, SANCTION + 1] > 0, 0, turn)
            entries[np.arange(len(seats)), 1 + SANCTION + target] = planned[:, SANCTION]
        if seats.role in ("provider", "funder"):
            return entries.clip(-1, 1).astype(np.float32)
        entries[:, actions.NO_MOVE] = 0
        return np.where(observations.action_mask, entries, -np.inf).argmax(axis=1)
