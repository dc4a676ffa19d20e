"""What every role of either game has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from evaleco_env import Seat

from ..diary import Month, Months, months_ago
from ..forms import Form, Reader, reader_of

_TEXTS = {"memo": "", "explanation": ""}  # the keys of free text, as they stand if none is asked for

AnswerStyle = Literal["steps", "levels"]
Facts = dict[str, Any]
"""Plain numbers, text, lists and dicts, since a user's template reads them."""


class Move(NamedTuple):
    """A checked reply, ready to be played."""

    decision: Mapping[str, Any]  # as `Seat.encode` takes it
    summary: str  # the same in a few words
    explanation: str
    memo: str = ""  # remembered in place of the explanation
    as_given: bool = True  # False if an amount had to be cut to a limit


@dataclass(frozen=True)
class Style:
    """How a seat is asked."""

    answer: AnswerStyle = "steps"
    decide_every: int = 1
    explain: bool | None = None  # None for the game's own way


class Role(ABC):
    """One seat in the last of `months`, of either game."""

    templates: ClassVar[str] = ""  # their folder in `prompts`
    told: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # by role: the fields that it reads, if not all
    explains: ClassVar[bool] = True  # unless the style says otherwise

    def __init__(self, seat: Seat, months: Months, style: Style) -> None:
        self.seat, self.months, self.style, self.now = seat, months, style, months[-1]
        asked = (month for month in months[-2::-1] if month.decision is not None)
        self.last_asked: Month | None = next(asked, None)
        self.span = self._span()
        """How many months the report covers."""
        self.before = months_ago(months, self.span)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Role":
        return self  # it never changes

    def is_asked(self) -> bool:
        is_due = not self.last_asked or self.now.number - self.last_asked.number >= self.style.decide_every
        return is_due and self.has_a_choice()

    @property
    def interval(self) -> int:
        """The fewest months between its decisions."""
        cooldown = self.seat.cooldown or 1
        return -(-self.style.decide_every // cooldown) * cooldown

    def has_a_choice(self) -> bool:
        return True

    @abstractmethod
    def facts(self) -> Facts:
        """What the role's template may say."""

    @abstractmethod
    def full_form(self) -> Form:
        """The reply: decisions first, and the explanation last."""

    @abstractmethod
    def move(self, values: Mapping[str, Any]) -> Move:
        """What the checked values of the full form come to. It raises `BadReply` if they cannot be played."""

    @abstractmethod
    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        """The reverse: the form's values, without its texts, that come nearest to an action."""

    @cached_property
    def reader(self) -> Reader:
        form = self.full_form()
        if not (self.explains if self.style.explain is None else self.style.explain):
            form = {key: field for key, field in form.items() if key not in _TEXTS}
        return reader_of(form)

    @property
    def form(self) -> Form:
        return self.reader.form

    def read(self, given: Mapping[str, Any]) -> Move:
        return self.move(_TEXTS | self.reader.read(given))

    def stand_ins(self) -> dict[str, Any]:
        """For a dry run, where the form's own would be no legal move."""
        return {}

    def standing_decision(self) -> Mapping[str, Any]:
        """The decision that leaves things as they are, which a fallback plays."""
        return {}

    def held_decision(self) -> Mapping[str, Any]:
        """For a month in which it is not asked. A plan goes on, but a lever or a review is not repeated."""
        last = self.last_asked and self.last_asked.decision
        return last if last and self.seat.role == "provider" else self.standing_decision()

    def action(self, decision: Mapping[str, Any], observation: np.ndarray) -> Any:
        return self.seat.encode(decision, observation)

    def shared_facts(self) -> Facts:
        seat = self.seat
        shocks = (event.text for month in self.months[-self.span :] for event in month.heard("shock"))
        return {
            "role": seat.role,
            "name": seat.name,
            "profile": seat.description,
            "month": self.now.number,
            "decide_every": self.style.decide_every,
            "span": self.span,
            "shocks": list(shocks if self.span == 1 else dict.fromkeys(shocks)),
        }

    def latest(self, kind: str, count: int | None = None, within: int | None = None) -> list[Facts]:
        """The last `count` events of a kind in the last `within` months, oldest first.

        Both grow by one for each further month that the report covers.
        """
        return list(islice(self._heard(kind, within), count and count + self.span - 1))[::-1]

    def _span(self) -> int:
        return max(1, self.now.number - (self.last_asked or self.months[0]).number)

    def _heard(self, kind: str, within: int | None) -> Iterator[Facts]:
        """Newest first."""
        learnt_late = kind == "intervention"  # it closes a month, and is heard of in the next
        for month in islice(reversed(self.months), within and within + self.span - 1):
            for event in reversed(month.by_kind.get(kind, ())):
                yield {"month": month.number - learnt_late, "text": event.text, "provider": event.provider}
