"""What the four roles have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from evaleco_env import Seat

from ..diary import Months, months_ago
from ..forms import Form, keys_for

HEADLINES_SHOWN = 4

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


class Role(ABC):
    """One seat in the last of `months`."""

    def __init__(self, seat: Seat, months: Months, answer: AnswerStyle) -> None:
        self.seat, self.months, self.answer = seat, months, answer
        self.now, self.before = months[-1], months_ago(months, 1)
        self.present: list[int] = np.flatnonzero(self.now["present"]).tolist()

    def has_a_choice(self) -> bool:
        """If not, the model is not asked."""
        return True

    @abstractmethod
    def facts(self) -> Facts:
        """What the role's template may say."""

    @abstractmethod
    def form(self) -> Form:
        """The reply: decisions first, and the explanation last."""

    @abstractmethod
    def move(self, values: Mapping[str, Any]) -> Move:
        """What the checked values of the form come to."""

    def standing_decision(self) -> Mapping[str, Any]:
        """The decision that leaves things as they are."""
        return {}

    def shared_facts(self) -> Facts:
        seat = self.seat
        return {
            "role": seat.role,
            "name": seat.name,
            "profile": seat.description,
            "month": self.now.number,
            "shocks": [event.text for event in self.now.heard("shock")],
        }

    def latest(self, kind: str, count: int | None = None, within: int | None = None) -> list[Facts]:
        """The last `count` events of a kind in the last `within` months, oldest first."""
        return list(islice(self._heard(kind, within), count))[::-1]

    def latest_of_each(self, kind: str, count: int = 1, within: int | None = None) -> list[Facts]:
        """The same for each provider in turn."""
        events = []
        for p in self.present:
            about = (e for e in self._heard(kind, within) if e["provider"] == self.seat.provider_names[p])
            events += list(islice(about, count))[::-1]
        return events

    def top_headlines(self) -> list[Facts]:
        """From the top of the newest front page down, and on to older ones if it is short."""
        headlines = self.latest("headline", within=HEADLINES_SHOWN)
        return sorted(headlines, key=lambda headline: -headline["month"])[:HEADLINES_SHOWN]

    def leaderboard(self) -> list[Facts]:
        now, earlier = self.now, months_ago(self.months, 2)
        return [
            {
                "name": self.seat.provider_names[p],
                "open_source": bool(now["open_source"][p]),
                "score": float(now["composite"][p]),
                "change": float(now["composite"][p] - self.before["composite"][p]),
                "two_month_change": float(now["composite"][p] - earlier["composite"][p]),
                "share": float(now["share"][p]),
                "sanctioned": bool(now["sanctioned"][p]),
            }
            for p in sorted(self.present, key=lambda p: -now["composite"][p])
        ]

    def arrival(self, b: int) -> int:
        """The month in which a benchmark joined the suite."""
        return next(month.number for month in self.months if month["benchmark_active"][b])

    def _heard(self, kind: str, within: int | None) -> Iterator[Facts]:
        """Newest first."""
        learnt_late = kind == "intervention"  # it closes a month, and is heard of in the next
        for month in islice(reversed(self.months), within):
            for event in reversed(month.heard(kind)):
                yield {"month": month.number - learnt_late, "text": event.text, "provider": event.provider}


class DiscreteRole(Role):
    """Its reply names one legal move, as `action`."""

    def has_a_choice(self) -> bool:
        return bool(self.now["legal"][1:].any())

    def move(self, values: Mapping[str, Any]) -> Move:
        return Move(self.options()[values["action"]], values["action"], values["explanation"])

    def options(self) -> dict[str, dict[str, Any]]:
        """A verb and its object are one word, such as `sanction_apex_ai`: a schema lists the legal ones."""
        seat, options = self.seat, {}
        names = seat.provider_names if seat.role == "regulator" else seat.benchmark_names
        for move in np.flatnonzero(self.now["legal"]):
            decision = seat.decode(move)
            verb, name = decision.values()
            options[verb if name is None else keys_for(verb, names)[names.index(name)]] = decision
        return options
