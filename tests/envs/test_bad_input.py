"""Mistakes get an error that names the cause, and cost nothing."""

import copy
import re

import numpy as np
import pytest

from evaleco_env import (
    ActionError,
    ConfigError,
    Decisions,
    EpisodeError,
    EvalEcoError,
    Players,
    Policy,
    make_config,
    make_policy,
    rollout,
    wrappers,
)
from evaleco_env.ecosystem_v0 import batched_env, parallel_env
from evaleco_env.ecosystem_v0 import env as aec_env
from tests.envs.helpers import EVERY_ROLE, idle_actions, play_on, same, seat_env, started, vector_env


def cases(table):
    return pytest.mark.parametrize(("message", "mistake"), table.items(), ids=list(table))


@cases(
    {
        "private_only": lambda: parallel_env("privat_only"),
        "no_media": lambda: rollout("private_only+nomedia"),
        "no_funders": lambda: wrappers.ConditionWrapper("no_funder"),
        "provider_0": lambda: seat_env("provider", seat="Provider_0"),
        "provider": lambda: parallel_env(agents="providers"),
        "regulator_0": lambda: rollout(policies={"regulater_0": "random"}),
        "funder_1": lambda: parallel_env().observation_space("funder1"),
        "share": lambda: parallel_env(reward="shares"),
        "welfare": lambda: vector_env("regulator", 2, reward="wellfare"),
        "funder": lambda: batched_env(2, reward={"funders": "welfare"}),
        "heuristic": lambda: rollout(policies={"provider": "heurstic"}),
        "rounds": lambda: parallel_env(round=3),
        "market_share": lambda: rollout(record=["marketshare"]),
        "rgb_array": lambda: aec_env(render_mode="rgb-array"),
        "SameStep": lambda: vector_env("provider", 2, autoreset_mode="same_step"),
        "sanction": lambda: started().encode_action("regulator_0", {"lever": "sanctions"}),
        "Apex AI": lambda: started().encode_action("funder_0", {"providers": {"Apex": 1}}),
        "Hard Coding": lambda: started().encode_action("provider_0", {"focus": {"hard coding": 1}}),
    }
)
def test_an_unknown_name_gets_the_nearest(mistake, message):
    with pytest.raises(EvalEcoError, match=f"Did you mean '{message}'"):
        mistake()


@pytest.mark.parametrize(
    "mistake",
    [
        *(
            lambda config, keyword=keyword: rollout(**{keyword: config})
            for keyword in (
                "condition",
                "seeds",
                "policies",
                "reward",
                "game",
                "task",
                "mechanisms",
                "rounds",
            )
        ),
        lambda config: rollout(config.model_dump()),
        lambda config: rollout(config, task="incumbent"),
        lambda config: rollout(config=[config]),
        lambda config: rollout(policies={"provider": config}),
        lambda config: rollout(record=[config]),
        lambda config: parallel_env(agents=[config]),
        wrappers.ConditionWrapper,
    ],
)
def test_a_config_in_the_wrong_place_is_not_printed_whole(mistake):
    with pytest.raises(ConfigError) as caught:
        mistake(make_config())
    assert len(str(caught.value)) < 600


def test_an_unknown_wrapper_gets_the_nearest():
    with pytest.raises(AttributeError, match="Did you mean 'NoRegulator'"):
        _ = wrappers.NoRegulater


@cases(
    {
        "A seed must be a whole number from 0": lambda: started(seed=-1),
        "not 1.5": lambda: started(seed=1.5),
        "not '12'": lambda: rollout(seeds="12"),
        "There are no seeds": lambda: rollout(seeds=[]),
        "each of the 3 worlds, not 2": lambda: batched_env(3).reset([1, 2]),
        "The number of worlds must be": lambda: vector_env("provider", 0),
        "max_cycles must be a whole number of at least 1": lambda: parallel_env(max_cycles=0),
        "at least one agent": lambda: parallel_env(agents=iter([])),
        "Nobody of the role 'funder'": lambda: parallel_env("no_funders", agents="funder"),
        "only under the condition 'dynamic_evaluator'": lambda: seat_env("evaluator", condition="baseline"),
        "'regulator_0' does not take part": lambda: vector_env(
            "regulator", 2, condition=["baseline", "no_regulator"]
        ),
        "is played by the caller": lambda: parallel_env(policies={"funder": "random"}),
        "plays 'funder' itself": lambda: Players(parallel_env(agents="provider"), {"funder": "random"}),
        "keyed by agent or role": lambda: rollout(policies="random"),
        "Unknown quantity 3": lambda: rollout(record=3),
        "Unknown option 'pace'": lambda: make_policy("random[pace=1]"),
        "each option once": lambda: make_policy("constant[rd=1,rd=0]"),
        "takes no options": lambda: make_policy("baselines:NAMED_POLICIES[a=1]"),
        "No module named 'not_there'": lambda: make_policy("not_there:policy"),
        "shape (1, 6) or (1,)": lambda: rollout(reward=lambda batch: 1.0),
        "returned NaN": lambda: rollout(reward=lambda batch: batch.score * np.nan),
        "observation of funder_0 has shape": lambda: started().seat("funder_0").read(np.zeros(3)),
        "provider_0: rd must be a number from 0 to 1": lambda: started().encode_action(
            "provider_0", {"portfolio": {"rd": 60}}
        ),
        "need a target": lambda: started().encode_action("regulator_0", {"lever": "sanction"}),
    }
)
def test_a_bad_argument_is_named_with_what_was_expected(mistake, message):
    with pytest.raises(EvalEcoError, match=re.escape(message)):
        mistake()


