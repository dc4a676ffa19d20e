"""The trainers' examples, briefly. RLlib's is in `make libraries-check`."""

import runpy
import sys
from pathlib import Path

import pytest

from evaleco_env import SUITE

torch = pytest.importorskip("torch")
EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.slow
@pytest.mark.filterwarnings("error::evaleco_env.errors.MaskedMoveWarning")
@pytest.mark.parametrize("role", ["provider", "regulator"])
@pytest.mark.parametrize("name", ["cleanrl", "torchrl"])
def test_it_trains_with_no_illegal_move_and_is_scored(name, role, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXAMPLES)
    arguments = ["--role", role, "--steps", "1", "--episodes", "2", "--out", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    names = runpy.run_path(str(EXAMPLES / f"{name}_ppo.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "Illegal moves: 0\n" in printed and SUITE.tasks(role)[-1].name in printed

    torch.manual_seed(0)
    untrained, (file,) = names["Actor"](role).state_dict(), tmp_path.glob("seed_0/*.pt")
    for key, weights in torch.load(file).items():
        assert weights.isfinite().all() and (key == "log_std" or not weights.equal(untrained[key])), key
