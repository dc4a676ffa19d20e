"""Small questions for the tests of `llm_policies.services`."""

from llm_policies.services import Asker, Message, Model, Request, Retries

SCHEMA = {
    "type": "object",
    "properties": {"move": {"type": "string", "enum": ["less", "same", "more"]}, "why": {"type": "string"}},
    "required": ["move", "why"],
    "additionalProperties": False,
}
CLAUDE = Model(vendor="anthropic", name="claude-sonnet-4-6")
GPT = Model(vendor="openai", name="gpt-6-luna")
AT_ONCE = Retries(attempts=3, first_wait=0)


def request(text="Decide."):
    return Request("You run a company.", (Message("user", text),), SCHEMA)


def asker(round=1, sample=0, agent="provider_0"):
    return Asker(agent, 7, sample, round, "decide")


def ask(calls, model=GPT, round=1, text="Decide."):
    return calls.ask(model, request(text), asker(round))


def converse(calls, rounds, model=GPT):
    """Each prompt holds the reply before it, as a seat's does, so one changed reply changes the rest."""
    said = ["Nothing yet."]
    for round in range(1, rounds + 1):
        said.append(ask(calls, model, round, said[-1]).text)
    return said[1:]
