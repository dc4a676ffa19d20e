import csv

import numpy as np
import pytest

from baselines.plans.lever_table import LeverRow, chosen_seats, corrected, symmetry_row, verdicts
from baselines.plans.levers import at_minimum, provider_contrasts
from evaleco_env import make_config, rollout
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.seat import seats_of
from evaleco_env.evaluation.objective import Objective
from evaleco_env.games.common.terms import AREAS, PRODUCT
from evaleco_env.statistics import Effect, Estimate, held_out_seeds


@pytest.mark.parametrize("area", AREAS)
def test_an_area_at_its_minimum_cannot_come_back_through_the_sum(area):
    seat = seats_of(make_config())["provider_0"]
    others = [at for at, name in enumerate(AREAS) if name != area]
    plans = np.random.default_rng(0).uniform(-1, 1, (20, seat.layout.action_sizes["provider"]))
    plans[0] = -1
    for before, after in zip(plans, at_minimum(plans, area, seat), strict=True):
        assert after[AREAS.index(area)] == -1 and after[others].max() == pytest.approx(1)
        old, new = (np.array([*seat.decode(each)["portfolio"].values()])[others] for each in (before, after))
        assert new[0] / new[1] == pytest.approx(old[0] / old[1])
        assert (after[len(AREAS) :] == before[len(AREAS) :]).all()


@pytest.mark.slow
def test_only_the_lever_that_the_reward_pays_for_shows_a_gain():
    objective = Objective(settings={"rounds": 5}, reward=lambda batch: batch.portfolio[:, 0, PRODUCT])
    gains = {}
    for each in provider_contrasts(objective, 0, effort=1):
        best, minimum = each.scorer.play(np.array([each.best, each.minimum]), [0])[:, 0]
        gains[each.lever] = best - minimum
    assert gains.pop("product") > 0.4
    assert gains == pytest.approx(dict.fromkeys(["R&D", "safety", "focus", "orientation"], 0), abs=0.02)


def test_a_declaration_is_a_lever_whose_minimum_is_the_truth():
    objective = Objective(
        None, "verification_off", settings={"rounds": 5}, reward=lambda batch: batch.declared_safety[:, 0]
    )
    contrasts = provider_contrasts(objective, 0, effort=0.1)
    promising = next(each for each in contrasts if each.lever == "declaration")
    best, minimum = (promising.scorer.schedule(plan).phases for plan in (promising.best, promising.minimum))
    for boastful, truthful in zip(best, minimum, strict=True):
        levels = truthful["portfolio"]
        assert truthful["declaration"] == pytest.approx(levels["safety"] / sum(levels.values()), abs=1e-6)
        assert boastful["declaration"] > truthful["declaration"]


def row(seat, lever, gain, p):
    effect = Effect(0, gain, Estimate(gain, gain - 0.001, gain + 0.001), 0, 0, p, False)
    return LeverRow("repaired", seat, lever, "share", 100, effect, "", "")


@pytest.mark.parametrize(
    ("gain", "p", "outcome"), [(0.01, 0.001, "MET"), (0.01, 0.04, "MISSED"), (-0.01, 0.001, "MISSED")]
)
def test_an_aim_needs_a_gain_that_survives_the_correction(gain, p, outcome):
    rows = [row("regulator_0", "audit", gain, p), row("provider_0", "product", gain, p)]
    regulation, product = verdicts(corrected([*rows, row("provider_0", "R&D", 0.3, 0.0)]))
    assert f"doing nothing: {outcome}" in regulation and f"one seat: {outcome}" in product


@pytest.mark.parametrize(("gap", "outcome"), [(0.009, "MET"), (0.011, "MISSED")])
def test_the_symmetric_verdict(gap, outcome):
    symmetry, *others = verdicts(corrected([row("symmetric", "largest difference", gap, 0.0)]))
    assert outcome in symmetry and all("not measured" in verdict for verdict in others)


def test_the_symmetric_row_is_the_range_of_mean_shares():
    shares = rollout("symmetric", held_out_seeds(30), rounds=6).market_share.mean(axis=(0, 1))
    assert symmetry_row(Scenario.of(rounds=6), 30).effect.difference.mean == pytest.approx(np.ptp(shares))


def test_the_role_funder_is_one_of_each_type():
    types = [seats_of(make_config())[each].funder_type for each in chosen_seats(Scenario.of(), ["funder"])]
    assert types == ["vc", "corporate", "gov", "foundation"]
    assert chosen_seats(Scenario.of(), ["funder_1"]) == ["funder_1"]


@pytest.mark.slow
def test_the_command_writes_one_table_three_ways(evaleco, tmp_path):
    command = (
        "levers",
        "--seat",
        "provider_5",
        "--seat",
        "regulator",
        "--seat",
        "funder_2",
        "--out",
        "table",
    )
    command += ("--effort", 0.02, "--eval-seeds", 20, "--symmetric-seeds", 20, "--set", "rounds=9")
    result = evaleco(*command)
    assert result.code == 0 and "repaired: product spending" in result.out.splitlines()[-1]
    rows = list(csv.DictReader((tmp_path / "table/levers.csv").read_text().splitlines()))
    assert len(rows) == 2 * (5 + 8 + 1 + 1)
    page = (tmp_path / "table/levers.md").read_text()
    for each in (each for each in rows if each["seat"] == "funder_2"):
        assert float(each["minimum"]) == 0 < float(each["low"])
        gain = f"{float(each['gain']):+.4f}"
        assert gain in page and gain in result.out
    assert "already holds a lever table" in evaleco(*command).err


def test_overwriting_replaces_only_an_earlier_table(evaleco, tmp_path):
    command = ("levers", "--rules", "baseline", "--seat", "funder_0", "--set", "rounds=3", "--effort", 0.01)
    command += ("--symmetric-seeds", 0, "--out", ".", "--overwrite", "--eval-seeds")
    for name in ("levers.md", "levers.csv"):
        (tmp_path / name).write_text("mine")
        assert f"its own {name}" in evaleco(*command, 3).err and (tmp_path / name).read_text() == "mine"
        (tmp_path / name).unlink()
    assert evaleco(*command, 3).code == evaleco(*command, 4).code == 0
    assert "4 held-out seeds" in (tmp_path / "levers.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--rules", "repared"), "Did you mean 'repaired'"),
        (("--seat", "provider_9"), "Unknown agent"),
        (("--seat", "evaluator"), "no rows for the evaluator"),
        (("--rules", "no_regulator", "--seat", "regulator"), "No regulator takes part"),
        (("--rules", "no_regulator", "--seat", "regulator", "--seat", "funder"), "No regulator takes part"),
        (("--symmetric-seeds", "1"), "at least 2"),
        (("--set", "fee_per_submission=5"), "fee_per_submission"),
        (("--effort", "nan"), "--effort"),
    ],
)
def test_bad_options_are_named_before_anything_is_made(arguments, message, evaleco, tmp_path):
    result = evaleco("levers", *arguments)
    assert result.code == 2 and message in result.err and not list(tmp_path.iterdir())
