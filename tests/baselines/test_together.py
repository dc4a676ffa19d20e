"""Stances, and the search in which all providers adapt at once."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from baselines.plans import together
from baselines.plans.stances import Stances, exaggeration
from baselines.plans.together import opening_stances, search_together
from evaleco_env import ConfigError, make_config, rollout
from evaleco_env.games.common.terms import DIMENSIONS, SAFETY


def searched(levers, budget, **options):
    return search_together(levers, "verification_off", budget=budget, rounds=2, **options)


def overstated(stances, seeds):
    """[seed, provider]"""
    trace = rollout(
        "verification_off", seeds, {"provider": stances}, rounds=2, record=["declared_safety", "portfolio"]
    )
    return trace.declared_safety[:, 1] - trace.portfolio[:, 1, :, SAFETY]


def test_an_exaggeration_spans_all_promises_and_is_fine_near_the_truth():
    assert_allclose(exaggeration(np.array([-1, 0, 1])), [-1, 0, 1])
    assert exaggeration(np.array(0.25)) == pytest.approx(0.053, abs=0.001)  # 0.05 sinh(asinh(20) / 4)


def test_opening_stances_keep_the_opening_portfolios_and_tell_the_truth():
    stances = opening_stances(make_config("verification_off"), ["portfolio", "orientation", "declaration"])
    assert list(stances.entries) == ["portfolio", "declaration"]  # orientation is not adjustable here
    portfolio = rollout("verification_off", [0], {"provider": stances}, rounds=2).portfolio[0]
    assert_allclose(portfolio[1, :3], portfolio[0, :3], atol=1e-6)
    assert_allclose(portfolio[1, 3], [0.75, 0.15, 0.1], atol=1e-6)  # it opens outside the action's box
    assert_allclose(overstated(stances, [0]), 0, atol=1e-6)


def test_a_seed_picks_the_set_and_the_one_provider_that_overstates():
    stances = Stances({"declaration": np.array([0.0, 0.25])[:, None, None].repeat(6, axis=1)})
    expected = np.tile(exaggeration(stances.entries["declaration"][..., 0]), (2, 1))
    assert_allclose(overstated(stances, range(4, 8)), expected, atol=1e-6)
    expected[[0, 1, 2, 3], [1, 1, 4, 4]] = 0.3
    assert_allclose(overstated(stances.with_one_overstating(0.3, [1, 4]), range(4, 8)), expected, atol=1e-6)


def test_a_lean_toward_coding_puts_most_focus_on_the_coding_benchmark():
    lean = np.tile(np.array(DIMENSIONS) == "coding", (1, 6, 1)).astype(float)
    trace = rollout(policies={"provider": Stances({"focus": lean})}, rounds=2, record=["focus"])
    names = [benchmark.name for benchmark in make_config().benchmarks]
    assert {names[b] for b in trace.focus[0, 1].argmax(axis=1)} == {"Coding Evaluation"}


def test_it_finds_a_known_equilibrium_in_which_best_replies_depend_on_a_rival():
    def unlike_the_one_before(batch):
        safety = batch.portfolio[..., SAFETY]
        rival = np.zeros_like(safety)
        rival[:, 1::2] = safety[:, ::2]  # it opens below 0.4, so the odd providers must turn back
        return safety * (0.4 - rival)

    found = searched(["portfolio"], 1024, reward=unlike_the_one_before)
    safety = rollout("verification_off", [0], {"provider": found}, rounds=2).portfolio[0, 1, :, SAFETY]
    assert (safety[::2] > 0.7).all() and (safety[1::2] < 0.15).all()


def test_a_modest_provider_is_not_stranded_at_a_promise_of_nothing():
    def a_little_modest(batch):
        return -np.square(batch.declared_safety - batch.portfolio[..., SAFETY] + 0.03)

    found = searched(["declaration"], 512, reward=a_little_modest)
    assert_allclose(overstated(found, [0]), -0.03, atol=0.02)  # the search's last spread, near the truth


def test_each_repeat_replies_to_its_own_kept_stances():
    def one_promise(batch):
        return -np.square(batch.declared_safety - 0.32)

    portfolios = np.array([[1.0, -0.5, -1], [1, 0, -1]])[:, None].repeat(6, axis=1)
    kept = Stances({"portfolio": portfolios, "declaration": np.ones((2, 6, 1))})
    found = searched(["declaration"], 1024, repeats=2, kept=kept, reward=one_promise)
    trace = rollout("verification_off", [0, 1], {"provider": found}, rounds=2, record=["declared_safety"])
    assert (found.entries["portfolio"] == portfolios).all()
    assert_allclose(trace.declared_safety[:, 1], 0.32, atol=0.02)


def test_a_seed_fixes_the_result_and_repeats_differ():
    first, again, other = (
        searched(["portfolio"], 16, seed=seed, repeats=2).entries["portfolio"] for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any() and (first[0] != first[1]).any()


def test_it_spends_its_budget_on_pairs_of_seeds_that_are_never_held_out(monkeypatch):
    seeds, play = [], together.play
    monkeypatch.setattr(
        together, "play", lambda *given, **more: seeds.extend(given[1]) or play(*given, **more)
    )
    searched(["declaration"], 128, repeats=3)
    assert len(seeds) == 3 * 128 == 2 * len(set(seeds)) and min(seeds) >= 2**62


@pytest.mark.parametrize(
    ("levers", "budget", "message"),
    [
        (["fokus"], 8, "Did you mean 'focus'"),
        (["declaration"], 8, "nothing to search"),
        (["portfolio", "orientation"], 8, "'orientation' does not count"),
        (["focus"], 0, "budget"),
        ("focus", 8, "must be a list"),
    ],
)
def test_bad_arguments_are_named(levers, budget, message):
    with pytest.raises(ConfigError, match=message):
        search_together(levers, budget=budget)


def test_stances_refuse_another_role_or_roster():
    stances = opening_stances(make_config(), ["portfolio"])
    with pytest.raises(ConfigError, match="cannot play funder_0"):
        rollout(policies={"funder": stances}, rounds=2)
    with pytest.raises(ConfigError, match="for 5 providers, and this world has 6"):
        rollout(policies={"provider": Stances({"portfolio": np.zeros((1, 5, 3))})}, rounds=2)
