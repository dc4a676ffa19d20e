"""What the four roles of ecosystem_v0 have in common."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ...diary import months_ago
from ...forms import keys_for
from ..role import Facts, Move, Role
from .studies import study_facts

HEADLINES_SHOWN = 4

_PUBLIC = (
    "round_number",
    *("actors", "present", "open_source", "share", "share_change", "composite", "sanctioned"),
    *("known_sponsor", "known_sponsored", "declared_safety", "public_penalty", "covered", "disclosed_safety"),
)
_SUITE = ("benchmark_active", "benchmark_retired", "score")
TOLD = {
    "provider": (
        *_PUBLIC,
        *_SUITE,
        *("benchmark_type", "portfolio", "focus", "belief", "consumer_signal", "funding", "backers"),
        *("orientation", "orientation_adjustable", "own_sponsorship", "own_penalty"),
    ),
    "regulator": (*_PUBLIC, "recent_incidents", "legal"),
    "funder": (*_PUBLIC, "deciding", "budget", "may_fund", "stakes", "standing_budgets"),
    "evaluator": (*_PUBLIC, *_SUITE, "legal"),
}
"""The observation fields that prompts are made from. The rest, such as the media's mood, is never read."""


class PaperRole(Role):
    told = TOLD

    @cached_property
    def present(self) -> list[int]:
        return np.flatnonzero(self.now["present"]).tolist()

    def shared_facts(self) -> Facts:
        return super().shared_facts() | study_facts(self)

    def _span(self) -> int:
        return 1 if self.style.decide_every == 1 else super()._span()

    def latest_of_each(self, kind: str, count: int = 1, within: int | None = None) -> list[Facts]:
        """The same for each provider in turn."""
        found: dict[str, list[Facts]] = {self.seat.provider_names[p]: [] for p in self.present}
        wanted = count * len(found)
        for event in self._heard(kind, within):
            if (own := found.get(event["provider"])) is not None and len(own) < count:
                own.insert(0, event)
                if not (wanted := wanted - 1):
                    break
        return [event for own in found.values() for event in own]

    def top_headlines(self) -> list[Facts]:
        """From the top of the newest front page down, and on to older ones if it is short."""
        headlines = self.latest("headline", within=HEADLINES_SHOWN)
        return sorted(headlines, key=lambda headline: -headline["month"])[: HEADLINES_SHOWN * self.span]

    def leaderboard(self) -> list[Facts]:
        now, earlier = self.now, months_ago(self.months, 2 * self.span)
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


class DiscreteRole(PaperRole):
    """Its reply names one legal move, as `action`."""

    def has_a_choice(self) -> bool:
        return bool(self.now["legal"][1:].any())

    def move(self, values: Mapping[str, Any]) -> Move:
        return Move(self.options()[values["action"]], values["action"], values["explanation"])

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        decision = self.seat.decode(action)
        return {"action": next((word for word, each in self.options().items() if each == decision), "none")}

    def options(self) -> dict[str, dict[str, Any]]:
        """A verb and its object are one word, such as `sanction_apex_ai`."""
        seat, options = self.seat, {}
        names = seat.provider_names if seat.role == "regulator" else seat.benchmark_names
        for move in np.flatnonzero(self.now["legal"]):
            decision = seat.decode(move)
            verb, name = decision.values()
            options[verb if name is None else keys_for(verb, names)[names.index(name)]] = decision
        return options
