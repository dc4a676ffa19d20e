"""A language model as a provider, with a planner of your own, beside the heuristic on the same seeds.

Without --pay it only says what the calls would use, and needs no key.
"""

import argparse

from evaleco_env import rollout
from llm_policies import Calls, LLMPolicy, Move, Text, Turn

SEAT = "provider_0"


def second_thoughts(turn: Turn) -> Move:
    """Drafts a decision, argues against it, and decides again."""
    draft = turn.decide()
    turn.add("Your draft", f"{draft.summary}. {draft.explanation}")
    doubt = turn.ask("review", "Review your draft.", {"objection": Text("The best case against it.", 60)})
    turn.add("An objection", doubt["objection"])
    return turn.decide()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="", help="vendor/name; by default LLM_PROVIDER's, or Anthropic's")
    parser.add_argument("--base-url", help="of a local or compatible server")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--pay", action="store_true", help="make the calls, and keep them in calls.jsonl")
    options = parser.parse_args()

    policy = LLMPolicy(options.model, planner=second_thoughts, persona="A lab that wants to serve hospitals.")
    game = {"seeds": range(options.seeds), "rounds": options.rounds}
    with Calls("calls.jsonl", base_url=options.base_url, dry_run=not options.pay) as calls:
        trace = rollout(policies={SEAT: policy}, **game)
    if not options.pay:
        print(f"calls: {calls.estimate.calls}\ninput tokens: {calls.estimate.input_tokens}")
    elif not trace.valid.all():
        raise SystemExit("Too many replies could not be used for the result to count; see calls.jsonl.")
    else:
        print(f"heuristic: {rollout(**game).rewards[SEAT].mean():.3f}")
        print(f"{policy.model}: {trace.rewards[SEAT].mean():.3f}")
        print(f"Its last explanation was this. {trace.notes[-1].text}")


if __name__ == "__main__":
    main()
