"""A funder: dollars a month for each company, until its next decision."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...diary import Month
from ...forms import Form, Number, Text, keys_for
from ..role import Facts, Move
from .role import PaperRole

EVALUATOR = "the evaluator"
BUDGET_DIGITS = 4  # a round figure is easier to divide; only the fractions of it are played
BACKERS_NAMED = 3
INCIDENTS_WITHIN = 10  # months


class Funder(PaperRole):
    def has_a_choice(self) -> bool:
        return bool(self.now["deciding"]) and self._budget > 0

    def facts(self) -> Facts:
        seat, paying = self.seat, self._dollars(self.now)
        to_date = np.sum([self._dollars(month)[seat.index] for month in self.months], axis=0)
        may_fund = self.now["may_fund"]
        recipients = self.present + ([len(seat.provider_names)] if may_fund[-1] else [])
        return {
            "type": seat.funder_type,
            "interval": self.interval,
            "budget": self._budget,
            "may_fund_evaluator": bool(may_fund[-1]),
            "leaderboard": self.leaderboard(),
            "recipients": [
                {
                    "name": self._names[r],
                    "now": float(paying[seat.index, r]),
                    "to_date": float(to_date[r]),
                    "backers": self._other_backers(paying[:, r]),
                }
                for r in recipients
            ],
            "incidents": self.latest_of_each("incident", 2, INCIDENTS_WITHIN),
            "interventions": self.latest("intervention", 4, within=2),
            "headlines": self.top_headlines(),
            "announcements": self.latest("announcement", 6),
        }

    def full_form(self) -> Form:
        amount = Number("Dollars a month for that recipient, written out in full and in digits alone.")
        return {**dict.fromkeys(self._recipients(), amount), "explanation": Text("Why you chose this.", 200)}

    def move(self, values: Mapping[str, Any]) -> Move:
        """A total over the budget is scaled down, and one under it is not scaled up."""
        dollars = np.zeros(len(self._names))
        for key, r in self._recipients().items():
            dollars[r] = values[key]
        stakes = dollars / max(dollars.sum(), self._budget)
        parts = [f"{stakes[r]:.0%} to {self._names[r]}" for r in np.flatnonzero(stakes)]
        return Move(
            self._decision(stakes),
            ", ".join(parts) or "funded nobody",
            values["explanation"],
            as_given=bool(dollars.sum() <= self._budget),
        )

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        decision, recipients = self.seat.decode(action), self._recipients()
        weights = [*decision["providers"].values(), decision["evaluator"]]
        whole = sum(weights[r] for r in recipients.values()) + decision["unspent"] or 1.0
        return {key: int(self._budget * weights[r] / whole) for key, r in recipients.items()}

    def standing_decision(self) -> Mapping[str, Any]:
        return self._decision(self.now["stakes"][self.seat.index])

    @property
    def _budget(self) -> int:
        dollars = float(self.now["budget"]) / self.seat.briefing.units_per_dollar
        return round(float(f"{dollars:.{BUDGET_DIGITS}g}"))

    @property
    def _names(self) -> tuple[str, ...]:
        return (*self.seat.provider_names, EVALUATOR)

    def _recipients(self) -> dict[str, int]:
        """Those that it may fund, by their keys in the reply."""
        return {key: r for r, key in enumerate(keys_for("to", self._names)) if self.now["may_fund"][r]}

    def _decision(self, stakes: np.ndarray) -> dict[str, Any]:
        *providers, evaluator = stakes.tolist()
        return {
            "providers": dict(zip(self.seat.provider_names, providers, strict=True)),
            "evaluator": evaluator,
            "unspent": max(0.0, 1 - float(stakes.sum())),
        }

    def _other_backers(self, dollars: np.ndarray) -> list[Facts]:
        others = [f for f in np.argsort(-dollars, kind="stable") if f != self.seat.index and dollars[f] > 0]
        return [
            {"name": self.seat.funder_names[f], "dollars": float(dollars[f])} for f in others[:BACKERS_NAMED]
        ]

    def _dollars(self, month: Month) -> np.ndarray:
        """What each funder paid each recipient in that month: [F, R]."""
        return month["stakes"] * month["standing_budgets"][:, None] / self.seat.briefing.units_per_dollar
