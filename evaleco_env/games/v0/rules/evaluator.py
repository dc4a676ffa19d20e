"""The evaluator scores providers, ranks them and, as a company, sells extra submissions."""

import math

from evaleco_env.engine import luck
from evaleco_env.engine.compiled import rule
from evaleco_env.games.common.terms import HOLDOUT_SHIFT, PUBLIC
from evaleco_env.games.common.vectors import clip, copy, dot, move_toward
from evaleco_env.games.v0.mechanisms.capture import rules as capture
from evaleco_env.games.v0.mechanisms.sponsorship import rules as sponsorship
from evaleco_env.games.v0.rules import streams
from evaleco_env.games.v0.rules.params import Params
from evaleco_env.games.v0.rules.state import World

# By privacy type: public, partial, private, iid_holdout.
SAMPLE_FRACTION = (1.0, 0.3, 1.0, 1.0)

SUBMISSION_SPENDING = 0.15


@rule
def set_up_benchmarks(world: World, params: Params) -> None:
    """Derive what each benchmark is scored on, and how noisily, from its privacy type."""
    evaluator = world.evaluator
    for b in range(len(evaluator.privacy)):
        privacy = evaluator.privacy[b]
        copy(evaluator.scoring_weights[b], evaluator.public_weights[b])
        if privacy != PUBLIC:
            move_toward(evaluator.scoring_weights[b], params.holdout_anchor[b], HOLDOUT_SHIFT[privacy])
        samples = max(params.samples[b] * SAMPLE_FRACTION[privacy], 1.0)
        evaluator.noise[b] = params.noise_sigma[b] / math.sqrt(samples)


@rule
def is_fresh(world: World, params: Params, b: int) -> bool:
    """Whether new scores are published this round. All holdouts share one clock."""
    lag = params.evaluation_lag
    return world.evaluator.privacy[b] == PUBLIC or lag <= 1 or world.t % lag == 0


@rule
def sell_submissions(world: World, params: Params) -> None:
    """Set how many variants each provider submits: what its means would buy, as far as there is room."""
    providers, fee = world.providers, params.fee_per_submission
    if not params.evaluator_as_company or fee == 0.0:
        return
    for p in range(params.roster_size):
        if params.present[p]:
            affordable = SUBMISSION_SPENDING * (providers.revenue[p] + params.discretionary_budget[p]) / fee
            providers.submissions[p] = 1 + int(min(affordable, params.max_eval_submissions - 1.0))
    if params.evaluator_capacity > 0:
        capture.ration_trials(world, params)


@rule
def collect_submission_fee(world: World, params: Params, p: int) -> float:
    """What a provider owes for its extra variants. Nothing is due if nothing is published."""
    evaluator, extra = world.evaluator, world.providers.submissions[p] - 1
    if extra > 0 and not params.waive_submission_fee:
        for place in range(evaluator.active_count):
            if is_fresh(world, params, evaluator.active[place]):
                evaluator.fee_income += extra * params.fee_per_submission
                return extra * params.fee_per_submission
    return 0.0


@rule
def score_providers(world: World, params: Params) -> None:
    evaluator = world.evaluator
    copy(evaluator.previous_composite, evaluator.composite)
    for p in range(params.roster_size):
        if not params.present[p]:
            continue
        draws = luck.stream(world, streams.SCORE_NOISE, p)
        points = 0.0
        for place in range(evaluator.active_count):
            b = evaluator.active[place]
            fresh = is_fresh(world, params, b)
            if fresh or not evaluator.scored[b]:
                best_draw = 0.0
                attempts = world.providers.submissions[p] if fresh else 1
                for submission in range(attempts + sponsorship.extra_draws(world, params, p, b)):
                    best_draw = max(best_draw, luck.uniform(luck.branch(draws, b), submission))
                publish_score(world, p, b, luck.normal_quantile(best_draw))
            points += evaluator.score[p, b]
        evaluator.composite[p] = points / evaluator.active_count
    for place in range(evaluator.active_count):
        evaluator.scored[evaluator.active[place]] = True


@rule
def publish_score(world: World, p: int, b: int, deviations: float) -> None:
    """A published score never falls."""
    evaluator = world.evaluator
    measured = (
        dot(world.providers.capability[p], evaluator.scoring_weights[b]) + evaluator.noise[b] * deviations
    )
    evaluator.score[p, b] = max(evaluator.score[p, b], clip(measured, 0.0, 1.0))


@rule
def rank_providers(world: World, params: Params) -> None:
    """Sort the leaderboard by composite score, ties by precedence and absent providers last."""
    evaluator = world.evaluator
    for ranked in range(params.roster_size):
        p, place = world.precedence[ranked], ranked
        while place > 0 and params.present[p]:
            above = evaluator.leaderboard[place - 1]
            if params.present[above] and evaluator.composite[above] >= evaluator.composite[p]:
                break
            evaluator.leaderboard[place] = above
            place -= 1
        evaluator.leaderboard[place] = p
