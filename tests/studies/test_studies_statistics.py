import numpy as np
from pytest import approx
from scipy import stats

from evaleco_env.statistics import estimate, fit, holm, paired_effect
from evaleco_env.studies.common.series import trailing_mean
from evaleco_env.studies.common.wording import change, directions
from evaleco_env.studies.mechanism import out_of_fold_forecast

CONTROL = np.array([1.0, 2.0, 3.0, 4.0])
TREATED = np.array([2.0, 2.5, 4.5, 5.0])


def test_a_paired_effect_agrees_with_scipy():
    effect, test = paired_effect(TREATED, CONTROL), stats.ttest_rel(TREATED, CONTROL)
    assert effect.p == approx(test.pvalue)
    assert effect.difference == approx(estimate(TREATED, CONTROL))
    assert effect.d_paired == approx(test.statistic / 2)
    assert effect.d == approx(stats.ttest_ind(TREATED, CONTROL).statistic * (2 / 4) ** 0.5)


def test_a_seed_without_a_value_leaves_with_its_partner():
    assert paired_effect([*TREATED, np.nan], [*CONTROL, 99.0]) == paired_effect(TREATED, CONTROL)


def test_rounding_is_no_effect():
    effect = paired_effect(CONTROL + 1e-8, CONTROL)
    assert effect.identical and effect.p == 1


def test_holm_steps_down_and_skips_missing_tests():
    assert holm([0.04, 0.01, np.nan, 0.03]) == approx([0.06, 0.03, np.nan, 0.06], nan_ok=True)


def test_a_fits_error_is_from_the_diagonal():
    assert fit(CONTROL, CONTROL + 2)[:3] == approx((1, 2, 1))
    assert fit(CONTROL, CONTROL + 2).rmse == approx(2)
    assert np.isnan(fit(np.ones(4), CONTROL).r)


def test_a_trailing_mean_starts_with_what_there_is():
    assert trailing_mean(np.array([[3.0, 0, 0, 6]]), 3)[0] == approx([3, 1.5, 1, 2])


def test_a_forecast_learns_from_other_seeds_only():
    features = 10 * np.random.default_rng(0).normal(size=(50, 2))
    targets = features @ [[1.0], [-2.0]] + 5
    forecast = out_of_fold_forecast(features, targets)
    assert forecast == approx(targets, abs=0.1)
    targets[7] += 1000
    assert out_of_fold_forecast(features, targets)[7] == approx(forecast[7])


def test_words_follow_the_interval():
    treated, control = np.tile([TREATED, CONTROL], 3)
    assert change("x", paired_effect(treated, control)).startswith("x rises (+1.0000")
    assert change("x", paired_effect(control, treated)).startswith("x falls (−1.0000")
    assert "no clear change" in change("x", paired_effect(treated[::-1], control))
    assert "too few seeds" in change("x", paired_effect([2.0], [1.0]))
    counted = directions(map(estimate, (treated, treated, -treated, [-1, 1])), "things")
    assert all(part in counted for part in ("rises on 2 of 4", "falls on 1", "change on 1"))
