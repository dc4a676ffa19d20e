"""A kernel's key in the compile cache follows every rule that it reaches, and nothing else."""

import ast
from pathlib import Path

import pytest

from evaleco_env.engine import reach
from evaleco_env.engine.compiled import Kernel
from evaleco_env.engine.registry import games
from tests.envs.helpers import ROOT

SOURCES = [
    path for package in ("evaleco_env", "baselines", "training") for path in (ROOT / package).rglob("*.py")
]


def has_rules(path):
    functions = [each for each in ast.walk(ast.parse(path.read_bytes())) if isinstance(each, ast.FunctionDef)]
    return any(ast.unparse(mark) == "rule" for each in functions for mark in each.decorator_list)


@pytest.fixture(scope="module")
def kernels():
    import gc

    return [each._function for each in gc.get_objects() if type(each) is Kernel]


def keys(functions, monkeypatch, edited=None):
    with monkeypatch.context() as patch:
        patch.setattr(reach, "_file_digest", lambda name: f"{name} {Path(name) == edited}")
        return [reach.reach_digest(each) for each in functions]


def test_editing_any_rule_is_a_miss_wherever_it_lives(kernels, monkeypatch):
    before, files = keys(kernels, monkeypatch), list(filter(has_rules, SOURCES))
    assert len(files) > 20
    assert [path for path in files if keys(kernels, monkeypatch, path) == before] == []


def test_editing_a_headline_or_a_setting_is_not(kernels, monkeypatch):
    before = keys(kernels, monkeypatch)
    files = [path for path in SOURCES if path.stem in ("headlines", "events", "conditions", "lineup")]
    assert len(files) >= 4 and all(keys(kernels, monkeypatch, path) == before for path in files)


def test_editing_a_constant_in_a_file_without_rules_is_a_miss(monkeypatch):
    from evaleco_env.games.v0.rules import streams

    step = [games()[0].step._function]
    before = keys(step, monkeypatch)
    monkeypatch.setattr(streams, "INCIDENT", 99)
    assert keys(step, monkeypatch) != before
