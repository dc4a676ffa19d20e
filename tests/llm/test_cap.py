"""The cap on calls that holds unasked, and the threads and processes that a `Calls` block does not reach."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evaleco_env import ConfigError
from llm_policies.services import BudgetError, Calls, current_calls, gate
from tests.llm.questions import ask, converse

PROGRAM = """
import multiprocessing, sys
from contextlib import nullcontext
from llm_policies.services import Calls, Model, current_calls
from tests.llm.questions import ask

def spend(_):
    try:
        for round in range(20):
            ask(current_calls(), Model.of("compatible/test"), round)
    except Exception as error:
        return type(error).__name__

if __name__ == "__main__":
    with Calls(dry_run=sys.argv[1] == "spawn") if sys.argv[2] == "block" else nullcontext():
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            print(*pool.map(spend, range(2)))
    print(spend(0))
"""


def test_with_no_budget_the_cap_holds_and_says_how_to_raise_it(scripted, monkeypatch):
    assert gate.Budget().cap() == 5000
    monkeypatch.setattr(gate, "DEFAULT_MAX_CALLS", 3)
    with Calls(base_url=scripted.url) as calls, pytest.raises(BudgetError, match=r"max_calls=N.*EVALECO_MAX"):
        calls.map(lambda round: ask(calls, round=round), range(9))
    assert len(scripted.requests) == 3
    for budget in ({"max_calls": 4}, {"max_tokens": 10**6}):
        converse(Calls(base_url=scripted.url, **budget), 4)
    monkeypatch.setenv("EVALECO_MAX_CALLS", "4")
    converse(Calls(base_url=scripted.url), 4)
    with pytest.raises(BudgetError, match="cap of 4"):
        converse(Calls(base_url=scripted.url, max_tokens=10**6), 5)
    monkeypatch.setenv("EVALECO_MAX_CALLS", "many")
    with pytest.raises(ConfigError, match="EVALECO_MAX_CALLS must be a whole number"):
        ask(Calls(base_url=scripted.url))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["spawn", *["fork"] * hasattr(os, "fork")])
@pytest.mark.parametrize(("block", "error"), [("none", "BudgetError"), ("block", "ConfigError")])
def test_worker_processes_share_the_cap_and_cannot_escape_a_block(scripted, tmp_path, method, block, error):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    variables = {"LLM_BASE_URL": scripted.url, "EVALECO_MAX_CALLS": "7", "TMPDIR": str(tmp_path)}
    variables["PYTHONPATH"] = str(Path(__file__).parents[2])
    said = subprocess.check_output(
        [sys.executable, program, method, block], env=os.environ | variables, text=True
    )
    assert said.split() == [error, error, "BudgetError"] and len(scripted.requests) == 7
    assert not list(tmp_path.glob("evaleco-*"))


def test_a_thread_of_ones_own_is_inside_the_open_block():
    with ThreadPoolExecutor() as pool:
        with Calls(dry_run=True) as calls:
            assert pool.submit(current_calls).result() is calls
            with Calls(), pytest.raises(ConfigError, match="Several"):
                pool.submit(current_calls).result()
        assert pool.submit(current_calls).result() is not calls
