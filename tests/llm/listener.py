"""Calls that go nowhere, for tests that read many prompts. The wire has tests of its own."""

import json
import random
from typing import NamedTuple

from evaleco_env import Usage, rollout
from llm_policies import Calls
from llm_policies.services import Asker, Reply
from tests.llm.scripted import valid_object

LLM = "llm:compatible/test"


class Heard(NamedTuple):
    asker: Asker
    system: str
    user: str  # with any retry's turns
    schema: dict  # with all the options that the prompt lists
    sent: dict

    @property
    def prompt(self):
        return f"{self.system}\n{self.user}"


class Listener(Calls):
    """`answer(heard)` gives the keys that differ from the quietest reply, or a whole text."""

    def __init__(self, answer=None):
        super().__init__(offline=True)
        self.answer, self.heard = answer or (lambda _: {}), []

    def ask(self, model, request, asker):
        user = "\n".join(message.content for message in request.messages)
        self.heard.append(heard := Heard(asker, request.system, user, request.full_schema, request.schema))
        given = self.answer(heard)
        text = given if isinstance(given, str) else json.dumps(valid_object(heard.schema) | (given or {}))
        return Reply(text, "finished", "stop", Usage(calls=1))

    def at(self, round, purpose="decide"):
        (heard,) = (h for h in self.heard if (h.asker.round, h.asker.purpose) == (round, purpose))
        return heard


def varied(heard):
    return valid_object(heard.schema, random.Random(repr(heard.asker)))


def listen(agent, policy=LLM, answer=None, condition="baseline", seed=1, **settings):
    with Listener(answer) as calls:
        trace = rollout(condition, seed, {agent: policy}, **{"rounds": 4, **settings})
    return trace, calls
