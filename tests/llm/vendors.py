"""`answer`s for the scripted server that behave as vendors and local servers are documented to."""

import json
import threading
import time

from tests.llm.scripted import CHARACTERS_PER_TOKEN, Fault, Says, valid_object


def from_gemini(status, message, *details):
    return Fault(status, message, body=[{"error": {"code": status, "message": message, "details": details}}])


def from_openrouter(status, message, headers=None, **metadata):
    body = {"error": {"code": status, "message": message, "metadata": metadata}}
    return Fault(status, message, headers=headers or {}, body=body)


OUT_OF_CREDIT = {
    "gemini": from_gemini(429, "Your prepayment credits are depleted."),
    "openai": Fault(429, "Your account is not active.", "billing_not_active"),
    "anthropic": Fault(429, "A limit of a new kind.", "rate_limit_error", {"x-should-retry": "false"}),
    "compatible": from_openrouter(402, "Insufficient credits.", limit_source="openrouter_credits"),
}
WAITS = {
    "Retry-After": Fault.rate_limit,
    "retry-after-ms": lambda wait: Fault(429, headers={"retry-after-ms": str(wait * 1000)}),
    "retryDelay": lambda wait: from_gemini(429, "Slow down.", {"retryDelay": f"{wait:f}s"}),
    "in flight": lambda wait: from_openrouter(402, "Too much in flight.", {"Retry-After": str(wait)}),
    "unsaid": lambda _: Fault(429, "Slow down."),
}
"""The ways in which a rate limit names its wait."""


def rate_limited(requests, minute, refusal=Fault.rate_limit):
    """Answers so many requests in any `minute` seconds."""
    let_in, lock = [], threading.Lock()

    def answer(_):
        with lock:
            if len(let_in) >= requests and (wait := let_in[-requests] + minute - time.monotonic()) > 0:
                return refusal(wait)
            let_in.append(time.monotonic())

    return answer


def one_at_a_time(seconds):
    """As Ollama does by default."""
    lock = threading.Lock()

    def answer(_):
        with lock:
            time.sleep(seconds)

    return answer


def thinking(tokens):
    """A model that thinks that long before it answers."""

    def answer(request):
        if request.cap <= tokens:
            return Says(None, "cut_off", thinking_tokens=request.cap)
        return Says(json.dumps(valid_object(request.form)), thinking_tokens=tokens)

    return answer


def with_context(length):
    """As vLLM does."""

    def answer(request):
        if (asked := len(request.prompt) // CHARACTERS_PER_TOKEN + (request.cap or 1)) > length:
            said = f"This model's maximum context length is {length} tokens. However, you requested {asked}."
            return Fault(400, said, body={"object": "error", "message": said, "code": 400})

    return answer


def caching(least=1024):
    """Caches up to a mark. Without the explicit mode, OpenAI's newer models also mark the prompt's end."""
    cached = set()

    def answer(request):
        prefix = (
            request.system if "ephemeral" in str(request.body) or "breakpoint" in str(request.body) else ""
        )
        if request.protocol == "openai" and request.body.get("prompt_cache_options") != {"mode": "explicit"}:
            prefix = request.prompt
        tokens = -(-len(prefix) // CHARACTERS_PER_TOKEN)
        use = {"cache_read" if prefix in cached else "cache_write": tokens if tokens >= least else 0}
        cached.add(prefix)
        return Says(json.dumps(valid_object(request.form)), **use)

    return answer
