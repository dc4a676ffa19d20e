"""Capacity: a company evaluator can run only so many trials, and the biggest spenders get most of them."""

from evaleco_env.engine.compiled import rule, scratch
from evaleco_env.engine.terms import NONE
from evaleco_env.games.common.vectors import copy
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World


@rule
def ration_trials(world: World, params: Params) -> None:
    """Cut the orders down. Everyone keeps one trial, and each further one goes to the highest average."""
    providers = world.providers
    ordered = scratch(providers.submissions)
    copy(ordered, providers.submissions)
    copy(providers.submissions, params.present)
    for _ in range(params.evaluator_capacity - params.provider_count):
        winner, best_claim = NONE, -1.0
        for p in world.precedence:
            if providers.submissions[p] < ordered[p]:
                means = 1.0 if params.equal_rations else providers.revenue[p] + params.discretionary_budget[p]
                if means / providers.submissions[p] > best_claim:
                    winner, best_claim = p, means / providers.submissions[p]
        if winner == NONE:
            break
        providers.submissions[winner] += 1
