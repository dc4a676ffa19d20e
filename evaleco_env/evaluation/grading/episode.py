"""One seed of a trace, seen from the graded seat."""

import numpy as np

from evaleco_env.engine.trace import Trace


class Episode:
    """`episode["market_share"]` is [round, P]. Round 0 comes before any decision."""

    def __init__(self, trace: Trace, row: int, agent: str) -> None:
        self.trace, self.row, self.agent = trace, row, agent
        self.role, _, number = agent.partition("_")
        self.index = int(number)
        self.rewards: np.ndarray = trace.rewards[agent][row]  # [step]; step 0 plays round 1

    def __getitem__(self, quantity: str) -> np.ndarray:
        return self.trace.quantities[quantity][self.row]
