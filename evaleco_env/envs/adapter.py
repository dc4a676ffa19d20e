"""The base of every environment."""

import copy
from collections.abc import Sequence
from typing import Self

from evaleco_env.envs.game import Game, Recipe


class Adapter:
    """The base of every environment: the game behind it, and what they all offer beyond their API."""

    _game: Game

    @property
    def max_cycles(self) -> int | None:
        """A cap on steps, which only truncates."""
        return self._game.max_cycles

    @max_cycles.setter
    def max_cycles(self, steps: int | None) -> None:
        self._game.max_cycles = steps

    def fork(self, seed: int | Sequence[int]) -> Self:
        """A copy that continues from here with another seed's luck. `copy.deepcopy` keeps the same luck."""
        self._game.require_started()
        forked = copy.deepcopy(self)
        forked._game.change_luck(seed)
        return forked

    def _rebuilt(self, recipe: Recipe) -> Self:
        """A new, unstarted environment of the same kind."""
        raise NotImplementedError
