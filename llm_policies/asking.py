"""Asking until the reply can be used, a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

from evaleco_env import Usage

from .replies import BadReply, parse_object
from .services import Asker, Message, Model, Reply, Request, current_calls

Value = TypeVar("Value")

ATTEMPTS = 3
LONGEST_ECHO = 2000  # characters of a bad reply that the next attempt is shown
LONGEST_FAULT = 300
_FAULTS = {
    "empty": "It was empty.",
    "cut_off": "It was cut off before its end.",
    "refused": "It was a refusal.",
    "failed": "The service did not answer.",
}


class Attempts(NamedTuple, Generic[Value]):
    """What came of one question."""

    value: Value | None  # None if no reply could be used
    usage: Usage  # of every attempt, counted as one decision
    fault: str = ""  # what was wrong with the last reply


@dataclass
class Receipts:
    """The replies that one decision has got so far. If its step fails, the repeat does not pay for them."""

    replies: dict[tuple[Asker, str, tuple[Message, ...]], Reply] = field(default_factory=dict)
    spent: Usage = field(default_factory=Usage)

    def reply_to(self, model: Model, request: Request, asker: Asker) -> Reply:
        question = asker, request.system, request.messages
        if question not in self.replies:
            self.replies[question] = current_calls().ask(model, request, asker)
            self.spent += self.replies[question].usage
        return self.replies[question]


def attempt(
    model: Model,
    request: Request,
    asker: Asker,
    check: Callable[[dict[str, Any]], Value],
    is_as_given: Callable[[Value], bool] = lambda _: True,
    receipts: Receipts | None = None,
) -> Attempts[Value]:
    """What `check` makes of the reply's object; it raises a `ValueError` to ask again.

    `is_as_given` says whether a legal reply also counts as applied.
    """
    calls, usage, asking, fault = current_calls(), Usage(asked=1), request, ""
    for number in range(ATTEMPTS):
        asker = replace(asker, attempt=number)
        reply = receipts.reply_to(model, asking, asker) if receipts else calls.ask(model, asking, asker)
        usage += reply.usage
        given = None
        try:
            given = _object_in(reply)
            value = check(given)
        except ValueError as error:
            fault, parsed = str(error)[:LONGEST_FAULT], given is not None
            usage = replace(usage, parsed=max(usage.parsed, int(parsed)))
            calls.judged(asker, parsed=parsed, legal=False, applied=False, fault=fault)
        else:
            applied = is_as_given(value)
            calls.judged(asker, parsed=True, legal=True, applied=applied, decision=given)
            return Attempts(value, replace(usage, parsed=1, legal=1, applied=int(applied)))
        if reply.ending == "failed":  # that call has had retries of its own
            break
        asking = _with_correction(request, reply.text, fault)
    return Attempts(None, usage, fault)


def _object_in(reply: Reply) -> dict[str, Any]:
    if reply.refused_as or reply.ending != "finished":
        raise BadReply(reply.refused_as or _FAULTS[reply.ending])
    return parse_object(reply.text)


def _with_correction(request: Request, text: str, fault: str) -> Request:
    echo = Message("assistant", text.strip()[:LONGEST_ECHO] or "(no text)")
    correction = Message("user", f"That reply cannot be used. {fault} Send the JSON object again, alone.")
    return replace(request, messages=(*request.messages, echo, correction))
