"""One call: requests repeated through transient faults, within bounds, until there is a reply."""

import random
import re
import time
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from evaleco_env import Usage
from evaleco_env.engine import Frozen
from evaleco_env.runs.llm import FatalCallError

from . import estimates
from .clients import Client
from .endpoints import digest_of
from .faults import Fault, PromptCutWarning
from .gate import Gate
from .messages import Reply, Request
from .model import Model
from .protocols import Completion

_ABOUT_THE_KEY = ("401", "403")
_LEAST_READ = 0.6  # of a prompt's estimated tokens; tokenizers alone do not differ by that much
_LEAST_READ_AT_A_LIMIT = 0.9  # where the count is also a usual length of a context
_CONTEXT_LENGTHS = {2**power - less for power in range(9, 21) for less in (0, 1)}
_SHORTEST_CHECKED = 200  # tokens
_JITTER = random.Random()  # the global generator may be seeded, and is the user's


class Retries(Frozen):
    attempts: Annotated[int, Field(ge=1, le=100)] = 6  # requests for one call
    first_wait: Annotated[float, Field(ge=0)] = 1.0  # seconds; it doubles, unless the server names a wait
    most_wait: Annotated[float, Field(ge=0, le=86_400)] = 300.0  # seconds, over all the waits of one call

    def wait_after(self, attempt: int, fault: Fault) -> float:
        if fault.retry_after is not None:
            return fault.retry_after
        return self.first_wait * 2 ** (attempt - 1) * _JITTER.uniform(0.75, 1.0)


def call(client: Client, model: Model, request: Request, gate: Gate, retries: Retries) -> Reply:
    most = estimates.one_call(model, estimates.input_tokens(request), model.max_tokens)
    used, waited = Usage(), 0.0
    faults: list[str] = []
    while True:
        with gate.passage(most):
            started = time.perf_counter()
            result = client.send(model, request)
            charged = replace(_usage(model, request, result), seconds=time.perf_counter() - started)
            gate.charge(charged)
            used += charged
            if isinstance(result, Completion):
                if reason := _why_cut(request, result):
                    raise gate.stop(PromptCutWarning(f"{model} at {client.endpoint.url}: {reason}"))
                origin = result.served_by, digest_of(client.endpoint.url), tuple(faults), _flags(result)
                return Reply(result.text, result.ending, result.stop_reason, used, "", *origin)
            if result.refuses_format:  # the client has moved on to a plainer one
                continue
            faults.append(str(result))
            wait = retries.wait_after(len(faults), result)
            given_up = len(faults) == retries.attempts or waited + wait > retries.most_wait
            if reason := _reason_to_stop(client, result, given_up, retries):
                raise gate.stop(FatalCallError(f"{model} at {client.endpoint.url}: {reason}"))
        if given_up:
            return Reply("", "failed", str(result), used, faults=tuple(faults))
        gate.pause(wait)
        waited += wait


def _why_cut(request: Request, completion: Completion) -> str | None:
    """A model that has read part of its prompt plays another game."""
    text = "".join([request.system, *(content for _, content in request.messages)])
    sent = estimates.tokens_in(re.sub(r"(\W)\1+", r"\1", text))  # a rule or an indent is about one token
    read = completion.input_tokens
    least = _LEAST_READ_AT_A_LIMIT if read in _CONTEXT_LENGTHS else _LEAST_READ
    if sent < _SHORTEST_CHECKED or not 0 < read < least * sent:
        return None
    return (
        f"It read {read:,} tokens of a prompt of about {sent:,}, so it has cut the prompt short. "
        "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
    )


def _reason_to_stop(client: Client, fault: Fault, given_up: bool, retries: Retries) -> str | None:
    """Besides fatal faults: an outage and a long ban, which would turn the rest of a run into fallbacks."""
    if not fault.transient:
        return f"{fault} {client.endpoint.key_origin}" if fault.kind in _ABOUT_THE_KEY else str(fault)
    if fault.retry_after is not None and fault.retry_after > retries.most_wait:
        return f"{fault} It asks for a wait of {fault.retry_after:,.0f} s: try again after that."
    if given_up and fault.kind == "unreachable":
        return f"{fault} Is the server running, and the address right?"
    return None


def _usage(model: Model, request: Request, result: Completion | Fault) -> Usage:
    if isinstance(result, Fault):
        return estimates.one_call(model)
    if not result.input_tokens:  # a budget must hold against a server that counts nothing
        written = result.output_tokens or estimates.tokens_in(result.text)
        return estimates.one_call(model, estimates.input_tokens(request), written)
    return estimates.one_call(
        model, result.input_tokens, result.output_tokens, result.cache_read, result.cache_write
    )


def _flags(completion: Completion) -> tuple[str, ...]:
    flags = {"tokens_estimated": not completion.input_tokens, "no_schema": completion.format != "json_schema"}
    return tuple(flag for flag, is_set in flags.items() if is_set)
