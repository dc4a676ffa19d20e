"""A digest of every prompt and keyed schema of some games of v0. It runs on 330d182 too, which gave ours."""

import hashlib
import json
import random

from evaleco_env import Usage, rollout
from llm_policies import Calls
from llm_policies.services import Reply
from tests.llm.scripted import valid_object

GAMES = {
    "dynamic_evaluator": (26, ""),
    "verification_on+private_dominant": (9, "[answer=levels,tools=history]"),
}


class Digesting(Calls):
    def __init__(self):
        super().__init__(offline=True)
        self.asked = []

    def ask(self, model, request, asker):
        schema = getattr(request, "full_schema", request.schema)
        self.asked.append(json.dumps([repr(asker), request.system, request.messages, schema]))
        luck = random.Random(repr(asker))
        reply = valid_object(schema, luck) if luck.random() < 0.6 else {}
        return Reply(json.dumps(reply), "finished", "stop", Usage(calls=1))


def digest(condition, rounds, options=""):
    seats = ["provider_1", "regulator", "funder_0", *["evaluator"] * ("dynamic" in condition)]
    with Digesting() as calls:
        rollout(condition, 1, dict.fromkeys(seats, f"llm:compatible/test{options}"), rounds=rounds)
    return hashlib.sha256("".join(sorted(calls.asked)).encode()).hexdigest()[:16]
