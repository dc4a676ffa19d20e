"""A user's own torch module as a policy."""

import hashlib
import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from evaleco_env import ConfigError, PolicyError, benchmark, compare, ecosystem_v1, make_policy, rollout
from evaleco_env.wrappers import FocusBySkill

torch = pytest.importorskip("torch")
from training import TorchPolicy  # noqa: E402

SOURCE = """
import torch

class Actor(torch.nn.Module):
    def __init__(self, role, hidden=8):
        super().__init__()
        inputs, outputs = {"provider": (88, 10), "regulator": (81, 17)}[role]
        self.cell, self.head = torch.nn.LSTMCell(inputs, hidden), torch.nn.Linear(hidden, outputs)
        self.dropout = torch.nn.Dropout()

    def initial_state(self, rows):
        return torch.zeros(rows, self.cell.hidden_size), torch.ones(rows, self.cell.hidden_size)

    def forward(self, observations, state):
        state = self.cell(observations, state)
        return self.head(self.dropout(state[0])), state
"""
NAME = "rl:mine[module=my_file:Actor]"
FIRST = "rl:mine/seed_0[module=my_file:Actor]"


@pytest.fixture
def actor(evaleco):
    """The class, with two training seeds of two provider's checkpoints in ./mine."""
    Path("my_file.py").write_text(SOURCE)
    made = runpy.run_path("my_file.py")["Actor"]
    torch.manual_seed(0)
    for seed in range(2):
        Path(f"mine/seed_{seed}").mkdir(parents=True)
        for steps in (900, 1000):
            torch.save(made("provider").state_dict(), f"mine/seed_{seed}/provider_{steps}.pt")
    return made


class Gives(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, observations, action_mask=None):
        return self.function(len(observations), action_mask)


def revenue(policy):
    return rollout(task="provider_v1", seeds=[3, 4], policies=policy).rewards["provider_0"]


@pytest.mark.parametrize("steps", [900, None])
def test_a_checkpoint_plays_as_in_the_users_own_loop(actor, steps):
    module = actor("provider").eval()
    module.load_state_dict(torch.load(f"mine/seed_0/provider_{steps or 1000}.pt"))
    env = FocusBySkill(ecosystem_v1.parallel_env(task="provider_v1"))
    seen, state, earned = env.reset(seed=4)[0], module.initial_state(1), []
    while env.agents:
        action, state = module(torch.tensor(seen["provider_0"][None]), state)
        seen, rewards, *_ = env.step({"provider_0": action[0].detach().numpy()})
        earned.append(rewards["provider_0"])
    name = FIRST.replace("]", f",steps={steps}]") if steps else FIRST
    assert revenue(name)[1] == pytest.approx(earned, rel=1e-3)
    assert revenue(TorchPolicy(provider=module.train()))[1] == pytest.approx(earned, rel=1e-3)
    assert module.training


@pytest.mark.parametrize("role,moves", [("regulator", 17), ("evaluator", 45)])
def test_only_legal_moves_are_played(role, moves):
    def played(function):
        counter = ecosystem_v1.GAME.logged[role]["masked_actions"]
        policy = TorchPolicy(**{role: Gives(function)})
        trace = rollout(task=f"{role}_v1", seeds=[0, 1], policies=policy, record=[counter])
        assert not trace.quantities[counter].any()
        return trace.rewards[f"{role}_0"].tolist()

    rising = torch.arange(float(moves))
    last_legal = played(lambda rows, _: rising.expand(rows, -1))
    assert last_legal == played(lambda _, mask: torch.distributions.Categorical(logits=rising * mask))
    assert last_legal != played(lambda rows, _: -rising.expand(rows, -1))


@pytest.mark.parametrize(
    "function,cause",
    [
        (lambda rows, _: torch.rand(rows, 10), "random numbers"),
        (lambda rows, _: torch.zeros(rows, 11), r"\(2, 10\)"),
        (lambda rows, _: torch.full((rows, 10), np.nan), "NaN"),
        (lambda rows, _: (torch.zeros(rows, 10), 0), "tuple"),
    ],
)
def test_a_bad_output_is_named(function, cause):
    with pytest.raises(PolicyError, match=cause):
        revenue(TorchPolicy(provider=Gives(function)))


def test_a_folder_enters_compare_with_its_seeds_and_digests(actor):
    results = compare(["provider_v1", "regulator_v1"], {"mine": NAME}, seeds=2, out="out")
    assert len({*results["provider_v1", "mine"].values()[:, 0]}) == 2
    assert results["regulator_v1", "mine"].status == "not applicable"
    assert {row["training_seed"] for row in results.episodes()} == {0, 1}
    digests = json.loads(Path("out/manifest.json").read_text())["policy_sha256"][FIRST]
    for name, file in (("provider_1000.pt", "mine/seed_0/provider_1000.pt"), ("my_file.py", "my_file.py")):
        assert digests[name] == hashlib.sha256(Path(file).read_bytes()).hexdigest()

    Path("mine/seed_1/provider_2000.pt").write_bytes(Path("mine/seed_0/provider_1000.pt").read_bytes())
    with pytest.raises(PolicyError, match="one policy"):
        compare("provider_v1", NAME, seeds=2)


def test_loading_runs_no_pickle_and_leaves_torchs_draws_alone(actor):
    class Touches:
        def __reduce__(self):
            return Path.touch, (Path("touched"),)

    before = torch.get_rng_state()
    make_policy(FIRST)
    assert before.equal(torch.get_rng_state())
    torch.save({"weight": Touches()}, "mine/seed_0/provider_1000.pt")
    with pytest.raises(PolicyError, match="state_dict"):
        make_policy(FIRST)
    assert not Path("touched").exists()


def test_a_file_that_does_not_fit_is_named(actor):
    with pytest.raises(PolicyError, match=r"provider_1000\.pt"):
        make_policy(FIRST.replace("]", ",hidden=9]"))
    last = Path("mine/seed_0/provider_1000.pt")
    for damaged in (last.read_bytes()[:999], b"", b"version https://git-lfs"):
        last.write_bytes(damaged)
        with pytest.raises(PolicyError, match=r"provider_1000\.pt"):
            make_policy(FIRST)


def test_a_name_in_a_file_imports_only_with_leave(actor, evaleco):
    Path("study.json").write_text(json.dumps({"tasks": ["provider_v1"], "policies": [NAME], "seeds": 2}))
    Path("my_file.py").write_text(SOURCE + "open('imported', 'w').close()")
    assert evaleco("compare", "study.json").code and not Path("imported").exists()
    with pytest.raises(PolicyError, match="import"):
        make_policy(FIRST, allow_import=False)


def test_a_module_that_fails_in_its_stated_role_is_not_excused():
    policy = TorchPolicy(provider=torch.nn.Linear(88, 10), regulator=torch.nn.Linear(80, 17))
    with pytest.raises(PolicyError, match="failed on the regulator track"):
        benchmark(policy, tracks=["provider", "regulator"], episodes=1)


def test_a_bare_module_is_told_what_to_be_wrapped_in():
    with pytest.raises(ConfigError, match="TorchPolicy"):
        benchmark(torch.nn.Sequential(torch.nn.Linear(88, 10)))
