"""`rl:pretrained`: the provider networks that come with evaleco. docs/training.md says how they were made."""

from pathlib import Path

import numpy as np

from evaleco_env import Observations, Policy, Seats

from .checkpoint import load_policy

NAME = "pretrained"
FOLDER = Path(__file__).parent / NAME
LEADER = 0  # the seat


class Pretrained(Policy):
    """A specialist in the first seat, and in the others a network that learned by self-play."""

    def __init__(self) -> None:
        self._leader, self._rival = (load_policy(FOLDER / part) for part in ("leader", "rival"))

    def reset(self, seats: Seats) -> None:
        for network in (self._leader, self._rival):
            network.reset(seats)  # raises if it does not fit; neither has a memory

    def act(self, observations: Observations, memory: None) -> np.ndarray:
        leads = observations.seats.each(lambda seat: seat.index == LEADER)
        if leads.all() or not leads.any():
            return (self._leader if leads[0] else self._rival).act(observations, None)
        return np.where(
            leads[:, None], self._leader.act(observations, None), self._rival.act(observations, None)
        )


def trained_policy(name: str) -> Policy:
    """What follows `rl:`. A folder of your own that is called pretrained is `rl:./pretrained`."""
    return Pretrained() if name == NAME else load_policy(name)
