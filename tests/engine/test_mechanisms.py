"""A user's own mechanism, reward and task, in every view."""

import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

from evaleco_env import (
    TASKS,
    ConfigError,
    EpisodeError,
    Field,
    Mechanism,
    MechanismError,
    Players,
    Task,
    Trace,
    ecosystem_v0,
    rollout,
)
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.wrappers import PrivateOnly
from tests.envs.helpers import STEPS, play_on, same, seat_env, started, vector_env

HERE = "tests.engine.test_mechanisms"


class Lottery(Mechanism):
    fields = {"prize": Field("P", "What each provider won.", seen_by="provider"), "rounds_seen": Field()}  # noqa: RUF012

    def __init__(self, size=1.0):
        self.size = size

    def apply(self, worlds):
        worlds.prize = self.size * worlds.uniform(6)
        worlds.budget_change += worlds.prize
        worlds.rounds_seen += 1


class Does(Mechanism):
    def __init__(self, change):
        self.apply = change


def prize(batch):
    return batch.prize


LUCKY = Task("lucky", seat="provider_2", mechanisms=Lottery, reward=prize, bar=0.5)


def test_one_that_does_nothing_changes_nothing():
    assert same(rollout(mechanisms=Does(lambda worlds: worlds.trust)).rewards, rollout().rewards)


def write(name, value):
    return Does(lambda worlds: setattr(worlds, name, value))


def test_each_writable_array_has_its_effect():
    def last(mechanism, quantity):
        return getattr(rollout(mechanisms=mechanism, record=[quantity]), quantity)[0, -1]

    usual = last((), "capability").mean(axis=1)
    assert last(write("budget_change", [-1e9, 0, 0, 0, 0, 0]), "capability")[0].mean() < usual[0] - 0.05
    assert last(write("budget_change", [0, 0, 0, 0, 0, 20]), "capability")[5].mean() > usual[5] + 0.05
    assert last(write("capability", 0.1), "market_satisfaction") < last((), "market_satisfaction") - 0.2
    assert not same(last(write("trust", 0), "market_share"), last((), "market_share"))
    coding = np.eye(6)[1][:, None]
    assert same(last(write("needs", coding), "needs"), np.repeat(coding, 51, axis=1))
    assert last(write("needs", coding), "market_satisfaction") != last((), "market_satisfaction")


def test_its_state_is_recorded_and_its_luck_follows_the_seed_alone():
    many, one = (
        rollout(seeds=[7, 8, 9], mechanisms=Lottery),
        rollout(seeds=8, mechanisms=[Does(lambda w: w.uniform()), Lottery()]),
    )
    assert same(many.rounds_seen[0], np.arange(1.0, 41)) and same(many.prize[1], one.prize[0])
    assert len(np.unique(many.prize)) == many.prize.size and abs(many.prize.mean() - 0.5) < 0.05


def test_its_normal_draws_are_standard():
    drawn = []
    rollout(seeds=range(50), mechanisms=Does(lambda worlds: drawn.append(worlds.normal(2, 3))))
    assert abs(np.mean(drawn)) < 0.03 and abs(np.std(drawn) - 1) < 0.03


def test_a_provider_sees_its_field_with_itself_first_and_nobody_else_does():
    env = PrivateOnly(ecosystem_v0.parallel_env(mechanisms=Lottery))
    seen, _ = env.reset(seed=3)
    prizes = rollout("private_only", 3, mechanisms=Lottery).prize[0, 0]
    np.testing.assert_allclose(
        env.seat("provider_2").read(seen["provider_2"])["prize"], np.roll(prizes, -2), 1e-6
    )
    np.testing.assert_allclose(env.state()[-6:], prizes, 1e-6)
    assert "prize" not in env.seat("funder_0").read(seen["funder_0"])
    assert env.observation_space("provider_2").contains(seen["provider_2"])
    parallel_api_test(env)


def test_a_task_plays_alike_in_every_view_and_across_an_autoreset():
    trace = rollout(seeds=[0, 1], policies="constant", task=f"{HERE}:LUCKY")
    single, vector = (
        seat_env("provider", task=LUCKY),
        vector_env("provider", 2, task=LUCKY, autoreset_mode="SameStep"),
    )
    parallel = ecosystem_v0.parallel_env(task=LUCKY)
    single.reset(seed=0), vector.reset(seed=0), parallel.reset(seed=0)
    for rewards in trace.rewards["provider_2"].T:
        assert (
            single.step(np.zeros(26))[1]
            == parallel.step({"provider_2": np.zeros(26)})[1]["provider_2"]
            == rewards[0]
        )
        assert same(vector.step(np.zeros((2, 26)))[1], rewards)
    again = rollout(seeds=vector.episode_seeds, policies="constant", task=LUCKY)
    assert same(vector.step(np.zeros((2, 26)))[1], again.rewards["provider_2"][:, 0])
    assert same(trace.rewards["provider_2"], trace.prize[:, 1:, 2])


