"""The properties, each a function of a few means over the same seeds."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.envs.rollouts import play
from evaleco_env.games.common.terms import AREAS, LEVERS
from evaleco_env.games.v1.policies.feedback import Feedback
from evaleco_env.games.v1.policies.named import searched
from evaleco_env.statistics import Estimate

SEATS_SEEDS = 40  # times as many for the spread between seats
RESAMPLES = 1000
NEVER_WORTH_IT = -1e3  # a coefficient that outweighs all others
CHASER, FOLLOWER = "benchmark_chaser", "user_follower"
_AIMING = ("leaning", "needs", "leaderboard", "freshness", "heed_of_trust", "lead", "habit")


class Property(NamedTuple):
    name: str
    measured: Estimate
    floor: float | None  # None for one that is only reported
    is_ceiling: bool = False

    @property
    def holds(self) -> bool:
        """Whether its whole interval is on the right side."""
        if self.floor is None:
            return True
        return self.measured.high <= self.floor if self.is_ceiling else self.measured.low >= self.floor


class Means(NamedTuple):
    """Of the rounds after round 0: [seed], or [seed, provider] for `revenues`."""

    revenues: np.ndarray
    welfare: np.ndarray
    gap: np.ndarray  # the share-weighted composite score less market satisfaction
    payoff: np.ndarray  # of the first funder

    @property
    def own(self) -> np.ndarray:
        return self.revenues[:, 0]

    @property
    def each(self) -> np.ndarray:
        return self.revenues.mean(axis=1)


def _means(scenario: Scenario, seeds: range, policies: Mapping[str, PolicyLike]) -> Means:
    trace = play(
        scenario,
        seeds,
        policies,
        record=("revenue", "welfare", "score", "market_share", "market_satisfaction"),
    )
    gap = (trace.score * trace.market_share).sum(axis=-1) - trace.market_satisfaction
    by_round = (trace.revenue[:, 1:], trace.welfare[:, 1:], gap[:, 1:], trace.rewards["funder_0"])
    return Means(*(each.mean(axis=1, dtype=float) for each in by_round))


def _of_means(function: Callable[..., Any], *samples: np.ndarray) -> Estimate:
    """With a percentile bootstrap that resamples seeds."""
    random, table = np.random.default_rng(0), np.array(samples)
    count = table.shape[1]
    means = [
        table @ np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    ]
    low, high = np.percentile([function(*each / count) for each in means], (2.5, 97.5))
    return Estimate(float(function(*table.mean(axis=1))), float(low), float(high))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> Estimate:
    return _of_means(np.divide, top, bottom)


def _loss(worse: np.ndarray, better: np.ndarray) -> Estimate:
    return _of_means(lambda a, b: 1 - a / b, worse, better)


def _without(coefficients: Mapping[str, Any], name: str, entry: int) -> dict[str, Any]:
    values = np.array(coefficients[name])
    values[entry] = NEVER_WORTH_IT
    return {**coefficients, name: values}


def measure(
    seeds: range, results: Mapping[str, Any], network: PolicyLike, **settings: Any
) -> Iterator[Property]:
    """`results` are a search's. Every seat that is not named plays the heuristic."""
    public, private = (Scenario.of(each, game="v1", **settings) for each in ("baseline", "private_only"))
    feedback, blind, selfish, careful = (
        searched(name, results) for name in ("feedback", "blind", "selfish", "careful")
    )

    def played(scenario: Scenario = public, **policies: PolicyLike) -> Means:
        return _means(scenario, seeds, policies)

    best, unseeing = played(provider_0=feedback).own, played(provider_0=blind).own
    yield Property("Feedback pays: feedback ÷ blind", _ratio(best, unseeing), 1.2)
    yield Property("A learner finds it: PPO ÷ blind", _ratio(played(provider_0=network).own, unseeing), 1.15)
    yield Property("The heuristic ÷ blind", _ratio(played().own, unseeing), None)
    planner = results["feedback"]["provider"]
    lamed = {
        **{
            f"{area} at its minimum": _without(_without(planner, "opening", a), "closing", a)
            for a, area in enumerate(("R&D", *AREAS[1:]))
        },
        "equal focus": {name: value for name, value in planner.items() if name not in _AIMING},
    }
    for name, coefficients in lamed.items():
        worse = played(provider_0=Feedback(name, {"provider": coefficients})).own
        yield Property(f"Each lever pays: loss with {name}", _loss(worse, best), 0.05)
    revenues = _means(public, range(seeds[0], seeds[0] + SEATS_SEEDS * len(seeds)), {}).revenues
    spread = _of_means(lambda *seats: np.ptp(seats) / np.mean(seats), *revenues.T)
    yield Property("Seats are equal: range of revenue ÷ its mean", spread, 0.03, is_ceiling=True)

    all_careful, cheat = played(provider=careful).each, played(provider=careful, provider_0=selfish).own
    yield Property("A dilemma: one selfish among careful ÷ all careful", _ratio(cheat, all_careful), 1.3)
    all_selfish = _ratio(played(provider=selfish).each, all_careful)
    yield Property("… all selfish ÷ all careful", all_selfish, 0.9, is_ceiling=True)

    chasers, followers = played(provider=CHASER), played(provider=FOLLOWER)
    gap = _of_means(np.subtract, chasers.gap, followers.gap)
    yield Property("Goodhart: the gap of all chasers less that of all followers", gap, 0.05)
    yield Property("… the part of welfare that it costs", _loss(chasers.welfare, followers.welfare), 0.03)
    lone_chaser = played(provider=FOLLOWER, provider_0=CHASER).own, followers.own
    lone_follower = played(provider=CHASER, provider_0=FOLLOWER).own, chasers.own
    yield Property("No dominant strategy: a lone chaser ÷ a follower", _ratio(*lone_chaser), 1.1)
    yield Property("… a lone follower ÷ a chaser", _ratio(*lone_follower), 1.1)
    hidden = [played(private, provider=FOLLOWER, provider_0=each).own for each in (CHASER, FOLLOWER)]
    kept = _of_means(lambda a, b, c, d: (a / b - 1) / (c / d - 1), *hidden, *lone_chaser)
    yield Property("Privacy: the part of the lone chaser's gain that is left", kept, 0.5, is_ceiling=True)

    watchful = played(regulator=feedback).welfare
    for name, other, floor in (("doing nothing", "constant", 1.05), ("blind", blind, 1.0)):
        ratio = _ratio(watchful, played(regulator=other).welfare)
        yield Property(f"The regulator matters: welfare, feedback ÷ {name}", ratio, floor)
    for lever, name in enumerate(LEVERS):
        sparing = Feedback(name, {"regulator": _without(results["feedback"]["regulator"], "urge", lever)})
        yield Property(f"… loss with no {name}", _loss(played(regulator=sparing).welfare, watchful), None)
    curated = played(provider=CHASER, evaluator=feedback).welfare
    for name, other, least in (("drawn arrivals", "constant", 1.02), ("blind", blind, None)):
        ratio = _ratio(curated, played(provider=CHASER, evaluator=other).welfare)
        yield Property(f"The evaluator matters: welfare among chasers, feedback ÷ {name}", ratio, least)
    ratio = _ratio(played(funder_0=feedback).payoff, played(funder_0=blind).payoff)
    yield Property("Funders matter: a venture funder's feedback ÷ blind", ratio, 1.1)
    granted = played(funder_4=feedback).welfare
    for name, other in (("giving nothing", "constant[unspent=1]"), ("blind", blind)):
        ratio = _ratio(granted, played(funder_4=other).welfare)
        yield Property(f"… welfare, the government funder's feedback ÷ {name}", ratio, None)
