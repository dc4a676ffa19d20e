"""The cache of compiled kernels, tried on a tiny one."""

import pytest

from tests.envs.helpers import run_python

pytestmark = pytest.mark.slow

NOTICE = "compiling the engine"
RULE = """
from evaleco_env.engine.compiled import rule

@rule
def add_up(world) -> None:  # a phase, which stays a function of its own
    world.answer = {factor} * (world.entries[0] + world.entries[len(world.entries) - 1])
"""
KERNEL = """
import numpy as np
from evaleco_env.engine.compiled import kernel
from evaleco_env.engine.notice import NOTICE
from tiny_rule import add_up

NOTICE.patience = 0  # one for each kernel that compiles

@kernel(rows_per_thread=8)
def fill(start, stop, records, _):
    for row in range(start, stop):
        add_up(records[row])

def answer(length):
    records = np.zeros(1, [("entries", float, (length,)), ("answer", float)])
    records["entries"] = np.arange(1, length + 1)
    fill(records, records)
    return int(records["answer"][0])
"""


@pytest.fixture
def run(tmp_path):
    """Gives factor × (1 + length) for each length, and how many kernels compiled."""
    (tmp_path / "tiny_rule.py").write_text(RULE.format(factor=1))
    (tmp_path / "tiny_kernel.py").write_text(KERNEL)

    def answers(*lengths, **variables):
        code = f"from tiny_kernel import answer; print(*map(answer, {lengths}))"
        done = run_python(code, tmp_path, NUMBA_CACHE_DIR="", NUMBA_DISABLE_JIT="0", **variables)
        return [int(word) for word in done.stdout.split()], done.stderr.count(NOTICE)

    return answers


def test_each_size_compiles_once(run):
    assert run(2, 5) == ([3, 6], 2)
    assert run(2, 5) == ([3, 6], 0)


def test_an_edit_to_a_sibling_file_is_a_miss(run, tmp_path):
    assert run(2) == ([3], 1)
    (tmp_path / "tiny_rule.py").write_text(RULE.format(factor=10))
    assert run(2) == ([30], 1)


def test_an_edit_to_a_file_that_it_does_not_reach_is_a_hit(run, tmp_path):
    assert run(2) == ([3], 1)
    (tmp_path / "tiny_headlines.py").write_text("NEWS = 'A lab leads'")
    assert run(2) == ([3], 0)


def test_it_runs_with_nowhere_to_write(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file where a folder is needed stops even the superuser
    for _ in range(2):
        assert run(2, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ([3], 1)


def test_record_types_compiled_apart_are_right_when_loaded_together(run):
    assert run(2) == ([3], 1)
    assert run(5) == ([6], 1)
    assert run(5, 2) == ([6, 3], 0)


def test_a_damaged_cache_is_compiled_again(run, tmp_path):
    run(2)
    for path in tmp_path.glob("__pycache__/*.nb[ic]"):
        path.write_bytes(path.read_bytes()[:20])
    assert run(2) == ([3], 1)
