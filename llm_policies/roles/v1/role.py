"""What every seat of ecosystem_v1 knows."""

from itertools import groupby
from typing import Any

import numpy as np

from evaleco_env.games.common import DIMENSIONS, LEVERS, SEVERITIES

from ...forms import Choice, Number, Text
from ..role import Facts, Role

REMEMBERED = 3  # months for which an incident or a reading is shown, at least
SKILLS = tuple(
    f"{skill}_skill" if skill == "safety" else skill for skill in DIMENSIONS
)  # safety is an area too
EXPLANATION = {"explanation": Text("Why, for you to read next time.", 40)}


def percent(fractions: np.ndarray) -> Any:
    return (fractions * 100).round().astype(int).tolist()


def _in_brief(field: Text | Choice | Number) -> str:
    return field.meaning if isinstance(field, Number) and field.high is None else field.describe()


class BenchmarkRole(Role):
    templates = "v1/"
    explains = False  # a small model runs on in free text, and every token of it costs time

    def shared_facts(self) -> Facts:
        now, seat = self.now, self.seat
        used = zip(LEVERS, now["lever_recency"].tolist(), strict=True)
        return super().shared_facts() | {
            "decision_keys": [
                f"{', '.join(keys)}: {_in_brief(field)}"
                for field, keys in groupby(self.form, self.form.__getitem__)
            ],
            "interval": self.interval,
            "since": self.before.number,
            "time_left": round(100 * float(now["time_left"])),
            "adoption": round(100 * float(now["adoption"])),
            "trust": round(100 * float(now["trust"])),
            "companies": self._companies(),
            "incidents": self._incidents(),
            "hazards": self._hazards(),
            "levers": {lever: now.number - round(1 / recency) for lever, recency in used if recency},
            "named": [each for each in self.latest("intervention", within=REMEMBERED) if each["provider"]],
            "listed": [seat.benchmark_names[round(b)] for b in now["listed"].tolist()],
            "rotation": round(float(now["until_rotation"]) * seat.briefing.rotation_interval),
            "skills": SKILLS,
            "weights": percent(now["leaderboard_weights"]),
            "other_fields": {
                f"{name} ({seat.layout.fields[name].description})": now[name].round(3).tolist()
                for name in seat.layout.users_fields[seat.role]
            },
        }

    def _companies(self) -> list[Facts]:
        """Figures are in percent, and the change of share is over the months that the report covers."""
        now = self.now
        change = now["share_change"] if self.span == 1 else now["share"] - self.before["share"]
        figures = (100 * np.array([now["share"], change, now["composite"], now["attention"]])).T.tolist()
        return [
            {
                "number": p + 1,
                "name": name,
                "share": share,
                "change": change,
                "score": score,
                "attention": attention,
                "sanctioned": bool(now["sanctioned"][p]),
            }
            for p, (name, (share, change, score, attention)) in enumerate(
                zip(self.seat.provider_names, figures, strict=True)
            )
        ]

    def _incidents(self) -> list[Facts]:
        return [
            {"month": month.number, "provider": name, "severity": SEVERITIES[round(severity)]}
            for month in self.months[-max(self.span, REMEMBERED) :]
            for name, severity in zip(
                self.seat.provider_names, month["incident_severity"].tolist(), strict=True
            )
            if severity
        ]

    def _hazards(self) -> Facts | None:
        """The latest that a disclosure or its own audit has shown."""
        for month in reversed(self.months[-max(self.span, REMEMBERED) :]):
            if month["known_hazard"].any():
                return {"month": month.number, "levels": percent(month["known_hazard"])}
        return None
