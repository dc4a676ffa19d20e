"""Finding the feedback policies and the blind plans, all by one evolution strategy on design seeds."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.policy import Policy, Seats
from evaleco_env.envs.rollouts import play
from evaleco_env.games.common.segments import sizes_of
from evaleco_env.games.common.terms import AREAS
from evaleco_env.games.suite import SUITE
from evaleco_env.games.v1.policies.blind import Blind
from evaleco_env.games.v1.policies.feedback import Feedback
from evaleco_env.games.v1.policies.named import HEURISTIC

DESIGN_SEEDS = (20_000, 100_000)  # from, and up to
PAIRS = 128  # of opposite perturbations in a generation; each pair plays one seed
LEARNING_RATE = 0.4  # in spreads
MOMENTUM, SCALE_KEPT = 0.6, 0.9
AVERAGED = 0.25  # the answer is the mean of this last part of the generations
FURTHEST = 1.3  # a blind table stays within this, or an entry could drift to where nothing moves it back
LAST_SPREAD = 0.3  # a blind provider's perturbations and steps shrink to this part of the first
RUN_OFF_SEEDS = 4096
DECIMALS = 3

Values = Mapping[str, Any]
CHASERS = {"provider": "benchmark_chaser"}


class Search(NamedTuple):
    policy: str
    kind: str  # a role, or a funder's type
    agent: str  # whose reward it raises; a role stands for the mean of all its seats
    generations: int
    spreads: Values  # of the perturbations, by coefficient
    others: Mapping[str, str] = {}
    shape: tuple[int, int] = (0, 0)  # of a blind plan's table
    starts: int = 1  # each gets all the generations, and the best of their results is kept
    track: str = ""  # of the benchmark: the generations then play its training scenarios in turn

    @property
    def episodes(self) -> int:
        return 2 * PAIRS * self.generations * self.starts


_PLANNER = {
    **dict.fromkeys(("opening", "closing", "leaning"), 0.25),
    **dict.fromkeys(("when_large", "needs", "leaderboard", "habit"), 0.6),
    **dict.fromkeys(("when_alarmed", "freshness", "lead", "heed_of_trust"), 1.2),
    "tolerance": 0.04,
    "smoothing": 0.12,
}
_WATCHDOG = {
    **{"urge": 0.15, "per_evidence": 0.5, "per_time_left": 0.15, "per_share": 0.1},
    **{"memory": 0.05, "drift": 0.015, "shock": 0.1},
}
_INVESTOR = dict.fromkeys(("share", "growth", "attention", "sanctioned", "known_hazard", "funding"), 0.7)
_TABLE = {"table": 0.4}
SEARCHES = (
    Search("feedback", "provider", "provider_0", 120, _PLANNER),
    Search("blind", "provider", "provider_0", 300, _TABLE, shape=(7, 25), starts=2, track="provider"),
    Search("blind_team", "provider", "provider", 150, _TABLE, shape=(7, 25), starts=2, track="team"),
    Search("selfish", "provider", "provider_0", 120, _PLANNER),
    Search("careful", "provider", "provider", 120, _PLANNER),
    Search("feedback", "regulator", "regulator_0", 80, _WATCHDOG),
    Search("blind", "regulator", "regulator_0", 250, _TABLE, shape=(40, 6), starts=3, track="regulator"),
    Search("feedback", "vc", "funder_0", 40, _INVESTOR | {"composite": 4.0}),
    Search("feedback", "gov", "funder_4", 40, _INVESTOR),
    Search("blind", "funder", "funder_0", 40, _TABLE, shape=(2, 6)),
    Search(
        "feedback", "evaluator", "evaluator_0", 20, {"haste": 0.3, "choosing": 1, "novelty": 0.2}, CHASERS
    ),
    Search("blind", "evaluator", "evaluator_0", 80, _TABLE, CHASERS, (10, 22), starts=2),
)


class _Population(Feedback):
    """Its coefficients have a leading axis, and each world plays its own."""

    def reset(self, seats: Seats) -> np.ndarray:
        ((kind, coefficients),) = self.coefficients.items()
        memory = Feedback(self.name, {kind: {}}).reset(seats)
        for name, values in coefficients.items():
            memory[name] = values.repeat(len(seats) // len(values), axis=0)
        return memory


def search_all(scenario: Scenario, report: Callable[[Search], None] = lambda _: None) -> dict[str, Any]:
    """By policy and kind, as in found.json."""
    results: dict[str, Any] = {}
    for search in SEARCHES:
        report(search)
        results.setdefault(search.policy, {})[search.kind] = run_search(scenario, search)
    return results


def run_search(scenario: Scenario, search: Search) -> Any:
    """Feedback starts from the heuristic, and a blind plan at random. `selfish` plays against itself."""
    random, is_blind = np.random.default_rng(0), any(search.shape)
    tasks = SUITE.tasks(search.track, held_out=False) if search.track else []
    tasks = [task for task in tasks if SUITE.blind[task.name] == search.policy]
    turns = cycle(tasks)

    def score(seeds: np.ndarray, population: Values, centre: Values) -> np.ndarray:
        if task := next(turns, None):
            tables = population["table"]
            plan = Blind({search.kind: tables.repeat(len(task.seats), axis=0) if tables.ndim > 2 else tables})
            return task.measured(play(task.scenario(), seeds.tolist(), task.lineup(plan), record=()))
        policies: dict[str, Policy | str] = dict(search.others)
        if search.policy == "selfish":
            policies["provider"] = Feedback("selfish", {search.kind: centre})
        if is_blind:
            policies[search.agent] = Blind({search.kind: population["table"]})
        else:
            policies[search.agent] = _Population(search.policy, {search.kind: population})
        rewards = play(scenario, seeds.tolist(), policies, record=()).returns
        return np.mean([each for agent, each in rewards.items() if agent.startswith(search.agent)], axis=0)

    if not is_blind:
        blank = Feedback("heuristic", HEURISTIC).blank(search.kind, sizes_of(scenario.config))
        best = _evolve(score, {name: blank[name].astype(float) for name in search.spreads}, search, random)
        return {name: np.round(values, DECIMALS).tolist() for name, values in best.items()}
    starts = random.uniform(-0.5, 0.5, (search.starts, 1, search.shape[1])).repeat(search.shape[0], axis=1)
    plans = [_evolve(score, {"table": start}, search, random) for start in starts]
    seeds = random.integers(*DESIGN_SEEDS, RUN_OFF_SEEDS)
    best = max(plans, key=lambda plan: sum(score(seeds, plan, plan).mean() for _ in range(len(tasks) or 1)))
    return np.round(best["table"], DECIMALS).tolist()


def _evolve(
    score: Callable[..., np.ndarray], start: Values, search: Search, random: np.random.Generator
) -> Values:
    """Salimans and others (2017), with mirrored sampling and steps scaled as in Adam."""
    ends, spreads = np.cumsum([each.size for each in start.values()]), search.spreads
    spread = np.concatenate([np.full(each.size, spreads[name]) for name, each in start.items()])

    def values_at(points: np.ndarray) -> Values:
        parts = zip(start.items(), np.split(points, ends[:-1], axis=-1), strict=True)
        return {name: part.reshape(points.shape[:-1] + first.shape) for (name, first), part in parts}

    path, (velocity, scale) = (
        [np.concatenate([np.ravel(each) for each in start.values()])],
        np.zeros((2, ends[-1])),
    )
    for generation in range(1, search.generations + 1):
        noise, seeds = random.standard_normal((PAIRS, ends[-1])), random.integers(*DESIGN_SEEDS, PAIRS)
        if any(search.shape):  # half is common to all knots, so that they learn from each other
            own, common = (
                noise.reshape(PAIRS, *search.shape),
                random.standard_normal((PAIRS, 1, search.shape[1])),
            )
            if search.kind == "provider":  # one focus for the whole game, or there is too much to search
                own[..., len(AREAS) :] = own[:, :1, len(AREAS) :]
                spread *= LAST_SPREAD ** (1 / search.generations)
            noise = (own + common).reshape(PAIRS, -1) / 2**0.5
        scores = score(
            np.tile(seeds, 2), values_at(path[-1] + spread * np.vstack([noise, -noise])), values_at(path[-1])
        )
        slope = (scores[:PAIRS] - scores[PAIRS:]) @ noise
        velocity += (1 - MOMENTUM) * (slope - velocity)
        scale += (1 - SCALE_KEPT) * (slope**2 - scale)
        usual = np.sqrt((scale + scale.mean()) / 2 / (1 - SCALE_KEPT**generation))
        point = path[-1] + LEARNING_RATE * spread * velocity / np.maximum(usual, np.finfo(float).tiny)
        path.append(point.clip(-FURTHEST, FURTHEST) if any(search.shape) else point)
    return values_at(np.mean(path[-max(1, int(AVERAGED * search.generations)) :], axis=0))
