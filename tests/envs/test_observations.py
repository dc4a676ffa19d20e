"""What seats see, and what they must not."""

import numpy as np
import pytest
from gymnasium.spaces import Box

from evaleco_env import CONDITIONS, ecosystem_v0
from evaleco_env.games.v0.views.extra_fields import EXTRAS
from evaleco_env.games.v0.views.observe import VIEWS
from tests.envs.helpers import (
    EVERY_ROLE,
    ROLES,
    STEPS,
    each_kind_of_condition,
    episode,
    every_condition,
    same,
    started,
)


def wild_actions(env, rng):
    """Random in half of the worlds, and at the corners of the box in the others."""
    actions = {}
    for role, space in env.action_spaces.items():
        shape = (env.num_worlds, len(env.agents[role]), *space.shape)
        actions[role] = rng.uniform(-1, 1, shape) if space.shape else rng.integers(space.n, size=shape)
        if space.shape:
            actions[role][::2] = np.sign(actions[role][::2])
            actions[role][0], actions[role][2] = -1, 1
    return actions


def is_inside(values, space):
    return values.dtype == np.float32 and ((space.low <= values) & (values <= space.high)).all()


@every_condition
def test_observations_and_states_stay_in_bounds_to_the_last_step(condition):
    env, rng = ecosystem_v0.batched_env(16, condition), np.random.default_rng(0)
    seen = [(env.reset(0)[0], env.state())]
    for _ in range(STEPS):
        observations, rewards, terminated, _, infos = env.step(wild_actions(env, rng))
        seen.append((infos.get("final_obs", observations), infos.get("final_state", env.state())))
        assert all(np.isfinite(each).all() for each in rewards.values())
    assert terminated.all()
    for observations, state in seen:
        assert is_inside(state, env.state_space)
        assert all(is_inside(observations[role], space) for role, space in env.observation_spaces.items())


@each_kind_of_condition
def test_every_writer_sets_every_entry(condition):
    for steps in (0, 21):
        engine = started(condition, steps=steps)._simulation.engine
        for role, (_, write, _) in {**VIEWS, "extra": EXTRAS.view}.items():
            vector = engine.layout.views.get(role, engine.layout.extra)
            seats = np.arange(engine.layout.seat_counts.get(role, 1))
            entries = np.full((len(seats), vector.record_length), np.nan, np.float32)
            records = vector.as_records(entries)
            write(records, engine.worlds, engine.params, seats * 0, seats)
            assert [name for name in records.dtype.names if np.isnan(records[name]).any()] == []


@every_condition
def test_spaces_exist_before_reset_and_match_across_conditions(condition):
    env, everyone = ecosystem_v0.parallel_env(condition), ecosystem_v0.parallel_env(EVERY_ROLE)
    assert env.agents == ecosystem_v0.env(condition).agents == []
    may_append = CONDITIONS[condition].group in ("repair", "beyond", "study")

    def matches(space, usual):
        start = slice(usual.shape[0] if may_append else None)
        return Box(space.low[start], space.high[start], dtype=space.dtype) == usual

    assert matches(env.state_space, everyone.state_space)
    for agent in env.possible_agents:
        assert matches(env.observation_space(agent), everyone.observation_space(agent))
        if agent.startswith("provider") and env.config.safety_declarations:
            assert matches(env.action_space(agent), everyone.action_space(agent))
        else:
            assert env.action_space(agent) == everyone.action_space(agent)


@each_kind_of_condition
def test_nobody_joins_or_leaves_and_infos_keep_their_form(condition):
    def form(infos):
        return {agent: {k: (type(v), np.shape(v)) for k, v in info.items()} for agent, info in infos.items()}

    env = ecosystem_v0.parallel_env(condition)
    (_, first_infos), *steps = episode(env, 0)
    for t, (*dicts, _) in enumerate(steps, 1):
        assert all(list(each) == env.possible_agents for each in dicts)
        assert set(dicts[2].values()) == {t == STEPS} and not any(dicts[3].values())
        assert form(dicts[4]) == form(first_infos)
    assert len(steps) == STEPS and env.agents == []
    for agent, info in first_infos.items():
        assert ("action_mask" in info) == (env.action_space(agent).shape == ())
    env.reset()
    assert env.agents == env.possible_agents and env.agents is not env.possible_agents


@pytest.mark.parametrize(("cap", "terminated"), [(3, False), (4, True)])
def test_max_cycles_truncates_unless_the_game_ends_anyway(cap, terminated):
    env = ecosystem_v0.parallel_env(rounds=5)
    env.max_cycles = cap
    _, *steps = episode(env, 0)
    assert len(steps) == cap
    assert (steps[-1][2]["funder_0"], steps[-1][3]["funder_0"]) == (terminated, not terminated)


def test_a_provider_sees_itself_first_and_rows_belong_to_their_agents():
    env = ecosystem_v0.parallel_env()
    observations, rewards, _, _, infos, _ = episode(env, 0, 6)[-1]
    shares = env.seat("regulator_0").read(observations["regulator_0"])["share"]
    for p in range(6):
        agent = f"provider_{p}"
        assert env.seat(agent).name == env.config.providers[p].name
        assert same(env.seat(agent).read(observations[agent])["share"], np.roll(shares, -p))
        assert rewards[agent] == infos[agent]["share"] == pytest.approx(shares[p])


HIDDEN = ["providers.capability", "evaluator.scoring_weights", "market.satisfaction", "market.welfare"]
HIDDEN += ["market.incident_cost", "consumers.satisfaction", "consumers.belief", "consumers.trust"]
PRIVATE = ["portfolio", "orientation", "focus", "belief", "signal", "funding"]


@pytest.mark.parametrize("path", HIDDEN + [f"providers.{field}" for field in PRIVATE])
def test_nobody_sees_what_is_hidden_or_private_to_another(path):
    env = started(EVERY_ROLE, steps=10)
    game, (actor, field) = env._simulation, path.split(".")

    def views():
        vectors = [vector for role in ROLES for vector in game.observe(role)[0]]
        return {agent: (vector, env.events(agent)) for agent, vector in zip(env.agents, vectors, strict=True)}

    before = views()
    game.engine.worlds[actor][field][(0,) if path in HIDDEN else (0, 2)] += 0.01
    changed = [agent for agent, view in views().items() if not same(view, before[agent])]
    assert changed == ([] if path in HIDDEN else ["provider_2"])
