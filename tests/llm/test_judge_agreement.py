import numpy as np
import pytest

from llm_policies.judge.agreement import confusion, kappa


def test_kappa_of_a_table_worked_by_hand():
    # Agreement is 35/50, and by chance (25 × 30 + 25 × 20) / 2500, which is a half.
    found = kappa(np.array([[20, 5], [10, 15]]))
    assert found.mean == 0.4
    assert found.high - found.low == pytest.approx(2 * 1.96 * 0.127, rel=0.1)  # by Fleiss's standard error


def test_a_missing_rating_is_a_disagreement():
    table = confusion(["a", "b"], ["a", "a", "b", "b"], ["a", None, "b", "a"])
    assert table.tolist() == [[1, 0, 1], [1, 1, 0], [0, 0, 0]]
    assert kappa(table).mean == pytest.approx((2 / 4 - 6 / 16) / (1 - 6 / 16))


def test_a_constant_judge_gets_zero_however_often_it_is_right():
    assert kappa(np.array([[48, 0], [2, 0]])).mean == 0


def test_kappa_of_one_class_is_unknown():
    assert np.isnan(kappa(np.array([[30, 0], [0, 0]]))).all()


def test_full_agreement_keeps_a_width_that_shrinks_with_the_sample():
    few, many = kappa(np.diag([10, 10])), kappa(np.diag([100, 100]))
    assert few.mean == few.high == 1
    assert few.low < 0.85 < many.low < 1


def test_the_interval_covers_the_true_kappa():
    shares, true = np.array([0.6, 0.3, 0.1]), 0.7
    cells = shares[:, None] * (true * np.eye(3) + (1 - true) * shares)  # right, or else guessing
    tables = np.random.default_rng(0).multinomial(50, cells.ravel(), 200).reshape(-1, 3, 3)
    covered = np.mean([each.low <= true <= each.high for each in map(kappa, tables)])
    assert 0.9 <= covered < 1
