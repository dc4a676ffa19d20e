"""`rl:pretrained`: the networks that come with evaleco. docs/training.md says how they were made.

The curves stored with v0's two are of the first 100 and 40 held-out seeds. They picked no checkpoint.
"""

from functools import cache, partial
from pathlib import Path

import numpy as np

from evaleco_env import Observations, Policy, PolicyError, Seat, Seats

from .checkpoint import load_policy
from .network import TrainedPolicy

NAME = "pretrained"
FOLDER = Path(__file__).parent / NAME
NETWORKS = {
    "ecosystem_v0": {"provider_0": "pretrained/leader", "provider": "pretrained/rival"},
    "ecosystem_v1": {"provider": "pretrained_v1/provider", "regulator": "pretrained_v1/regulator"},
}
"""By game, then by agent or role. Where a role has several, none has a memory."""
VETERAN = {"ecosystem_v1": {role: f"pretrained_veteran/{role}" for role in ("provider", "regulator")}}
"""`rl:veteran` sits in the benchmark's held-out scenarios, so it never changes.

It is `evaleco train --game v1` with `--steps 5000000`, and with `--seat regulator_0 --steps 3000000 --hyper
paired_with=heuristic`.
"""


@cache
def _loaded(folder: str) -> TrainedPolicy:
    return load_policy(FOLDER.parent / folder)


def _folder_for(name: str, seat: Seat) -> str:
    game = seat.layout.game.id
    folders = (NETWORKS if name == NAME else VETERAN).get(game, {})
    if seat.role not in folders:
        who = "an evaluator" if seat.role == "evaluator" else f"a {seat.role}"
        raise PolicyError(f"rl:{name} has no network for {who} of {game}.")
    return folders.get(seat.agent, folders[seat.role])


class Pretrained(Policy):
    """In each seat, the network that was trained for it."""

    def __init__(self, name: str = NAME) -> None:
        self._folder_for = partial(_folder_for, name)

    def for_seat(self, seat: Seat) -> Policy:
        """That network, which says how it was trained."""
        return _loaded(self._folder_for(seat))

    def reset(self, seats: Seats) -> np.ndarray | None:
        folders = set(map(self._folder_for, seats.distinct))
        memories = [_loaded(folder).reset(seats) for folder in folders]  # each raises if it does not fit
        return memories[0]

    def act(self, observations: Observations, memory: np.ndarray | None) -> np.ndarray:
        seats = observations.seats
        folders = list(map(self._folder_for, seats.distinct))
        if len(set(folders)) == 1:
            return _loaded(folders[0]).act(observations, memory)
        actions = np.empty((len(seats), seats.layout.action_sizes[seats.role]), np.float32)
        for folder in set(folders):
            (rows,) = np.array([each == folder for each in folders])[seats.seat_of].nonzero()
            actions[rows] = _loaded(folder).act(observations, None, rows)
        return actions


def trained_policy(name: str) -> Policy:
    """What follows `rl:`. A folder of your own that is called pretrained is `rl:./pretrained`."""
    return Pretrained(name) if name in (NAME, "veteran") else load_policy(name)
