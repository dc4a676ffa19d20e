import pytest

from evaleco_env import rollout
from evaleco_env.experiments.statistics import estimate, held_out_seeds
from training import load_policy


def test_an_interval_by_hand():
    # The sample's sd is 1, and Student's t at 97.5% with 2 degrees of freedom is 4.303.
    assert estimate([1, 2, 3]) == pytest.approx((2, 2 - 2.4841, 2 + 2.4841), abs=1e-4)
    assert "too few seeds" in f"{estimate([1.0])}"


@pytest.mark.slow
def test_a_short_ppo_run_beats_the_random_policy_and_reports_its_true_score(evaleco):
    result = evaleco("train", "--steps", 100_000, "--eval-seeds", 300, "--out", "mine")
    assert result.code == 0
    assert load_policy("mine").description.training["reward"] == "share"
    assert "Training provider_0 with PPO" in result.err

    def shares(policy):
        return (
            rollout("baseline", held_out_seeds(300), {"provider_0": policy})
            .market_share[:, 1:, 0]
            .mean(axis=1)
        )

    assert f"{estimate(shares('rl:mine')):.3f}" in result.out
    assert estimate(shares("rl:mine") - shares("random")).low > 0


@pytest.mark.slow
@pytest.mark.parametrize("seat", ["regulator_0", "funder_0", "evaluator_0"])
def test_every_role_trains_and_plays(evaleco, seat):
    condition = ("--condition", "dynamic_evaluator")
    assert (
        evaleco("train", "--seat", seat, *condition, "--steps", 1, "--eval-seeds", 4, "--out", "mine").code
        == 0
    )
    assert f"{seat}=rl:mine" in evaleco("run", *condition, "--seat", f"{seat}=rl:mine").out


def test_a_folder_in_use_is_refused_before_training(evaleco, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = evaleco("train", "--out", tmp_path)
    assert result.code == 2
    assert "not empty" in result.err
