import numpy as np
import pytest

from evaleco_env import rollout
from tests.v0.policies.sitting import Sitting


def pick(needs, unused):
    """Benchmark b weighs skill b mod 6 alone, and the first two are active: coverage is a half on each."""
    sitting = Sitting("evaluator_0", "dynamic_evaluator")
    legal = np.zeros(45)
    legal[[0, 23, 24, *(1 + b for b in unused)]] = 1
    decision = sitting.decide(
        deciding=1,
        weights=np.eye(6)[np.arange(22) % 6],
        benchmark_active=np.arange(22) < 2,
        coming_needs=needs,
        legal=legal,
    )
    return decision["move"], decision["benchmark"] and sitting.seat.benchmark_names.index(
        decision["benchmark"]
    )


@pytest.mark.parametrize(
    ("needs", "unused", "expected"),
    [
        ((0.55, 0.15, 0.1, 0.2, 0, 0), range(2, 22), ("introduce", 3)),
        ((0.8, 0, 0, 0.2, 0, 0), range(2, 22), ("introduce", 6)),
        ((0.55, 0.15, 0.1, 0.2, 0, 0), [6, 7, 8], ("introduce", 8)),
        ((0.1, 0.4, 0.5, 0, 0, 0), [6, 7], ("introduce", 6)),
        (0, [9, 10], ("introduce", 9)),
        (1 / 6, [], ("none", None)),
    ],
    ids=["largest shortfall", "covered too little", "unused only", "no negatives", "no needs", "empty pool"],
)
def test_it_introduces_the_earliest_benchmark_that_best_fills_the_shortfall(needs, unused, expected):
    assert pick(needs, unused) == expected


def test_it_introduces_one_every_four_rounds_and_retires_none():
    status = rollout("dynamic_evaluator").benchmark_status[0]
    assert (status == 1).sum(axis=1).tolist() == [4 + t // 4 for t in range(40)]
    assert not (status == 2).any()
