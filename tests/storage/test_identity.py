import importlib
import os
import subprocess
import sys
import threading
from collections import deque
from importlib.machinery import SourceFileLoader
from types import SimpleNamespace

import numpy as np
import pytest

from evaleco_env import Policy, ecosystem_v0, make_config
from evaleco_env.engine.config.scenario import Scenario
from evaleco_env.engine.mechanisms import load_mechanisms
from evaleco_env.engine.policy_names import make_policy
from evaleco_env.errors import ConfigError
from evaleco_env.storage import identity
from evaleco_env.storage.identity import digests, digests_of, require_unchanged

MODULE = """
import numpy as np
from evaleco_env import Policy

class Net(Policy):
    def __init__(self, path="a.npy"):
        self.weights, self.tags = np.load(path), {"x", "y", "z"}

    def act(self, observations, memory):
        from mine_lib.deep import RD

first, second = Net("a.npy"), Net("b.npy")
TABLE = np.load("b.npy")

def function(observation):
    return TABLE

def late(observation):
    return np.load("a.npy")
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    (tmp_path / "mine_lib").mkdir()
    (tmp_path / "mine_lib/__init__.py").write_text("")
    (tmp_path / "mine_lib/deep.py").write_text("from .deeper import RD")
    (tmp_path / "mine_lib/deeper.py").write_text("RD = 0.7")
    (tmp_path / "mine.py").write_text(MODULE)
    for value, name in enumerate("ab"):
        np.save(tmp_path / name, [value])
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield tmp_path
    for name in [name for name in sys.modules if name.startswith("mine")]:
        del sys.modules[name]


def elsewhere(name):
    code = f"from evaleco_env.storage.identity import digests; print(digests({name!r}))"
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.strip()


def test_a_module_counts_with_the_users_modules_that_it_imports(here):
    files = {"mine.py", "mine_lib/__init__.py", "mine_lib/deep.py", "mine_lib/deeper.py"}
    assert set(digests("mine:Net")) == {*files, "a.npy", "state"}
    assert digests("heuristic") == {}


def test_checkpoints_of_one_class_differ(here):
    class Net(Policy):
        def __init__(self, value):
            self.weights = {"layer": np.full(3, value)}

    assert len({str(digests(Net(value))) for value in (1, 2, 3, 3)}) == 3
    assert digests("mine:first") != digests("mine:second")
    assert digests("mine:Net[path=a.npy]") != digests("mine:Net[path=b.npy]")


def test_another_process_agrees_until_the_data_that_the_module_loads_changes(here):
    assert elsewhere("mine:Net") == str(digests("mine:Net"))
    before = str(digests("mine:function"))
    np.save("b", [5])
    assert elsewhere("mine:function") != before


@pytest.mark.parametrize(
    "change", [lambda: np.save("a", [9]), lambda: os.truncate("mine_lib/deeper.py", len("RD = 0."))]
)
def test_a_change_during_the_job_stops_it(here, change):
    taken = digests_of(["mine:Net", "heuristic"])
    require_unchanged(taken)
    change()
    with pytest.raises(ConfigError, match="not as it was"):
        require_unchanged(taken)


def test_a_file_that_is_opened_only_in_play_counts_too(here):
    taken = digests_of(["mine:late"])
    np.save("a", [9])
    with pytest.raises(ConfigError, match=r"differs in a\.npy"):
        require_unchanged(taken)


@pytest.mark.parametrize(
    "holder",
    [
        lambda x: SimpleNamespace(rd=x),
        lambda x: deque([x]),
        lambda x: lambda: x,
        lambda x: make_config(rounds=x),
    ],
)
def test_what_holds_a_policys_numbers_does_not_matter(holder):
    class Planner(Policy):
        def __init__(self, value):
            self.held, self.rng, self.lock = holder(value), np.random.default_rng(), threading.Lock()
            self.simulator, self.fallback = ecosystem_v0.parallel_env(), make_policy("heuristic")

    assert digests(Planner(5)) == digests(Planner(5)) != digests(Planner(6))


def test_a_network_is_known_by_its_weights():
    torch = pytest.importorskip("torch")

    class Net(Policy):
        def __init__(self, seed):
            torch.manual_seed(seed)
            self.network = torch.nn.Sequential(torch.nn.Linear(3, 2))

    assert digests(Net(1)) == digests(Net(1)) != digests(Net(2))


@pytest.mark.parametrize("loader", [SourceFileLoader, type("Hooked", (SourceFileLoader,), {})])
def test_a_module_that_was_edited_after_its_import_is_refused_until_it_is_reloaded(here, loader):
    """A library such as beartype, which OpenEnv brings, puts its own loader in for every module."""
    module = importlib.import_module("mine")
    module.__spec__.loader = loader("mine", module.__file__)
    (here / "mine.py").write_text(MODULE + "MORE = 1\n")
    for _ in range(2):
        with pytest.raises(ConfigError, match="since Python imported it"):
            digests("mine:Net")
    importlib.reload(module)
    assert digests("mine:Net")


EXTENSIONS = """
from evaleco_env.engine.mechanisms import Mechanism
from evaleco_env.engine.task import Task

