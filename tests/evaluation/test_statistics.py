import numpy as np
import pytest
from pytest import approx
from scipy import stats

from evaleco_env import statistics
from evaleco_env.games.common.measures import gini
from evaleco_env.statistics import estimate, interquartile_mean, probability_of_improvement, rate

NOISE = np.random.default_rng(0).normal(size=(3, 400))
TRIALS = 500
SHAPES = {"normal": stats.norm(), "skewed": stats.expon(), "bounded": stats.beta(4, 1)}
DESIGNS = {  # training seeds, episodes, and the sd of a training seed, an episode seed and what is left
    "ten episodes": (1, 10, 0, 1, 0.5),
    "three seeds that differ": (3, 100, 1, 0.3, 0.3),
    "three seeds that agree": (3, 10, 0.1, 1, 0.5),
}


def simulated(shape, design, rng, trials):
    """A learned policy [trial, run, episode] and a fixed one [trial, 1, episode], both of mean 0."""
    runs, episodes, of_run, of_episode, left = design

    def draw(*size):
        return (shape.rvs((trials, *size), random_state=rng) - shape.mean()) / shape.std()

    luck = of_episode * draw(1, episodes)
    return luck + of_run * draw(runs, 1) + left * draw(runs, episodes), luck + left * draw(1, episodes)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_interval_covers_the_truth_and_is_not_far_wider_than_it_must_be(shape, design):
    rng, shape, design = np.random.default_rng(0), SHAPES[shape], DESIGNS[design]
    everyone, fixed = simulated(shape, (1, 1, *design[2:]), rng, 200_000)
    median, low = np.quantile(everyone, [0.5, 0.15])
    measures = {
        "mean": (lambda x, y: estimate(x), 0),
        "difference": (estimate, 0),
        "iqm": (lambda x, y: interquartile_mean(x), stats.trim_mean(everyone.ravel(), 0.25)),
        "improvement": (lambda x, y: probability_of_improvement(x + 0.5, y), np.mean(everyone + 0.5 > fixed)),
        "even rate": (lambda x, y: rate(x > median), 0.5),
        "high rate": (lambda x, y: rate(x > low), 0.85),
        "difference of rates": (lambda x, y: rate(x > low, y > low), 0.85 - np.mean(fixed > low)),
    }
    trials = list(zip(*simulated(shape, design, rng, TRIALS), strict=True))
    found = {}
    for name, (interval, truth) in measures.items():
        means, lows, highs = np.transpose([interval(*trial) for trial in trials])
        coverage = np.mean((lows <= truth) & (truth <= highs))
        found[name] = coverage, np.median(highs - lows) / (2 * 1.96 * means.std())
    print({name: f"{coverage:.3f} {width:.1f}" for name, (coverage, width) in found.items()})
    # Widths are against an oracle that knows the standard error. Student's own is 1.8 times that at three.
    widest = 2.5 if design[0] == 1 else 4.5
    assert all(coverage >= 0.93 and width < widest for coverage, width in found.values()), found


def test_the_largest_of_eight_equal_means_is_not_taken_for_a_gain():
    trials = np.random.default_rng(0).normal(size=(TRIALS, 8, 50))
    found = [statistics.largest([estimate(row) for row in trial]) for trial in trials]
    assert np.mean([each.low <= 0 <= each.high for each in found]) >= 0.93


def test_a_large_sample_gets_about_students_interval():
    student = stats.ttest_1samp(NOISE[0], 0).confidence_interval()
    assert estimate(NOISE[0])[1:] == approx(tuple(student), abs=0.003)


def test_three_values_get_twice_students_margin():
    assert estimate([1, 2, 3]) == approx((2, 2 - 2 * 2.4841, 2 + 2 * 2.4841), abs=1e-3)
    assert "too few seeds" in f"{estimate([1.0])}"


def test_the_margin_is_wider_towards_the_long_tail():
    mean, low, high = estimate(np.exp(NOISE[0, :20]))
    assert high - mean > 1.2 * (mean - low)


def test_missing_values_are_left_out():
    assert estimate([1, np.nan, 2, 3]) == estimate([1, 2, 3])
    assert np.isnan([estimate([np.nan] * 3), rate(np.full((3, 10), np.nan))]).all()


def test_differences_are_paired_by_episode_seed():
    assert estimate(NOISE[0] + 0.01, NOISE[0]) == approx((0.01, 0.01, 0.01))


@pytest.mark.parametrize("passes", [0, 3, 10])
def test_one_runs_pass_rate_has_the_exact_binomial_interval(passes):
    assert rate(np.arange(10) < passes)[1:] == approx(tuple(stats.binomtest(passes, 10).proportion_ci()))


def test_rates_that_never_differed_may_still_differ():
    mean, low, high = rate(np.ones(10), np.ones(10))
    assert mean == 0 and low < -0.25 and high > 0.25


def test_the_interquartile_mean_is_the_trimmed_mean():
    assert interquartile_mean(np.exp(NOISE)).mean == approx(stats.trim_mean(np.exp(NOISE), 0.25, axis=None))


def test_improvement_counts_every_pair_of_runs_and_half_of_each_tie():
    runs = NOISE[0] + np.array([[1], [1], [0], [-1]])
    assert probability_of_improvement(runs, NOISE[:1]).mean == approx(2.5 / 4)


def test_correlations_agree_with_scipy_ties_included():
    a, b = NOISE[:2].round().reshape(2, 20, 20)
    assert statistics.correlation(a, b) == approx(stats.pearsonr(a, b, axis=-1).statistic)
    assert statistics.rank_correlation(a, b) == approx(
        [stats.spearmanr(*pair).statistic for pair in zip(a, b, strict=True)]
    )
    test = stats.pearsonr(a[0], b[0])
    assert statistics.correlation_interval(test.statistic, 20)[1:] == approx(
        tuple(test.confidence_interval())
    )


@pytest.mark.parametrize("values", [[], [1.0], [2.0, 2.0, 2.0], [1.0, np.nan, 2.0]])
def test_what_does_not_vary_or_is_missing_has_no_correlation(values):
    assert np.isnan(statistics.correlation(values, range(len(values))))
    assert np.isnan(statistics.rank_correlation(values, range(len(values))))


def test_gini_runs_from_equal_shares_to_a_monopoly():
    assert gini(np.array([[0.25] * 4, [1, 0, 0, 0]])) == approx([0, 0.75])
