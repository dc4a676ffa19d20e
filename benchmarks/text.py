"""How many prompts a second the batched text environment makes and reads replies to, on one core.

python benchmarks/text.py [SEAT ...]
"""

import gc
import sys
import time

from llm_policies import batched_text_env

TARGET = 2000  # prompts a second, so that it does not hold up a GPU
WORLDS = 32
SEATS = sys.argv[1:] or ["provider_0"]


def prompts_a_second(game: str, seat: str) -> float:
    """Over whole episodes with their resets, in CPU time. The replies are the heuristic's, written before."""
    condition = "dynamic_evaluator" if (game, seat) == ("v0", "evaluator_0") else "baseline"
    taught = batched_text_env(WORLDS, condition, game=game, seat=seat, teacher="heuristic")
    (prompts, infos), script = taught.reset(seed=0), []
    while any(prompts):
        script.append([info.get("teacher_reply") for info in infos])
        prompts, *_, infos = taught.step(script[-1])
    env = batched_text_env(WORLDS, condition, game=game, seat=seat)
    gc.collect()  # what the teacher's games left
    started = time.process_time()
    env.reset(seed=0)
    for replies in script:
        *_, infos = env.step(replies)
    return sum(info["funnel"]["legal"] for info in infos) / (time.process_time() - started)


def main() -> int:
    rates = {(game, seat): prompts_a_second(game, seat) for game in ("v1", "v0") for seat in SEATS}
    for (game, seat), rate in rates.items():
        print(f"{game} {seat:12} {rate:7,.0f} prompts a second, {rate / TARGET:.2f} of the target")
    return min(rates.values()) < TARGET


if __name__ == "__main__":
    sys.exit(main())