class Tax(Mechanism):
    def __init__(self, rate=0.1):
        self.rate = rate

def share(batch):
    return batch.market_share

TASK = Task("mine", bar=0.5, reward=share, mechanisms=Tax(0.3))
"""


def test_a_jobs_mechanisms_rewards_and_tasks_are_digested(tmp_path, monkeypatch):
    (source := tmp_path / "my_extensions.py").write_text(EXTENSIONS)
    monkeypatch.syspath_prepend(tmp_path)

    def taxed(name):
        return digests_of(scenarios=[Scenario.of(mechanisms=load_mechanisms(name, allow_import=True))])

    own = next(iter(Scenario.of().game.tasks))
    assert not digests_of(["random"], scenarios=[Scenario.of()], rewards=["share", None], tasks=[own])
    (low,), (high,) = (taxed(f"my_extensions:Tax[rate={rate}]").values() for rate in (0.1, 0.2))
    assert low["my_extensions.py"] == high["my_extensions.py"]
    assert low["state"] != high["state"]
    taken = digests_of(tasks=["my_extensions:TASK"])
    assert set(taken) == {"task my_extensions:TASK", "reward share", "mechanism my_extensions:Tax"}
    require_unchanged(taken)
    source.write_text(EXTENSIONS + "# edited\n")
    with pytest.raises(ConfigError, match=r"my_extensions\.py"):
        require_unchanged(taken)


HOLDERS = {
    "cached": "@functools.cache\ndef weights(): return np.load('a.npy')\ndef p(o): return weights()",
    "private": "class P:\n    _w = np.load('a.npy')\n    def __call__(self, o): return self._w\np = P()",
    "static": "W = np.load('a.npy')\nclass P:\n    __call__ = staticmethod(lambda o: W)\np = P()",
    "imported": "import mine\ndef p(o): return mine.first",
    "no suffix": "def p(o): return Model.load('a')",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_new_weights_are_noticed_wherever_a_policy_keeps_them(here, holder):
    (here / "mine_too.py").write_text(f"import functools, numpy as np\n{HOLDERS[holder]}\n")
    before = digests("mine_too:p")
    np.save("a", [9])
    for name in ("mine", "mine_too"):
        sys.modules.pop(name, None)
    assert digests("mine_too:p") != before


def test_a_clock_a_cache_and_a_log_do_not_stop_a_job(here):
    (here / "mine_too.py").write_text(
        "import time, numpy as np\nfrom evaleco_env import Policy\n"
        "class P(Policy):\n    cache = {}\n    def __init__(self): self.began = time.time_ns()\n"
        "    def act(self, o, m): self.cache[1] = np.save('b.npy', [7])\n"
    )
    taken = digests_of(["mine_too:P"])
    make_policy("mine_too:P").act(None, None)
    require_unchanged(taken)
    identity._held.clear()  # as in a worker
    require_unchanged(taken)
