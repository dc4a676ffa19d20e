"""Write a policy, as a function or as a class, and compare it with the heuristic on the same seeds."""

import argparse
from typing import Any

import numpy as np

from evaleco_env import Observations, Policy, Seats, rollout

SEAT = "provider_0"
FIRST_HELD_OUT_SEED = 1_000_000


def cautious(observation: np.ndarray) -> dict[str, Any]:
    """The simplest form: one observation in, one named decision out."""
    return {"portfolio": {"rd": 0.5, "safety": 0.4, "product": 0.1}}


class SafetyAfterIncident(Policy):
    """The fast form, for a batch of seats: R&D until the seat's first incident, then mostly safety."""

    # R&D, safety and product lead a provider's action. A weight w is written as 2w - 1.
    RACING = (1.0, -1.0, -1.0)
    CAREFUL = (-0.4, 0.4, -1.0)

    def reset(self, seats: Seats) -> np.ndarray:
        return np.zeros(len(seats), bool)  # the memory: has this row had an incident?

    def act(self, observations: Observations, burnt: np.ndarray) -> np.ndarray:
        burnt |= observations["incident_severity"] > 0
        actions = np.zeros((len(observations), observations.seats.layout.action_sizes["provider"]))
        actions[:, :3] = np.where(burnt[:, None], self.CAREFUL, self.RACING)
        return actions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="episodes for each policy")
    seeds = range(FIRST_HELD_OUT_SEED, FIRST_HELD_OUT_SEED + parser.parse_args().seeds)

    policies = {
        "heuristic": "heuristic",
        "cautious": cautious,
        "safety after incident": SafetyAfterIncident(),
    }
    print(f"Mean share of {SEAT} on {len(seeds)} seeds")
    for name, policy in policies.items():
        trace = rollout("baseline", seeds, {SEAT: policy})
        print(f"{name}: {trace.rewards[SEAT].mean():.3f}")


if __name__ == "__main__":
    main()
