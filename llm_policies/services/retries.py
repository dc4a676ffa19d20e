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
from .faults import Fault, PromptCutWarning
from .gate import Gate
from .lanes import Lane
from .messages import Reply, Request
from .model import FunctionModel, Model
from .protocols import Completion

HIGHEST_CAP = 32_000  # tokens of a reply, where the user has set no cap; every current Claude allows it
_CAP_GROWTH = 4
_RAMBLING = 256  # tokens of an object that has still not ended
_FAILURES_IN_A_ROW = 2  # each after all its retries, or at the highest cap
_BLANKS_IN_A_ROW = 8  # second and third tries at a question: four decisions, which spoil a 40-round run
_LEAST_PAUSE = 0.01  # of the backoff, since a server may round its wait down to 0
_LEAST_READ = 0.6  # of a prompt's estimated tokens; tokenizers alone do not differ by that much
_LEAST_READ_AT_A_LIMIT = 0.9  # where the count is also a usual length of a context
_CONTEXT_LENGTHS = {2**power - less for power in range(9, 21) for less in (0, 1)}
_SHORTEST_CHECKED = 200  # tokens
_JITTER = random.Random()  # the global generator may be seeded, and is the user's


class Retries(Frozen):
    """Rate limits are counted apart, for a model: twice `attempts` pauses, or `most_wait`, with no reply."""

    attempts: Annotated[int, Field(ge=1, le=100)] = 6  # requests for one call
    first_wait: Annotated[float, Field(ge=0)] = 1.0  # seconds; it doubles, unless the server names a wait
    most_wait: Annotated[float, Field(ge=0, le=86_400)] = 300.0  # seconds, over all the waits of one call

    def wait_after(self, attempt: int, fault: Fault) -> float:
        backoff = self.first_wait * 2 ** (attempt - 1) * _JITTER.uniform(0.75, 1.0)
        if fault.retry_after is None:
            return backoff
        return max(fault.retry_after, _LEAST_PAUSE * backoff * fault.is_rate_limit)


def call(lane: Lane, model: Model, request: Request, gate: Gate, retries: Retries, is_repeat: bool) -> Reply:
    """`is_repeat` says that the last reply to this question could not be used."""

    def stop(reason: str, kind: type[FatalCallError] = FatalCallError) -> FatalCallError:
        return gate.stop(kind(f"{lane.title}: {reason}"))

    used, waits, counts = Usage(), list[float](), True
    faults: list[str] = []
    cache_read = cache_write = 0
    while True:
        capped = _with_cap(model, lane.cap)
        most = estimates.one_call(model, estimates.input_tokens(request), capped.max_tokens)
        with gate.passage(most, lane, counts):
            pauses, started = lane.pauses, time.perf_counter()
            result = lane.client.send(capped, request)
            charged = replace(_usage(model, request, result), seconds=time.perf_counter() - started)
            gate.charge(charged)
            used += charged
            counts = not (isinstance(result, Fault) and result.is_rate_limit)
            if isinstance(result, Completion):
                lane.replied()
                cache_read, cache_write = cache_read + result.cache_read, cache_write + result.cache_write
                if reason := _why_cut(request, result):
                    raise stop(reason, PromptCutWarning)
                if (
                    _needs_more_tokens(result)
                    and "max_tokens" not in model.stated
                    and result.cap < HIGHEST_CAP
                ):
                    lane.cap = max(lane.cap, min(result.cap * _CAP_GROWTH, HIGHEST_CAP))
                    faults.append(f"Cut off at {result.cap:,} tokens.")
                    continue
                origin = result.served_by, lane.server, tuple(faults), _flags(result)
                reply = Reply(result.text, result.ending, result.stop_reason, used, "", *origin)
                reply = replace(reply, cache_read=cache_read, cache_write=cache_write)
            elif result.is_mended:
                continue
            elif result.is_refusal:
                reply = Reply("", "refused", str(result), used, server=lane.server, faults=tuple(faults))
            elif reason := _reason_to_stop(result, retries):
                raise stop(reason) from result.cause
            elif result.is_rate_limit:
                faults.append(str(result))
                if lane.begin_pause(pauses, gate.concurrency):
                    _pause(lane, result, gate, retries)
                continue
            else:
                faults.append(str(result))
                waits.append(retries.wait_after(len(waits) + 1, result))
                reply = Reply("", "failed", str(result), used, faults=tuple(faults))
            if reply.ending != "failed" or len(waits) == retries.attempts or sum(waits) > retries.most_wait:
                if reason := _why_hopeless(lane, model, result, reply, is_repeat):
                    raise stop(reason)
                return reply
        gate.pause(waits[-1])