def test_options_for_a_policy_class_without_a_constructor_are_refused_by_name(monkeypatch):
    monkeypatch.setattr("baselines.Fresh", type("Fresh", (Policy,), {}), raising=False)
    with pytest.raises(ConfigError, match="Unknown option 'pace'"):
        make_policy("baselines:Fresh[pace=1]")


BAD_ACTIONS = [
    ("provider_3", np.r_[np.zeros(25), np.nan], "nan at index 25"),
    ("funder_5", np.full(8, np.inf), "inf at index 0"),
    ("provider_3", np.zeros(25), r"shape \(26,\)"),
    ("provider_3", 0.5, r"shape \(26,\)"),
    ("funder_5", [[1], [1, 2]], r"shape \(8,\)"),
    ("funder_5", None, "not None"),
    ("regulator_0", 17, "from 0 to 16"),
    ("regulator_0", -1, "from 0 to 16"),
    ("regulator_0", "audit", "a single whole number"),
    ("evaluator_0", 1.5, "from 0 to 44"),
    ("evaluator_0", np.nan, "from 0 to 44"),
]


@pytest.mark.parametrize(("agent", "action", "expected"), BAD_ACTIONS)
def test_a_bad_action_names_its_agent_and_changes_nothing(agent, action, expected):
    def refuses(env, bad):
        with pytest.raises(ActionError, match=f"{agent}.*{expected}"):
            env.step(bad)

    env = started(EVERY_ROLE, steps=3, agents=["provider_0", agent])
    untouched = copy.deepcopy(env)
    refuses(env, idle_actions(env) | {agent: action})
    assert same(play_on(env, 6), play_on(untouched, 6))

    for other in (aec_env(EVERY_ROLE, agents=agent), seat_env("provider", seat=agent, condition=EVERY_ROLE)):
        other.reset(seed=0)
        state = other.state()
        refuses(other, action)
        assert same(other.state(), state)


@cases(
    {
        "No action for funder_2": lambda actions: {k: v for k, v in actions.items() if k != "funder_2"},
        "Unknown agent 'funder_6'": lambda actions: actions | {"funder_6": np.zeros(8)},
        "a dict of actions by agent, not list": lambda actions: list(actions.values()),
    }
)
def test_a_missing_or_unknown_agent_is_named_and_changes_nothing(mistake, message):
    env = started()
    with pytest.raises(ActionError, match=message):
        env.step(mistake(idle_actions(env)))
    assert same(play_on(env, 2), play_on(started(), 2))


def test_a_bad_action_in_a_batch_names_its_world_and_changes_nothing():
    actions = np.zeros((3, 6, 8))
    actions[2, 4, 1] = np.nan
    for env, bad in [
        (batched_env(3, agents="funder"), {"funder": actions}),
        (vector_env("funder", 3, seat="funder_4"), actions[:, 4]),
    ]:
        env.reset(seed=0)
        state = env.state()
        with pytest.raises(ActionError, match="funder_4 in world 2 has nan at index 1"):
            env.step(bad)
        assert same(env.state(), state)


class MisplacedNote(Policy):
    def act(self, observations, memory):
        return Decisions(np.zeros((1, 8)), {1: "there is only row 0"})


@cases(
    {
        "raised ZeroDivisionError": lambda observation: 1 / 0,
        r"shape \(8,\)": lambda observation: [0, 0],
        "has nan": lambda observation: np.full(8, np.nan),
        "Unknown key 'lever'": lambda observation: {"lever": "audit"},
        "keyed by row": MisplacedNote,
    }
)
def test_a_failing_policy_is_named_with_its_seed_and_round(mistake, message):
    with pytest.raises(EvalEcoError, match=rf"funder_1 \(.*, seed 7, round 0\).*{message}"):
        rollout(seeds=7, policies={"funder_1": mistake})


@pytest.mark.parametrize(
    "call",
    [
        lambda: parallel_env().step({}),
        lambda: parallel_env().state(),
        lambda: parallel_env(render_mode="ansi").render(),
        lambda: parallel_env().fork(1),
        lambda: aec_env().agent_iter(),
        lambda: aec_env().last(),
        lambda: seat_env("regulator").step(0),
        lambda: vector_env("regulator", 1).step([0]),
        lambda: batched_env(1).step({}),
    ],
)
def test_a_call_before_reset_says_so(call):
    with pytest.raises(EpisodeError, match="reset"):
        call()


def test_a_step_after_the_end_says_so():
    for env, action in [
        (parallel_env(agents="regulator", rounds=2), {"regulator_0": 0}),
        (seat_env("regulator", rounds=2), 0),
    ]:
        env.reset()
        env.step(action)
        with pytest.raises(EpisodeError, match="is over"):
            env.step(action)
