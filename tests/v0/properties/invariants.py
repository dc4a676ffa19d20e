"""What must hold in any world, after any actions. `Watched` plays a batch and checks it on every step."""

import numpy as np

from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.terms import DISCRETE_ROLES, NONE, ROLES
from evaleco_env.envs.batched import BatchedEnv
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.games.common.actions import NO_MOVE, lever_and_target
from evaleco_env.games.v0.rules.funders import BUDGET_UNITS_PER_DOLLAR, STEADY_HORIZON
from tests.v0.properties.random_worlds import extreme_actions

ROUNDING = 1e-9


def batch_of(configs, worlds=None, agents=ROLES):
    """Random worlds hold idle settings, which are refused only if somebody is taken to have chosen them."""
    scenarios = tuple(Scenario.of("baseline", config.stating(())) for config in configs)
    return BatchedEnv(SimulationSpec(scenarios, agents, num_worlds=worlds or len(configs)), None)


def require(what, holds):
    """`holds` has a leading world axis."""
    assert holds.all(), f"Not so in world {np.argwhere(~holds)[0].tolist()}: {what}"


def float_fields(records, path=""):
    for name in records.dtype.names:
        if records[name].dtype.names:
            yield from float_fields(records[name], f"{path}{name}.")
        elif records[name].dtype.kind == "f":
            yield path + name, records[name]


def check_worlds(engine):
    batch, worlds, present = engine.batch, engine.worlds, engine.batch.present
    for name, values in float_fields(worlds):
        require(f"{name} is finite", np.isfinite(values))
    for name, sums in {
        "market shares": batch.market_share.sum(axis=1),
        "shares within a segment": batch.segment_share.sum(axis=1),
        "segments' fractions": batch.segment_fraction.sum(axis=1),
        "portfolios": np.where(present, batch.portfolio.sum(axis=2), 1),
        "beliefs": np.where(present[..., None], batch.belief.sum(axis=3), 1),
    }.items():
        require(f"{name} sum to 1", abs(sums - 1) < ROUNDING)
    for name in (
        *("market_share", "segment_share", "portfolio", "capability", "score", "benchmark_score"),
        *("satisfaction", "market_satisfaction", "trust", "attention", "stakes", "orientation"),
    ):
        values = getattr(batch, name)
        require(f"{name} is from 0 to 1", (values >= 0) & (values <= 1 + ROUNDING))
    require("an absent provider has no users", present | (batch.market_share == 0))
    require("a funder divides no more than its budget", batch.stakes.sum(axis=2) <= 1 + ROUNDING)
    require("an absent provider has no funder", present[:, None] | (batch.stakes[..., :-1] == 0))
    granted = (batch.stakes[..., :-1] * batch.funder_budget[..., None]).sum(axis=1) * BUDGET_UNITS_PER_DOLLAR
    require("a provider gets no more than was granted", batch.funding <= granted * (1 + ROUNDING))
    active = (batch.benchmark_status == 1).sum(axis=1)
    most = engine.params["max_benchmarks"][engine.config_of]
    require("the suite is neither empty nor too large", (active >= 1) & (active <= most))


def check_inside(name, vectors, space):
    require(f"{name} is inside its space", (vectors >= space.low) & (vectors <= space.high))


def check_moves(batch, role, moves, masks, masked_before, takes_part):
    """A move is counted as masked exactly if its mask was 0, and a lever is pulled exactly if it was 1."""
    is_legal = np.take_along_axis(masks, moves[:, None], axis=1)[:, 0] == 1
    masked = (batch.masked_levers if role == "regulator" else batch.masked_suite_moves) - masked_before
    require(f"the {role}'s mask is what the rules honour", masked == (takes_part & ~is_legal))
    if role == "regulator":
        levers = np.array([lever_and_target(move, batch.present.shape[1]) for move in range(masks.shape[1])])
        pulled = np.stack([batch.intervention, batch.intervention_target], axis=1)
        require("a legal lever is pulled", pulled == np.where(is_legal[:, None], levers[moves], NONE))
        require("doing nothing is legal", masks[:, NO_MOVE] == 1)


class Watched:
    def __init__(self, configs, seed, worlds=None, agents=ROLES):
        self.env, self.rng = batch_of(configs, worlds, agents), np.random.default_rng(seed)
        self.game = self.env._simulation
        self.env.reset(seed)
        params = self.game.engine.params[self.game.engine.config_of]
        # Steady funding follows the curve of the paper's 40 rounds however long the game is.
        is_capped = ~params["steady_funding"] | (params["rounds"] <= STEADY_HORIZON)
        self.deployable = np.where(is_capped[:, None], params["deployable"], np.inf)  # [W, F]
        self.paid = np.zeros_like(self.deployable)
        self.check()

    def check(self):
        check_worlds(self.game.engine)
        check_inside("the state", self.game.state(), self.env.state_space)
        for role, space in self.env.observation_spaces.items():
            check_inside(f"the {role}'s observation", self.game.observe(role), space)
            require(f"the {role}'s reward is finite", np.isfinite(self.game.rewards(role)))

    def step(self):
        """It drives the game itself, so that a last round is checked before its world starts again."""
        game, batch, actions = self.game, self.game.engine.batch, extreme_actions(self.rng, self.env)
        masks = {role: game.action_masks(role)[:, 0] for role in DISCRETE_ROLES if role in actions}
        masked = {"regulator": batch.masked_levers.copy(), "evaluator": batch.masked_suite_moves.copy()}
        scores = batch.benchmark_score.copy()
        game.step(actions)
        self.check()
        for role, mask in masks.items():
            check_moves(batch, role, actions[role][:, 0], mask, masked[role], self.env.present[role][:, 0])
        require("a published score never falls", batch.benchmark_score >= scores)
        self.paid += batch.stakes.sum(axis=2) * batch.funder_budget
        require("no funder pays out more than it may deploy", self.paid <= self.deployable * (1 + ROUNDING))

        ended = np.flatnonzero(game.endings()[0])
        if len(ended):
            game.reset(worlds=ended)
            self.paid[ended] = 0
            self.check()
