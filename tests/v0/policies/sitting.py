"""A heuristic in one seat of the default world, shown observations that a test writes by hand."""

import numpy as np

from baselines import Heuristic
from evaleco_env import Observations, Seats, make_config
from evaleco_env.engine.seat import seats_of


class Sitting:
    def __init__(self, agent, condition="baseline", key=0, **settings):
        self.seat = seats_of(make_config(condition, **settings))[agent]
        self.seats = Seats((self.seat,), np.zeros(1, int), np.full(1, key, np.uint64))
        self.memory = Heuristic().reset(self.seats)

    def decide(self, **fields):
        """Its named decision on seeing these fields, in real units, and zeros in all the others."""
        layout = self.seat.layout.observations[self.seat.role]
        vectors = np.zeros((1, layout.length), np.float32)
        for name, value in fields.items():
            part = layout.slices[name]
            vectors[0, part.start : part.stop] = np.broadcast_to(value, part.shape).ravel() / part.unit
        actions = Heuristic().act(Observations(vectors, self.seats, lambda row: []), self.memory)
        return self.seat.decode(actions[0])
