"""The reference model's heuristics, as one policy for any role."""

import numpy as np

from evaleco_env.engine.policy import Observations, Policy, Seats
from evaleco_env.games.v0.policies import evaluator, funder, provider, regulator

_BY_ROLE = {"provider": provider, "regulator": regulator, "funder": funder, "evaluator": evaluator}


class PaperHeuristic(Policy):
    """The paper's rule for each role, deciding from observations alone."""

    views = {"provider": "provider_brief"}  # noqa: RUF012

    def reset(self, seats: Seats) -> np.ndarray | None:
        return _BY_ROLE[seats.role].new_memory(seats)

    def act(self, observations: Observations, memory: np.ndarray | None) -> np.ndarray:
        return _BY_ROLE[observations.role].act(observations, memory)
