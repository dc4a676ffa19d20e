"""Asking until the reply can be used, a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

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


class NoAnswer(Exception):
    """The model gave no usable reply to a question. Left uncaught, it makes the decision a fallback."""

    def __init__(self, purpose: str, fault: str, parsed: bool) -> None:
        super().__init__(f"The model's last reply to '{purpose}' could not be used. {fault}")
        self.parsed = parsed


@dataclass
class Receipts:
    """The replies that one decision has got so far. If its step fails, the repeat does not pay for them."""

    replies: dict[tuple[Asker, str, tuple[Message, ...]], Reply] = field(default_factory=dict)
    spent: Usage = field(default_factory=Usage)

    def ask(
        self,
        model: Model,
        request: Request,
        asker: Asker,
        about: str,
        check: Callable[[dict[str, Any]], Value],
    ) -> Value:
        """What `check` makes of the reply's object; it raises a `ValueError` to ask again."""
        calls, asking, fault, parsed = current_calls(), request, "", False
        for number in range(ATTEMPTS):
            asker = replace(asker, attempt=number)
            if (reply := self.replies.get(question := (asker, asking.system, asking.messages))) is None:
                reply = self.replies[question] = calls.ask(model, asking, asker)
                self.spent += reply.usage
            given = None
            try:
                value = check(given := _object_in(reply))
            except ValueError as error:
                fault, parsed = str(error)[:LONGEST_FAULT], parsed or given is not None
                calls.judged(asker, parsed=given is not None, legal=False, applied=False, fault=fault)
            else:
                applied = getattr(value, "as_given", True)  # only a move can be cut to a limit
                calls.judged(asker, parsed=True, legal=True, applied=applied, decision=given)
                return value
            if reply.ending == "failed":  # that call has had retries of its own
                break
            asking = _with_correction(request, reply.text, fault)
        raise NoAnswer(about, fault, parsed)

    def usage(self, parsed: bool = True, legal: bool = False, applied: bool = False) -> Usage:
        """However many questions were asked, the funnel counts one decision."""
        return replace(self.spent, asked=1, parsed=int(parsed), legal=int(legal), applied=int(applied))


def _object_in(reply: Reply) -> dict[str, Any]:
    if reply.refused_as or reply.ending != "finished":
        raise BadReply(reply.refused_as or _FAULTS[reply.ending])
    return parse_object(reply.text)


def _with_correction(request: Request, text: str, fault: str) -> Request:
    echo = Message("assistant", text.strip()[:LONGEST_ECHO] or "(no text)")
    correction = Message("user", f"That reply cannot be used. {fault} Send the JSON object again, alone.")
    return replace(request, messages=(*request.messages, echo, correction))
