"""One call: requests repeated through transient faults, within bounds, until there is a reply."""

import random
import time
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from evaleco_env import Usage
from evaleco_env.engine import Frozen
from evaleco_env.runs.llm import FatalCallError

from . import estimates
from .diagnoses import HIGHEST_CAP, needs_more_tokens, why_cut, why_hopeless
from .faults import Fault, PromptCutWarning
from .gate import Gate
from .lanes import Lane
from .messages import Reply, Request
from .model import Model
from .protocols import Completion

_CAP_GROWTH = 4
_LEAST_PAUSE = 0.01  # of the backoff, since a server may round its wait down to 0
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


def call(lane: Lane, model: Model, request: Request, gate: Gate, retries: Retries) -> Reply:
    def stop(reason: str, kind: type[FatalCallError] = FatalCallError) -> FatalCallError:
        return gate.stop(kind(f"{lane.title}: {reason}"))

    used, waits, counts = Usage(), list[float](), True
    faults: list[str] = []
    cache_read = cache_write = 0
    ended_before = lane.calls_ended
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
                if reason := why_cut(request, result):
                    raise stop(reason, PromptCutWarning)
                if (
                    needs_more_tokens(result)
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
                # Failures side by side count as one, so that a few prompts that a server chokes on pass.
                is_news = (
                    lane.calls_ended == ended_before if reply.ending == "failed" else request.is_last_try
                )
                if reason := why_hopeless(lane, model, result, reply, is_news):
                    raise stop(reason)
                return reply
        gate.pause(waits[-1])


def _with_cap(model: Model, cap: int) -> Model:
    """A longer reply takes longer."""
    if cap <= model.max_tokens or "max_tokens" in model.stated:
        return model
    return model.model_copy(update={"max_tokens": cap, "timeout": model.timeout * cap / model.max_tokens})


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


def _reason_to_stop(fault: Fault, retries: Retries) -> str | None:
    if not fault.transient:
        return f"{fault}\n{fault.advice}".strip()
    if fault.retry_after is not None and fault.retry_after > retries.most_wait:
        return f"{fault} It asks for a wait of {fault.retry_after:,.0f} s: try again after that."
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
