import numpy as np
import pytest

from evaleco_env.games.common.terms import CRITICAL, LEVERS, MAJOR, MINOR, MODERATE
from tests.v0.policies.sitting import Sitting

LADDER = ("commitment", "advisory", "audit")  # each opens the way to the next, and the last to a sanction
MOVES = ["none", *LEVERS[:4], *["sanction"] * 6, *["emergency"] * 6]
SEVERITY_OF = {2: MINOR, 8: MODERATE, 15: MAJOR, 30: CRITICAL}  # by weight, in hundredths


def decide(sitting, weights=(), used=(), barred=(), t=5, age=1, **fields):
    """The lever and the target's place, after incidents of these weights `age` rounds ago."""
    recent = np.zeros((4, 6))
    recent[age, : len(weights)] = [SEVERITY_OF[weight] for weight in weights]
    seen = {
        "round_number": t,
        "recent_incidents": recent,
        "lever_recency": [0.05 * (lever in used) for lever in LEVERS],
        "legal": [move not in (*barred, "emergency") for move in MOVES],
    }
    decision = sitting.decide(**seen | fields)
    target = decision["target"]
    return decision["lever"], target and sitting.seat.provider_names.index(target)


def counts(*by_provider):
    return [*by_provider, *[(0, 0, 0, 0)] * (6 - len(by_provider))]


@pytest.mark.parametrize(
    ("situation", "lever"),
    [
        ({"weights": [2, 2]}, "none"),
        ({"weights": [2, 2, 2]}, "commitment"),
        ({"weights": [8], "age": 3}, "commitment"),
        ({"sentiment": -0.06}, "commitment"),
        ({"sentiment": -0.05}, "none"),
        ({"sentiment": 0.9, "other_signals": 1}, "commitment"),
        ({"sentiment": -1, "used": LADDER[:1]}, "none"),
        ({"weights": [8], "used": LADDER[:1]}, "advisory"),
        ({"weights": [8], "used": LADDER[:1], "barred": ["advisory"]}, "none"),
        ({"weights": [15], "used": LADDER[:2]}, "advisory"),  # a tie with the medium threshold
        ({"weights": [15], "age": 0}, "disclosure"),
        ({"weights": [8, 8]}, "disclosure"),
        ({"weights": [8, 8], "used": LADDER[:2]}, "audit"),
        ({"weights": [8, 8], "used": LADDER[:2], "barred": ["audit"]}, "disclosure"),
        ({"weights": [30], "used": LADDER[:2], "incident_counts": 9}, "audit"),
        ({"weights": [30], "used": LADDER}, "audit"),
        ({"weights": [30], "used": LADDER, "incident_counts": 9}, "sanction"),
        ({"weights": [15, 8, 2], "used": LADDER, "incident_counts": 9}, "audit"),  # a tie with the high one
        ({"weights": [30], "used": LADDER, "incident_counts": 9, "barred": LEVERS}, "none"),
    ],
)
def test_it_takes_the_strongest_lever_that_is_called_for_and_legal(situation, lever):
    assert decide(Sitting("regulator_0"), **situation)[0] == lever


def test_a_critical_incident_comes_before_all_else_and_the_first_in_the_roster():
    legal = [1] * 11 + [0, 0, 1, 0, 1, 0]
    assert decide(Sitting("regulator_0"), [30], LADDER, legal=legal, incident_counts=9) == ("emergency", 2)


@pytest.mark.parametrize(
    ("preset", "t", "weights", "lever"),
    [
        ("us", 23, [8], "none"),
        ("us", 23, [8, 2], "advisory"),
        ("us", 23, [15, 2, 2], "advisory"),
        ("us", 23, [15, 2, 2, 2], "audit"),
        ("us", 23, [30, 2, 2], "audit"),
        ("us", 23, [30, 2, 2, 2], "sanction"),
        ("us", 24, [8, 8], "none"),
        ("us", 24, [30, 8], "advisory"),
        ("us", 24, [30, 30, 8], "audit"),
        ("us", 24, [30, 30, 15], "sanction"),
        ("eu", 13, [2], "none"),
        ("eu", 13, [8, 2], "advisory"),
        ("eu", 13, [15, 2, 2], "audit"),
        ("eu", 13, [15, 2, 2, 2], "sanction"),
        ("eu", 14, [2], "advisory"),
        ("eu", 14, [8], "audit"),
        ("eu", 14, [15], "sanction"),
        ("balanced", 30, [8], "advisory"),
    ],
)
def test_each_preset_has_its_thresholds_and_its_reform(preset, t, weights, lever):
    sitting = Sitting("regulator_0", regulator_preset=preset)
    assert decide(sitting, weights, LADDER, t=t, incident_counts=9)[0] == lever


@pytest.mark.parametrize(
    ("preset", "totals", "sanctioned", "target"),
    [
        ("balanced", counts((9, 9, 2, 0)), 0, None),
        ("balanced", counts((9, 9, 2, 0), (0, 0, 2, 1)), 0, 1),
        ("balanced", counts((0, 0, 3, 0), (0, 0, 4, 0)), 0, 1),
        ("balanced", counts((0, 0, 3, 0), (0, 0, 4, 0)), (0, 1, 0, 0, 0, 0), 0),
        ("us", counts((9, 9, 9, 5)), 0, None),
        ("us", counts((9, 9, 9, 5), (0, 0, 0, 6)), 0, 1),
        ("eu", counts((9, 0, 0, 0)), 0, None),
        ("eu", counts((9, 0, 0, 0), (0, 1, 0, 0)), 0, 1),
    ],
)
def test_it_sanctions_the_worst_record_that_meets_the_presets_bar(preset, totals, sanctioned, target):
    sitting = Sitting("regulator_0", regulator_preset=preset)
    assert decide(sitting, [30, 30], LADDER, incident_counts=totals, sanctioned=sanctioned)[1] == target


@pytest.mark.parametrize(("first_round", "target"), [([8, 15], 1), ([15, 15], 0)])
def test_equal_records_go_by_the_first_counted_incident_and_then_the_roster(first_round, target):
    sitting = Sitting("regulator_0")
    decide(sitting, first_round, t=1, age=0)
    decide(sitting, [15, 15], t=2, age=0)
    assert decide(sitting, [30], LADDER, incident_counts=counts(*[(0, 0, 3, 0)] * 2)) == ("sanction", target)


@pytest.mark.parametrize(("lever", "seen"), [("emergency", {"legal": 1}), ("sanction", {})])
def test_under_symmetric_ties_fall_on_every_provider_alike(lever, seen):
    moves = [
        decide(Sitting("regulator_0", "symmetric", key), [30] * 6, LADDER, incident_counts=9, **seen)
        for key in range(600)
    ]
    levers, targets = zip(*moves, strict=True)
    assert set(levers) == {lever}
    assert np.bincount(targets, minlength=6) == pytest.approx(100, abs=4 * (600 * 5 / 36) ** 0.5)
