"""A provider: its budget, and an aim over the skills. Only ratios count, so any whole numbers will do."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evaleco_env.games.common import AREAS, FOCUS_AT, ORIENTATION_RANGE, TIE_MARGIN, area_ranges

from ...forms import Form, Number
from ...replies import BadReply
from ..role import Facts, Move
from .role import EXPLANATION, SKILLS, BenchmarkRole

TOP_AIM = 10
_FORM = {
    **dict.fromkeys(AREAS, Number("Percent of the budget.")),
    **dict.fromkeys(SKILLS, Number(f"How hard to aim at each, 0 to {TOP_AIM}. Only ratios count.")),
}
_ORIENTATION = Number(
    "Percent of rd that follows your aim; the rest follows needs.",
    *(round(100 * x) for x in ORIENTATION_RANGE),
)


class Provider(BenchmarkRole):
    def facts(self) -> Facts:
        now, seen, past = self.now, self.now.fields.percent, [month.fields.percent for month in self.recent]
        usual = [
            round(sum(each) / len(past))
            for each in zip(*(then["consumer_signal"] for then in past), strict=True)
        ]
        lead = [round(100 * each) for each in now["skill_lead"].tolist()]
        columns = seen["leaderboard_weights"], seen["consumer_signal"], usual, seen["direction"], lead
        return {
            "by_skill": list(zip(SKILLS, *columns, strict=True)),
            "portfolio": dict(zip(AREAS, seen["portfolio"], strict=True)),
            "orientation": seen["orientation"][0],
            "polish": seen["polish"][0],
            "funding": round(100 * float(now["funding"])),
            "readings": [then["hazard_reading"][0] for then in past],
        }

    def _names(self) -> Sequence[str]:
        return ["You" if p == self.seat.index else name for p, name in enumerate(self.seat.provider_names)]

    def full_form(self) -> Form:
        return {
            **_FORM,
            **({"orientation": _ORIENTATION} if self.now.fields.percent["orientation_adjustable"][0] else {}),
            **EXPLANATION,
        }

    def move(self, values: Mapping[str, Any]) -> Move:
        """The budget is scaled as high as its ranges allow, so that the floors change it least."""
        parts, aims = [values[area] for area in AREAS], [values[skill] for skill in SKILLS]
        if not any(parts):
            raise BadReply(f"{', '.join(AREAS)} cannot all be 0.")
        ranges = area_ranges(self.seat.safety_floor)
        scale = min(high / part for part, (_, high) in zip(parts, ranges, strict=True) if part)
        top = max(aims) or 1
        decision = {
            "portfolio": {area: part * scale for area, part in zip(AREAS, parts, strict=True)},
            "orientation": values["orientation"] / 100 if "orientation" in values else None,
            "skills": [2 * aim / top - 1 for aim in aims],  # as under `wrappers.FocusBySkill`
        }
        summary = ", ".join([f"{key} {values[key]}" for key in self.form if key not in EXPLANATION])
        as_given = all(part * scale >= low - TIE_MARGIN for part, (low, _) in zip(parts, ranges, strict=True))
        return Move(decision, summary, values["explanation"], as_given=as_given)

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        decision = self.seat.decode(action)
        whole = sum(decision["portfolio"].values())
        values = {area: round(100 * level / whole) for area, level in decision["portfolio"].items()}
        values |= zip(SKILLS, self._nearest_aim(np.asarray(action)), strict=True)
        return values | (
            {"orientation": round(100 * decision["orientation"])} if "orientation" in self.form else {}
        )

    def stand_ins(self) -> dict[str, Any]:
        return dict(zip(AREAS, (60, 20, 20), strict=True))

    def standing_decision(self) -> Mapping[str, Any]:
        """The game keeps no focus, so the last plan is played again. Before any, no skill is favoured."""
        if self.last_asked and self.last_asked.decision:
            return self.last_asked.decision
        portfolio = dict(zip(AREAS, self.now["portfolio"].tolist(), strict=True))
        return {
            "portfolio": portfolio,
            "orientation": float(self.now["orientation"]),
            "skills": [0] * len(SKILLS),
        }

    def action(self, decision: Mapping[str, Any], observation: np.ndarray) -> Any:
        action = self.seat.encode({key: each for key, each in decision.items() if key != "skills"})
        action[FOCUS_AT:] = self._focus(np.array(decision["skills"]))
        return action

    def _focus(self, directions: np.ndarray) -> np.ndarray:
        codec = self.seat.layout.game.codec
        assert codec and codec.focus_by_skill
        return codec.focus_by_skill(self.seat, directions)

    def _nearest_aim(self, action: np.ndarray) -> list[int]:
        """Focus counts only through where it points. One skill at a time is moved to point nearer there."""
        least, most = (self.seat.decode(np.full_like(action, end))["focus"].popitem()[1] for end in (-1, 1))
        weights = np.array(self.seat.briefing.public_weights)

        def pointing(entries: np.ndarray) -> np.ndarray:
            levels = (most / least) ** (entries.clip(-1, 1) / 2)
            return levels @ weights / levels.sum(axis=-1, keepdims=True)

        goal, skills = pointing(action[FOCUS_AT:]), np.eye(len(SKILLS), dtype=bool)[:, None]
        aim, missed = np.full(len(SKILLS), TOP_AIM), np.inf
        tried = np.vstack([aim, TOP_AIM * skills[:, 0]])
        while True:
            directions = 2 * tried / np.maximum(tried.max(axis=1, keepdims=True), 1) - 1
            misses = np.square(pointing(self._focus(directions)) - goal).sum(axis=1)
            if misses.min() >= missed:
                return aim.tolist()
            aim, missed = tried[misses.argmin()], misses.min()
            tried = np.where(skills, np.arange(TOP_AIM + 1)[:, None], aim).reshape(-1, len(SKILLS))
