"""How the heuristics choose between providers that are otherwise level."""

import numpy as np

from evaleco_env.engine.policy import Seats
from evaleco_env.engine.seeds import uniform_draws


def tie_ranks(seats: Seats) -> np.ndarray:
    """[rows, P]; the higher wins. It is roster order, unless the world draws its order for each episode."""
    providers = seats.layout.sizes.providers
    ranks = np.tile(-np.arange(providers, dtype=np.float64), (len(seats), 1))
    drawn = seats.each(lambda seat: seat.briefing.random_tie_breaks)
    if drawn.any():
        ranks[drawn] = uniform_draws(seats.keys[drawn], 0, providers)
    return ranks
