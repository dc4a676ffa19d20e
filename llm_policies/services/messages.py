"""What is asked of a model, and what comes back, in no vendor's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from evaleco_env import Usage

Ending = Literal["finished", "empty", "cut_off", "refused", "failed"]
"""`failed` is a transient fault that outlasted its retries. A fatal one raises."""


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Asker:
    """Who makes a call, and why. With the request itself, it is what finds a recorded reply again."""

    agent: str
    seed: int
    sample: int  # tells apart the episodes of one seat on one seed
    round: int
    purpose: str  # such as "decide", "plan", "reflect" or "judge"
    attempt: int = 0  # counts the bad replies before this one


@dataclass(frozen=True)
class Request:
    system: str
    messages: tuple[Message, ...]
    schema: Mapping[str, Any]  # of the reply: a flat object, with every key required and no bounds
    stand_ins: Mapping[str, Any] = field(default_factory=dict)  # a dry run's, where a schema says too little
    full_schema: Mapping[str, Any] | None = None  # with the options that are too many for a hosted vendor
    is_last_try: bool = False  # whether the question is given up if this reply cannot be used

    def in_full(self) -> "Request":
        """As a model of the user's own gets it, and as a record keeps it."""
        return replace(self, schema=self.full_schema or self.schema)


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending
    stop_reason: str  # in the vendor's words
    usage: Usage  # calls, tokens, seconds and cost, with every retry
    refused_as: str = ""  # of a recorded reply in which no object was found: what the model was told
    served_by: str = ""  # the model's name in the reply
    server: str = ""  # the digest of its address
    faults: tuple[str, ...] = ()  # of the requests that brought no reply
    flags: tuple[str, ...] = ()  # "tokens_estimated", "no_schema"
    time: str = field(default="", compare=False)  # of a recorded reply: when it was made
    cache_read: int = field(default=0, compare=False)  # of its input tokens; a record keeps only their cost
    cache_write: int = field(default=0, compare=False)
