import subprocess
import sysconfig
from pathlib import Path

import pytest

from evaleco_env import CONDITIONS, rollout


def test_run_summarises_the_episode_of_its_seed(evaleco):
    result = evaleco(
        "run", "--condition", "private_only", "--structural", "no_media", "--policy", "eu", "--seed", 7
    )
    trace = rollout("private_only+no_media", 7, regulator_preset="eu")
    assert result.code == 0
    line = next(line for line in result.out.splitlines() if line.startswith("Apex AI"))
    assert line.split()[2] == f"{trace.market_share[0, -1, 1].round(4):.3f}"  # as stored
    assert Path("runs/sandbox/heuristic/private_only+no_media+eu/seed_7/dashboard.png").exists()


def test_run_seats_policies(evaleco):
    result = evaleco("run", "--seat", "provider_0=constant[rd=0.7,safety=0.2,product=0.1]", "--rounds", 5)
    assert "0.70/0.20/0.10" in result.out


def test_list_names_everything(evaleco):
    listed = evaleco("list").out
    for name in [*CONDITIONS, "funder_5", "heuristic", "welfare"]:
        assert name in listed
    assert "evaluation_lag" in evaleco("list", "settings").out


def test_list_and_the_version_know_each_game(evaleco):
    listed = evaleco("list", "--game", "v1").out
    assert "blind" in listed and "provider_v1" in listed and "incumbent" not in listed
    assert "sponsorship" not in evaleco("list", "settings", "--game", "v1").out
    assert "hhi" in evaleco("list", "measures").out
    assert "(ecosystem_v0, ecosystem_v1" in evaleco("--version").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --condition privat_only", "'private_only'"),
        ("run --condition public_only+private_only", "cannot be combined"),
        ("run --seat provder_0=random", "'provider_0'"),
        ("run --seat provider_0=heurstic", "'heuristic'"),
        ("run --seat provider_0", "provider_0=random"),
        ("run --seat provider_0=rl:nowhere", "no trained policy at nowhere"),
        ("run --seat provider_0=no.such:thing", "Cannot load the policy"),
        ("run --rounds 1", "rounds: input should be greater than or equal to 2"),
        ("run --rounds many", "--rounds"),
        ("run --policy uk", "us, balanced, eu"),
        ("run --mode heuristc", "'heuristic'"),
        ("run --seed -1", "seed must be a whole number"),
        ("run --set evaluation_lg=0", "'evaluation_lag'"),
        ("run --set rounds=5 --rounds 6", "both set rounds"),
        ("run --rounds 2001", "2000"),
        ("run --config nowhere.toml", "nowhere.toml"),
        ("run --out here --root there", "--root"),
        ("rerun nowhere", "does not exist"),
        ("train --reward shar", "'share'"),
        ("train --seat regulator_0 --condition no_regulator", "does not take part"),
        ("list condition", "'conditions'"),
        ("trian", "'train'"),
    ],
)
def test_bad_input_gets_a_message_and_a_failing_exit(evaleco, tmp_path, arguments, message):
    result = evaleco(*arguments.split())
    assert result.code != 0
    assert message in result.err
    assert "Traceback" not in result.err
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_the_installed_command_finds_a_users_policy_beside_their_own_training_folder(tmp_path):
    (tmp_path / "training").mkdir()
    (tmp_path / "mine.py").write_text("def broken(observation):\n    return 1 / 0\n")
    command = [Path(sysconfig.get_path("scripts")) / "evaleco", "run", "--seat", "provider_2=mine:broken"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "provider_2" in result.stderr and "ZeroDivisionError" in result.stderr
    assert "Traceback" not in result.stderr
