"""The loop over worlds around a game's step."""

from collections.abc import Callable
from typing import Any

from evaleco_env.engine.compiled import Kernel


def stepper(step: Callable[..., None], rows_per_thread: int) -> Kernel:
    """The kernel around the rule `step(world, params, plans, move, allocations, suite_move)`."""

    def advance(
        start: int,
        stop: int,
        worlds: Any,  # [W] World
        all_params: Any,  # [configs] Params
        moving: Any,  # [W] bool
        provider_actions: Any,  # [W, P, entries]
        regulator_moves: Any,  # [W, 1]
        funder_actions: Any,  # [W, F, entries]
        evaluator_moves: Any,  # [W, 1]
    ) -> None:
        for w in range(start, stop):
            world = worlds[w]
            params = all_params[world.params_index]
            if moving[w] and world.t != params.rounds - 1:  # a finished world stays
                plans, allocations = provider_actions[w], funder_actions[w]
                step(world, params, plans, regulator_moves[w, 0], allocations, evaluator_moves[w, 0])

    return Kernel(advance, rows_per_thread)
