"""The reference model's heuristics, as one policy for any role."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evaleco_env.engine.overheads import direct
from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.games.common.actions import has_declarations
from evaleco_env.games.v0.policies import evaluator, funder, provider, regulator

_BY_ROLE = {"provider": provider, "regulator": regulator, "funder": funder, "evaluator": evaluator}
_KERNELS = {
    "provider": provider._plan_all,
    "regulator": regulator._decide_all,
    "funder": funder._allocate_all,
}


class PaperHeuristic(Policy):
    """The paper's rule for each role, deciding from observations alone."""

    views = {"provider": "provider_brief"}  # noqa: RUF012

    def reset(self, seats: Seats) -> np.ndarray | None:
        return _BY_ROLE[seats.role].new_memory(seats)

    def act(self, observations: Observations, memory: np.ndarray | None) -> np.ndarray:
        return _BY_ROLE[observations.role].act(observations, memory)

    def bound(
        self, records: np.ndarray, memory: Any, seats: Seats
    ) -> tuple[np.ndarray, Callable[[], None]] | None:
        """As a `CompiledPolicy`'s, for views without a case study's fields, where `act` is one kernel."""
        role, layout = seats.role, seats.layout
        if role not in _KERNELS or has_declarations(layout):
            return None
        actions = np.empty(
            (len(seats), *layout.action_shape(role)), np.int64 if role == "regulator" else np.float32
        )
        decide = direct(_KERNELS[role].bound(records, memory, actions))

        def act() -> None:
            actions.fill(-1)  # a funder's rule sets only the entries of what it funds
            decide()

        return actions, act
