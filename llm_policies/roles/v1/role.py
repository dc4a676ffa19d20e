"""What every seat of ecosystem_v1 knows."""

from collections.abc import Sequence
from operator import sub
from typing import Any

import numpy as np

from evaleco_env.games.common import DIMENSIONS, LEVERS, SEVERITIES

from ...diary import Months
from ...forms import Text
from ..role import Facts, Role

REMEMBERED = 3  # months for which an incident or a reading is shown, at least
SKILLS = tuple(
    f"{skill}_skill" if skill == "safety" else skill for skill in DIMENSIONS
)  # safety is an area too
EXPLANATION = {"explanation": Text("Why, for you to read next time.", 40)}


def percent(fractions: np.ndarray) -> Any:
    return (fractions * 100).round().astype(int).tolist()


class BenchmarkRole(Role):
    templates = "v1/"
    explains = False  # a small model runs on in free text, and every token of it costs time

    @property
    def recent(self) -> Months:
        return self.months[-max(self.span, REMEMBERED) :]

    def shared_facts(self) -> Facts:
        now, seat, seen = self.now, self.seat, self.now.fields.percent
        used = zip(LEVERS, now["lever_recency"].tolist(), strict=True)
        return super().shared_facts() | {
            "decision_keys": self.reader.brief_lines,
            "teammates": seat.teammates,
            "interval": self.interval,
            "since": self.before.number,
            "time_left": seen["time_left"][0],
            "adoption": seen["adoption"][0],
            "trust": seen["trust"][0],
            "companies": self._companies(),
            "incidents": self._incidents(),
            "hazards": self._hazards(),
            "levers": [(lever, now.number - round(1 / recency)) for lever, recency in used if recency],
            "named": [
                (event.provider, month.number - 1)  # it closed the month before
                for month in self.recent
                for event in month.heard("intervention")
                if event.provider
            ],
            "leaderboard": [seat.benchmark_names[round(b)] for b in now["listed"].tolist()],
            "rotation": round(float(now["until_rotation"]) * seat.briefing.rotation_interval),
            "skills": SKILLS,
            "weights": seen["leaderboard_weights"],
            "other_fields": [
                (name, seat.layout.fields[name].description, now[name].round(3).tolist())
                for name in seat.layout.users_fields[seat.role]
            ],
        }

    def _companies(self) -> list[tuple[Any, ...]]:
        """Name, share, its change over the months that the report covers, score, attention and sanction."""
        seen, names = self.now.fields.percent, self._names()
        before = self.before.fields.percent["share"]
        change = seen["share_change"] if self.span == 1 else map(sub, seen["share"], before)
        marks = [" sanctioned" if each else "" for each in seen["sanctioned"]]
        return list(
            zip(names, seen["share"], change, seen["composite"], seen["attention"], marks, strict=True)
        )

    def _names(self) -> Sequence[str]:
        return self.seat.provider_names

    def _incidents(self) -> list[tuple[str, str, int]]:
        return [
            (name, SEVERITIES[round(severity)], month.number)
            for month in self.recent
            if "incident" in month.by_kind
            for name, severity in zip(
                self.seat.provider_names, month["incident_severity"].tolist(), strict=True
            )
            if severity
        ]

    def _hazards(self) -> Facts | None:
        """The latest that a disclosure or its own audit has shown."""
        for month in reversed(self.recent):
            if any(month["known_hazard"].tolist()):
                return {"month": month.number, "levels": month.fields.percent["known_hazard"]}
        return None
