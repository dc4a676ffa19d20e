"""One seed of a trace, seen from the graded seat. A team's rewards are its mean."""

import numpy as np

from evaleco_env.engine.task import Task
from evaleco_env.engine.trace import Trace


class Episode:
    """`episode["market_share"]` is [round, P]. Round 0 comes before any decision."""

    def __init__(self, trace: Trace, row: int, task: Task) -> None:
        self.trace, self.row, self.task, self.agent = trace, row, task, task.seat
        self.role, _, number = task.seat.partition("_")
        self.index = int(number)
        self.rewards: np.ndarray = task.earned(trace)[row]  # [step]; step 0 plays round 1

    def __getitem__(self, quantity: str) -> np.ndarray:
        return self.trace.quantities[quantity][self.row]
