"""What is wrong with a reply, and whether going on is of any use."""

import re

from . import estimates
from .faults import Fault
from .lanes import Lane
from .messages import Reply, Request
from .model import FunctionModel, Model
from .protocols import Completion

HIGHEST_CAP = 32_000  # tokens of a reply, where the user has set no cap
_RAMBLING = 256  # tokens of an object that has still not ended
_OPENS_AN_OBJECT = re.compile(r"\s*(```\w*\s*)?\{")
_FAILURES_IN_A_ROW = 2  # each after all its retries, or at the highest cap
_BLANKS_IN_A_ROW = 4  # last tries at a question: that many fallbacks spoil a 40-round run
_LEAST_READ = 0.6  # of a prompt's estimated tokens; tokenizers alone do not differ by that much
_LEAST_READ_AT_A_LIMIT = 0.9  # where the count is also a usual length of a context
_CONTEXT_LENGTHS = {2**power - less for power in range(9, 21) for less in (0, 1)}
_SHORTEST_CHECKED = 200  # tokens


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


def needs_more_tokens(completion: Completion) -> bool:
    """More would not help where the context was full before the cap, or the answer runs on and on."""
    reached = completion.output_tokens >= 0.9 * completion.cap or not completion.input_tokens  # uncounted
    return completion.ending == "cut_off" and completion.cap > 0 and reached and not _rambles(completion.text)


def why_cut(request: Request, completion: Completion) -> str | None:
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


def why_hopeless(
    lane: Lane, model: Model, result: Completion | Fault, reply: Reply, is_news: bool
) -> str | None:
    """Whether the rest of a run would be fallbacks. Words that are no answer are the model's own play."""
    if isinstance(result, Fault) and result.kind == "unreachable":
        return f"{result} Is the server running, and the address right?"
    rambles = reply.ending == "cut_off" and _rambles(reply.text)
    if reply.ending == "finished" or rambles or isinstance(model, FunctionModel):
        share = 0.0
    elif isinstance(result, Completion) and result.cap >= HIGHEST_CAP and needs_more_tokens(result):
        share = 1 / _FAILURES_IN_A_ROW
    elif is_news:
        share = 1 / (_FAILURES_IN_A_ROW if reply.ending == "failed" else _BLANKS_IN_A_ROW)
    else:
        return None
    return f"Its calls keep failing. The last: {what_went_wrong(reply)}" if lane.strikes_out(share) else None


def _rambles(text: str) -> bool:
    return bool(_OPENS_AN_OBJECT.match(text)) and estimates.tokens_in(text) >= _RAMBLING
