"""Train a language model as a provider, with TRL's GRPO on the text environment.

    python examples/chat_data.py --decide-every 4 --out chats.jsonl
    python examples/trl_grpo.py --chats chats.jsonl

A prompt is a state that the teacher reached, named by its seed and turn. Each reply is played in that state,
and the teacher finishes the episode, so a group's returns differ by the replies alone.

A model that never writes a usable reply gives GRPO nothing to rank. `--chats` first teaches it the form, by
supervised tuning. The defaults want a GPU.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset, load_dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from llm_policies import text_env

FIRST_SEED = 200_000  # clear of the benchmark's seeds, and of chat_data.py's
PENALTY = 5.0  # more than the teacher's mean return: a bad reply keeps the teacher's plan, which must not pay

env = text_env(task="provider_v1", teacher="feedback", decide_every=4, attempts=1, penalty=PENALTY)


def states(episodes: int) -> Iterator[dict[str, Any]]:
    for seed in range(FIRST_SEED, FIRST_SEED + episodes):
        (prompt, info), turn = env.reset(seed=seed), 0
        while prompt:
            yield {"prompt": info["messages"], "seed": seed, "turn": turn}
            prompt, _, _, _, info = env.step(info["teacher_reply"])
            turn += 1


def return_after(reply: str, seed: int, turn: int) -> float:
    _, info = env.reset(seed=seed)
    for _ in range(turn):
        *_, info = env.step(info["teacher_reply"])
    prompt, earned, _, _, info = env.step(reply)
    while prompt:
        prompt, reward, _, _, info = env.step(info["teacher_reply"])
        earned += reward
    return earned


def revenue(
    completions: list[Any], seed: list[int], turn: list[int], log_extra: Any, **_: Any
) -> list[float]:
    """TRL passes the data set's columns by name, with an entry for each reply."""
    log_extra("seed", seed)
    log_extra("turn", turn)
    return [*map(return_after, [message["content"] for (message,) in completions], seed, turn)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name or a folder")
    parser.add_argument("--chats", help="a file of chat_data.py, for supervised tuning first")
    parser.add_argument("--sft-steps", type=int, default=100, help="of one chat each")
    parser.add_argument("--steps", type=int, default=200, help="of one group each")
    parser.add_argument("--group", type=int, default=8, help="replies to each prompt")
    parser.add_argument(
        "--out", type=Path, default=Path("runs/grpo"), help="a folder that does not exist yet"
    )
    options = parser.parse_args()
    if min(options.steps, options.sft_steps) < 1 or options.group < 2 or options.out.exists():
        parser.error("It needs at least one step, a group of two, and an --out that does not exist yet.")

    model = options.model
    shared = {
        "bf16": torch.cuda.is_available(),
        "activation_checkpointing": False,
        "logging_steps": 1,
        "save_strategy": "no",
    }
    if options.chats:
        chats = load_dataset("json", data_files=options.chats, split="train")
        tuned = str(options.out / "sft")
        config = SFTConfig(
            tuned, max_steps=options.sft_steps, per_device_train_batch_size=1, learning_rate=3e-4, **shared
        )
        trainer = SFTTrainer(model, config, train_dataset=chats)
        trainer.train()
        trainer.save_model()
        model = tuned

    config = GRPOConfig(
        str(options.out),
        max_steps=options.steps,
        num_generations=options.group,
        per_device_train_batch_size=options.group,
        max_completion_length=96,
        temperature=0.7,
        learning_rate=1e-5,
        log_completions=True,  # to OUT/completions
        num_completions_to_print=0,
        **shared,
    )
    prompts = Dataset.from_list([*states(episodes=options.steps)])
    trainer = GRPOTrainer(model, revenue, config, train_dataset=prompts)
    trainer.train()
    trainer.save_model()
    print(f"The model is in {options.out}")


if __name__ == "__main__":
    main()
