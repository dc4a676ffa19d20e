"""The examples that train a language model, with the real TRL and a downloaded model: `make trl-check`."""

import os
import runpy
import sys
from pathlib import Path

from pyarrow.parquet import read_table
from pytest import approx
from safetensors.torch import load_file

from llm_policies import text_env

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
EXAMPLES = Path(__file__).parents[2] / "examples"
STEPS, GROUP = 2, 3


def played_as_a_group(replies, seed, turn, penalty):
    """The prompt, returns and faults, from copies of one state, which the example reaches anew each time."""
    env = text_env(task="provider_v1", teacher="feedback", decide_every=4, attempts=1, penalty=penalty)
    _, info = env.reset(seed=seed)
    for _ in range(turn):
        *_, info = env.step(info["teacher_reply"])
    group = env.group(len(replies))
    prompts, returns, _, _, infos = group.step(replies)
    faults = [each["fault"] for each in infos]
    while any(prompts):
        prompts, rewards, _, _, infos = group.step([each["teacher_reply"] for each in infos])
        returns = [*map(sum, zip(returns, rewards, strict=True))]
    return info["messages"], returns, faults


def test_chat_data_teaches_the_form_and_grpo_learns_from_the_game(tmp_path, monkeypatch):
    def run(name, arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments.split()])
        return runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    run("chat_data.py", "--episodes 2 --decide-every 4 --out chats.jsonl")
    names = run("trl_grpo.py", f"--chats chats.jsonl --sft-steps 6 --steps {STEPS} --group {GROUP} --out out")

    groups = [read_table(path).to_pydict() for path in Path("out/completions").iterdir()]
    assert len(groups) == STEPS
    distinct = []
    for group in groups:
        ((seed, turn),) = set(zip(group["seed"], group["turn"], strict=True))
        replies = [message["content"] for (message,) in group["completion"]]
        prompt, returns, faults = played_as_a_group(replies, seed, turn, names["PENALTY"])
        assert group["prompt"] == [prompt] * GROUP and group["revenue"] == approx(returns, abs=1e-5)
        assert group["advantage"][returns.index(max(returns))] == max(group["advantage"])
        distinct.append(len({each for each, fault in zip(returns, faults, strict=True) if not fault}))
    assert max(distinct) > 1, "Rewards must differ by the game, and not only by the penalty."

    before, after = load_file("out/sft/model.safetensors"), load_file("out/model.safetensors")
    assert all(each.isfinite().all() and not each.equal(before[name]) for name, each in after.items())
