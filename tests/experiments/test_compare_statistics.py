import numpy as np
import pytest
from scipy.stats import trim_mean

from evaleco_env.experiments.comparison import bootstrap
from evaleco_env.experiments.comparison.measures import gini
from evaleco_env.experiments.statistics import estimate

NOISE = np.random.default_rng(0).normal(size=(3, 400))


def test_one_run_gets_about_students_interval():
    assert bootstrap.mean(NOISE[:1]) == pytest.approx(estimate(NOISE[0]), abs=0.01)


def test_many_episodes_do_not_hide_that_training_seeds_disagree():
    found = bootstrap.mean(0.01 * NOISE + [[0], [1], [2]])
    assert found.low < 0.4 and found.high > 1.6


def test_differences_are_paired_by_episode_seed():
    assert bootstrap.difference(NOISE[:1] + 0.01, NOISE[:1]) == pytest.approx((0.01, 0.01, 0.01))


def test_the_interquartile_mean_is_the_trimmed_mean():
    found = bootstrap.interquartile_mean(np.exp(NOISE))
    assert found.mean == pytest.approx(trim_mean(np.exp(NOISE), 0.25, axis=None))
    assert found.low < found.mean < found.high < np.exp(NOISE).mean()


def test_improvement_counts_every_pair_of_runs_and_half_of_each_tie():
    runs = NOISE[0] + np.array([[1], [1], [0], [-1]])
    assert bootstrap.probability_of_improvement(runs, NOISE[:1]).mean == pytest.approx(2.5 / 4)


def test_too_few_seeds_give_no_interval_and_say_so():
    assert np.isnan(bootstrap.mean(NOISE[:, :9]).low)
    assert "Too few seeds" in bootstrap.caveat(3, 9, True)
    assert "episodes only" in bootstrap.caveat(1, 100, True)
    assert bootstrap.caveat(1, 100, False) == bootstrap.caveat(5, 100, True) == ""


def test_gini_runs_from_equal_shares_to_a_monopoly():
    assert gini(np.array([[0.25] * 4, [1, 0, 0, 0]])) == pytest.approx([0, 0.75])
