"""A funder: a percentage of its budget for each company, by its number, until its next decision."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...forms import Form, Number
from ..role import Facts, Move
from .role import EXPLANATION, BenchmarkRole, percent

_STAKE = Number("Percent of your budget for the company of that number. A total over 100 is scaled down.")


class Funder(BenchmarkRole):
    def has_a_choice(self) -> bool:
        return bool(self.now["deciding"])

    def facts(self) -> Facts:
        now, seen = self.now, self.now.fields.percent
        change = now["share"] - self.before["share"]
        fine = (100 * np.array([now["share"], now["share_change"], change, now["composite"]])).tolist()
        marks = [" sanctioned" if each else "" for each in seen["sanctioned"]]
        columns = *fine, seen["attention"], percent(now["funding"]), seen["stakes"], marks
        return {
            "type": self.seat.funder_type,
            "companies": list(zip(self.seat.provider_names, *columns, strict=True)),
        }

    def full_form(self) -> Form:
        return {**dict.fromkeys(self._keys, _STAKE), **EXPLANATION}

    def move(self, values: Mapping[str, Any]) -> Move:
        given = [values[key] for key in self._keys]
        stakes = [each / max(sum(given), 100) for each in given]
        named = zip(self.seat.provider_names, stakes, strict=True)
        summary = ", ".join(f"{stake:.0%} to {name}" for name, stake in named if stake) or "funded nobody"
        return Move(self._decision(stakes), summary, values["explanation"], as_given=sum(given) <= 100)

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        decision = self.seat.decode(action)
        weights = np.array([0, *decision["providers"].values()])
        edges = percent(weights.cumsum() / (weights.sum() + decision["unspent"] or 1))  # so that they add up
        return dict(zip(self._keys, np.diff(edges).tolist(), strict=True))

    def standing_decision(self) -> Mapping[str, Any]:
        return self._decision(self.now["stakes"].tolist())

    @property
    def _keys(self) -> list[str]:
        return [f"to_{p + 1}" for p in range(len(self.seat.provider_names))]

    def _decision(self, stakes: list[float]) -> dict[str, Any]:
        providers = dict(zip(self.seat.provider_names, stakes, strict=True))
        return {"providers": providers, "unspent": max(0.0, 1 - sum(stakes))}