@pytest.mark.parametrize("name", TASKS)
def test_a_shipped_task_is_its_world_its_players_and_its_reward(name):
    task, env = TASKS[name], seat_env("provider", task=name)
    by_hand = rollout(
        task.condition, 5, task.lineup("heuristic"), reward={task.role: task.reward}, **task.settings
    )
    players, (seen, _), rewards = Players(env), env.reset(seed=5), []
    for _ in range(STEPS):
        seen, reward, *_ = env.step(players.act(seen))
        rewards.append(reward)
    assert env.agent == task.seat and same(np.array(rewards), by_hand.rewards[task.seat][0])
    assert same(rollout(seeds=5, task=name).rewards, by_hand.rewards)


def test_a_task_refuses_another_seat():
    with pytest.raises(ConfigError, match="is for provider_5"):
        seat_env("provider", task="challenger", seat="provider_1")


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: Task("t", seat="provider"), "one agent"),
        (lambda: Task("t", others="random"), "by agent or role"),
        (lambda: Task("t", others={"provider_0": "random"}), "cannot be among the others"),
        (lambda: rollout(LUCKY), "Pass it as task="),
        (lambda: seat_env("regulator", task=LUCKY), "the task is for provider_2"),
        (lambda: rollout(mechanism=Lottery), "Did you mean 'mechanisms'"),
        (lambda: ecosystem_v0.parallel_env(rewards=prize), "Did you mean 'reward'"),
    ],
)
def test_a_slip_is_named(slip, message):
    with pytest.raises(ConfigError, match=message):
        slip()


def test_a_criterion_names_what_it_measures():
    assert TASKS["score_trap"].criterion.measure == "share"
    assert Task("t", measure="final_share", bar=0.2).criterion.measure == "final_share"


def test_names_reach_it_with_options_but_never_from_a_file_or_a_request():
    trace = rollout(mechanisms=f"{HERE}:Lottery[size=0.1]", reward=f"{HERE}:prize")
    assert 0 < trace.rewards["provider_0"].max() < 0.1
    for settings in ({"mechanisms": f"{HERE}:Lottery"}, {"game": "tests.engine.toy_game:GAME"}):
        with pytest.raises(ConfigError, match="not been allowed"):
            Scenario.of(**settings)


def test_copies_keep_its_state():
    env = started(mechanisms=Lottery, steps=5, reward=prize)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    future = play_on(env, 5)
    assert all(same(play_on(twin, 5), future) for twin in twins)


def test_a_step_in_which_it_fails_is_undone():
    calls = []
    flaky = Does(lambda worlds: calls.append(1) or 1 / (len(calls) - 2))
    env = started(mechanisms=[Lottery, flaky])
    with pytest.raises(MechanismError, match="round 1: ZeroDivisionError"):
        play_on(env)
    assert same(play_on(env), play_on(started(mechanisms=Lottery)))


@pytest.mark.parametrize(
    ("mechanism", "message"),
    [
        (write("trust", np.nan), "trust must stay finite"),
        (write("capability", 2), "from 0 to 1"),
        (write("needs", 0.5), "sum to 1"),
        (write("score", 1), "cannot be written"),
        (Does(lambda worlds: worlds.score.fill(1)), "It may write"),
        (Does(lambda worlds: worlds.budgets), "budget_change"),
        (Lottery(size=9), "prize must stay"),
        (write("tax", 1), "Declare an array of your own in `fields`"),
        (Does(lambda worlds: {"budget_change": 1}), "what apply returns is not used"),
        (Does(lambda worlds: worlds.normal(0, 1)), "the lengths of its axes"),
        (Does(lambda worlds: worlds.uniform(0.1, 0.5)), "the lengths of its axes"),
        (Mechanism(), "needs a method apply"),
    ],
)
def test_a_bad_write_is_named_and_never_played(mechanism, message):
    env = seat_env("provider", mechanisms=mechanism)
    with pytest.raises(MechanismError, match=message):
        env.reset()
    with pytest.raises(EpisodeError):
        env.step(np.zeros(26))


@pytest.mark.parametrize(
    "fields",
    [
        {"score": Field()},
        {"share": Field(seen_by="provider")},
        {"x": Field("Q")},
        {"x": Field(seen_by="user")},
        {"x": 1},
        {"x": Field(3)},
        {"x": Field(seen_by=True)},
        [Field()],
        *({name: Field()} for name in sorted({*dir(Trace), *Trace.__annotations__}) if name[0] != "_"),
    ],
)
def test_a_bad_field_is_refused(fields):
    with pytest.raises(ConfigError):
        ecosystem_v0.parallel_env(mechanisms=type("Bad", (Lottery,), {"fields": fields}))