def what_went_wrong(reply: Reply) -> str:
    """Of a reply that is not finished, in the vendor's words."""
    if reply.ending == "cut_off":
        return (
            f"It was cut off ({reply.stop_reason}) after {reply.usage.output_tokens:,} tokens in all, "
            "thinking included. Raise the model's option max_tokens, as in NAME[max_tokens=64000], or its "
            "server's context, or lower its effort."
        )
    said = str(Fault("said", f"{reply.stop_reason} {reply.text}"))
    return said if reply.ending == "failed" else f"It was {reply.ending}: {said}"


def _with_cap(model: Model, cap: int) -> Model:
    """A longer reply takes longer."""
    if cap <= model.max_tokens or "max_tokens" in model.stated:
        return model
    return model.model_copy(update={"max_tokens": cap, "timeout": model.timeout * cap / model.max_tokens})


def _needs_more_tokens(completion: Completion) -> bool:
    """More would not help where the context was full before the cap, or the answer runs on and on."""
    reached = completion.output_tokens >= 0.9 * completion.cap or not completion.input_tokens  # uncounted
    return completion.ending == "cut_off" and completion.cap > 0 and reached and not _rambles(completion.text)


def _rambles(text: str) -> bool:
    return text.lstrip().startswith("{") and estimates.tokens_in(text) >= _RAMBLING


def _pause(lane: Lane, fault: Fault, gate: Gate, retries: Retries) -> None:
    """Holds back every call to this model."""
    try:
        before = lane.fruitless
        wait = retries.wait_after(len(before) + 1, fault)
        if len(before) >= 2 * retries.attempts or sum(before) + wait > retries.most_wait:
            lane.fruitless = []
            gave_up = f"It has let no request through in {sum(before):,.0f} s of waiting."
            raise gate.stop(FatalCallError(f"{lane.title}: {fault} {gave_up}"))
        before.append(wait)
        gate.pause(wait)
    finally:
        lane.is_paused = False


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


def _reason_to_stop(fault: Fault, retries: Retries) -> str | None:
    if not fault.transient:
        return f"{fault} {fault.advice}".strip()
    if fault.retry_after is not None and fault.retry_after > retries.most_wait:
        return f"{fault} It asks for a wait of {fault.retry_after:,.0f} s: try again after that."
    return None


def _why_hopeless(
    lane: Lane, model: Model, result: Completion | Fault, reply: Reply, is_repeat: bool
) -> str | None:
    """Whether the rest of a run would be fallbacks. Words that are no answer are the model's own play."""
    if isinstance(result, Fault) and result.kind == "unreachable":
        return f"{result} Is the server running, and the address right?"
    rambles = reply.ending == "cut_off" and _rambles(reply.text)
    if reply.ending == "finished" or rambles or isinstance(model, FunctionModel):
        share = 0.0
    elif reply.ending == "failed" or (
        isinstance(result, Completion) and result.cap >= HIGHEST_CAP and _needs_more_tokens(result)
    ):
        share = 1 / _FAILURES_IN_A_ROW
    elif is_repeat:
        share = 1 / _BLANKS_IN_A_ROW
    else:
        return None
    return f"Its calls keep failing. The last: {what_went_wrong(reply)}" if lane.strikes_out(share) else None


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
