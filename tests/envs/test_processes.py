"""What only another process can show."""

import pickle

import numpy as np
import pytest

from evaleco_env import ecosystem_v0, rollout
from tests.envs.helpers import EVERY_ROLE, episode, play_on, run_python, same, started

pytestmark = pytest.mark.slow


def computed_elsewhere(expression, folder, **variables):
    imports = "import pickle; from evaleco_env import *; from tests.envs.helpers import *"
    run_python(f"{imports}; Path('out').write_bytes(pickle.dumps({expression}))", folder, **variables)
    return pickle.loads((folder / "out").read_bytes())


def test_a_new_process_repeats_every_condition(tmp_path):
    expression = "{c: episode(ecosystem_v0.parallel_env(c), 5)[-1] for c in CONDITIONS}"
    for condition, last in computed_elsewhere(expression, tmp_path, PYTHONHASHSEED="1").items():
        assert same(episode(ecosystem_v0.parallel_env(condition), 5)[-1], last), condition


def test_a_pickled_game_continues_in_a_new_process(tmp_path):
    env = started(EVERY_ROLE, steps=10, agents="funder")
    (tmp_path / "env").write_bytes(pickle.dumps(env))
    assert same(computed_elsewhere("play_on(pickle.loads(Path('env').read_bytes()))", tmp_path), play_on(env))


def test_plain_python_agrees_with_the_compiled_engine(tmp_path):
    expression = "rollout('private_only', 2, rounds=14).quantities, started(EVERY_ROLE, 1, 9).state()"
    quantities, state = computed_elsewhere(f"({expression})", tmp_path, NUMBA_DISABLE_JIT="1")
    for name, values in rollout("private_only", 2, rounds=14).quantities.items():
        np.testing.assert_allclose(quantities[name], values, rtol=1e-6, atol=1e-9, err_msg=name)
    np.testing.assert_allclose(state, started(EVERY_ROLE, 1, 9).state(), atol=1e-6)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_agree_with_a_parent_that_has_used_its_threads(method):
    run_python(
        f"""
import multiprocessing
from functools import partial
from evaleco_env import rollout, set_threads
from tests.envs.helpers import gymnasium, np, same, seat_env, vector_env

set_threads(2)
play = partial(rollout, "baseline", range(256), rounds=6)
expected = play()
with multiprocessing.get_context({method!r}).Pool(1) as pool:
    assert same(pool.apply_async(play).get(300).quantities, expected.quantities)

workers = gymnasium.vector.AsyncVectorEnv([partial(seat_env, "provider", rounds=4)] * 2, context={method!r})
native = vector_env("provider", 2, rounds=4)
assert same(workers.reset(seed=3), native.reset(seed=3))
for actions in np.random.default_rng(0).uniform(-1, 1, (9, 2, 26)):
    assert same(workers.step(actions), native.step(actions))
workers.close()
"""
    )


def test_importing_and_playing_load_nothing_heavy():
    code = """
import sys
from evaleco_env import ecosystem_v0
env = ecosystem_v0.parallel_env(render_mode="ansi")
env.reset()
env.render()
print(sorted({"torch", "matplotlib", "scipy.stats", "baselines", "training"} & sys.modules.keys()))
"""
    assert run_python(code).stdout.strip() == "[]"


@pytest.mark.parametrize(
    ("file", "policy"),
    [
        ("baselines.py", "heuristic"),
        ("training/__init__.py", "rl:pretrained"),
        ("training.py", "rl:pretrained"),
    ],
)
def test_a_users_own_module_of_our_name_is_not_run_and_hides_nothing(tmp_path, file, policy):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("raise SystemExit('ran')")
    code = f"from evaleco_env import *; print(rollout(policies={{'provider': {policy!r}}}, rounds=2))"
    assert "2 rounds" in run_python(code, tmp_path).stdout
