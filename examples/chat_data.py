"""Export any policy's play as chat data for supervised tuning.

    python examples/chat_data.py --policy feedback --task provider_v1 --episodes 100 --out chats.jsonl

Each line is one decision, in TRL's conversational prompt-completion form, so that only the reply is trained:

    SFTTrainer(model, train_dataset=load_dataset("json", data_files="chats.jsonl", split="train")).train()

The replies themselves are played, so the return that is printed is that of the data.
"""

import argparse
import json
from pathlib import Path

from llm_policies import text_env

FIRST_SEED = 100_000  # clear of those that tasks are graded on


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--policy", default="feedback", help="a policy's name, such as heuristic or rl:PATH")
    parser.add_argument("--task", default="provider_v1")
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("--decide-every", type=int, default=1)
    parser.add_argument("--answer", default="steps", help="levels suits a provider of v0 best")
    parser.add_argument(
        "--out", type=Path, default=Path("chats.jsonl"), help="a file that does not exist yet"
    )
    options = parser.parse_args()
    if options.episodes < 1 or options.out.exists():
        parser.error("It needs at least one episode, and an --out that does not exist yet.")

    style = {"decide_every": options.decide_every, "answer": options.answer, "explain": False}
    env = text_env(task=options.task, teacher=options.policy, **style)
    decisions, earned = 0, 0.0
    with options.out.open("x", encoding="utf-8") as file:
        for seed in range(FIRST_SEED, FIRST_SEED + options.episodes):
            prompt, info = env.reset(seed=seed)
            while prompt:
                completion = [{"role": "assistant", "content": info["teacher_reply"]}]
                print(json.dumps({"prompt": info["messages"], "completion": completion}), file=file)
                prompt, reward, _, _, info = env.step(info["teacher_reply"])
                decisions, earned = decisions + 1, earned + reward
    print(f"decisions: {decisions}\nmean return: {earned / options.episodes:.4f}")


if __name__ == "__main__":
    main()
