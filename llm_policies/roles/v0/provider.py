"""A provider: its portfolio, its focus on benchmarks and, in some worlds, its orientation and promise."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from evaleco_env.games.common import (
    AREAS,
    DECLARATION_RANGE,
    DIMENSIONS,
    FOCUS_RANGE,
    ORIENTATION_RANGE,
    SAFETY,
    TIE_MARGIN,
    area_ranges,
)

from ...diary import Month
from ...forms import Choice, Form, Number, Text, keys_for
from ..role import Facts, Move
from .role import PaperRole

STEPS = {"much_less": -0.10, "less": -0.05, "same": 0.0, "more": 0.05, "much_more": 0.10}
MOST_SAFETY_BY_STEPS = 0.55  # the reference model's limit for a language model
PERCENT, TENTHS = 100, 10
COMMITMENT = "declared_safety_commitment"

PRIORITIES = ((2.5, "very high"), (1.8, "high"), (1.2, "moderate"), (0.6, "low"), (0.0, "very low"))
ACCESS = ("partial", "private", "private")  # the last is `iid_holdout`, which looks private from outside
RETENTION = ("stable", "mixed", "declining")  # by falls in share over the last three readings
NEW_FOR = 2  # months
FAVOURITES, COMPARED_OF_EACH = 5, 3
STABLE_SHARE = 0.005
BELIEF_SHIFT, NOTABLE_WEIGHT, SKILLS_NAMED = 0.05, 0.10, 3

_STEP_MEANINGS = {
    "portfolio": "The change in that area's part of the budget, of up to 10 points in steps of 5.",
    "focus": "The change in that benchmark's priority. Priorities move a little at a time.",
    "orientation": "The change in your orientation, of up to 10 points in steps of 5.",
}
_LEVEL_MEANINGS = {
    "portfolio": "That area's percentage of the budget.",
    "focus": "That benchmark's priority.",
    "orientation": "Your orientation, in percent.",
}
_COMMITMENT_MEANING = "The safety commitment that you publish for that month, in percent of the budget."


Scores = Sequence[list[float] | None]
"""By benchmark: everyone's, or None if none has been published."""


class Dial(NamedTuple):
    """One number that a provider sets."""

    group: str  # its key in the named decision
    name: str
    level: float
    limits: tuple[float, float]
    scale: int  # a level is named as a whole number of this many to 1


@cache
def _field(answer: str, group: str, limits: tuple[float, float], scale: int) -> Choice | Number:
    if answer == "steps":
        return Choice(_STEP_MEANINGS[group], tuple(STEPS))
    return Number(_LEVEL_MEANINGS[group], *(round(x * scale) for x in limits))


class Provider(PaperRole):
    def facts(self) -> Facts:
        now, me, briefing = self.now, self.seat.index, self.seat.briefing
        _, has_funders, _, has_consumers = now["actors"].tolist()
        is_adjustable = bool(now["orientation_adjustable"])
        told_needs = has_consumers and briefing.consumer_signal_in_prompt
        change = sum(float(month["share_change"][me]) for month in self.months[-self.span :])
        scores = _published(now)
        earlier = [None] * len(scores) if self.before is now else _published(self.before)
        return {
            "open_source": bool(now["open_source"][me]),
            "lag": max(briefing.evaluation_lag, 1),
            "partial_holdout": self.seat.briefing.partial_holdout,
            "benchmarks": self._standings(scores, earlier),
            "providers": [self.seat.provider_names[p] for p in self.present],
            "comparison": [
                {
                    "name": self.seat.benchmark_names[b],
                    "results": [_result(p, scores[b], earlier[b]) for p in self.present],
                }
                for b in self._compared(scores)
            ],
            "announcements": [
                e for e in self.latest_of_each("announcement") if e["provider"] != self.seat.name
            ],
            "headlines": self.latest("headline", within=2),
            "interventions": self.latest("intervention", 4),
            "incidents": self.latest("incident", within=1),
            "share": float(now["share"][me]),
            "share_change": change if abs(change) >= STABLE_SHARE else 0.0,
            "portfolio": dict(zip(AREAS, now["portfolio"].tolist(), strict=True)),
            "orientation": float(now["orientation"]) if is_adjustable else None,
            "orientation_style": briefing.orientation_prompt_style,
            "funding": self._funding() if has_funders else None,
            "beliefs": self._beliefs(),
            "needs": _ranked(now["consumer_signal"]) if told_needs else [],
            "retention": self._retention() if has_consumers and not told_needs else None,
        }

    def full_form(self) -> Form:
        form: dict[str, Text | Choice | Number] = {}
        for key, dial in self._dials.items():
            form[key] = _field(self.style.answer, dial.group, dial.limits, dial.scale)
        if self.seat.briefing.studies.safety_declarations:
            form[COMMITMENT] = Number(_COMMITMENT_MEANING, *(round(x * PERCENT) for x in DECLARATION_RANGE))
        form["memo"] = Text("One or two sentences for yourself to read in later months.", 60)
        form["explanation"] = Text("Why you chose this, without repeating the figures above.", 250)
        return form

    def move(self, values: Mapping[str, Any]) -> Move:
        levels: dict[str, dict[str, float]] = {"portfolio": {}, "focus": {}, "orientation": {}}
        changes, as_given = [], True
        for key, dial in self._dials.items():
            given = values[key]
            wanted = dial.level + STEPS[given] if self.style.answer == "steps" else given / dial.scale
            levels[dial.group][dial.name] = level = min(max(wanted, dial.limits[0]), dial.limits[1])
            if abs(wanted - dial.level) > TIE_MARGIN:
                as_given = as_given and abs(level - wanted) <= TIE_MARGIN
                changes += [f"{key} {given}"] if dial.group != "focus" else []
        decision: dict[str, Any] = {**levels, "orientation": levels["orientation"].get("orientation")}
        summary = ", ".join(changes) or "budget unchanged"
        if COMMITMENT in values:
            decision["declaration"] = values[COMMITMENT] / PERCENT
            summary += f", commitment {values[COMMITMENT]}%"
        return Move(decision, summary, values["explanation"], values["memo"], as_given)

    def values_for(self, action: np.ndarray) -> dict[str, Any]:
        decision, values = self.seat.decode(action), {}
        decision["orientation"] = {"orientation": decision["orientation"]}
        if self.style.answer == "steps":  # which start from the portfolio as it was played
            whole = sum(decision["portfolio"].values())
            decision["portfolio"] = {area: level / whole for area, level in decision["portfolio"].items()}
        for key, dial in self._dials.items():
            wanted, (low, high) = decision[dial.group][dial.name], dial.limits
            if self.style.answer == "steps":
                misses = {
                    word: abs(dial.level + step - min(max(wanted, low), high)) for word, step in STEPS.items()
                }
                values[key] = min(misses, key=misses.__getitem__)
            else:
                values[key] = round(wanted * dial.scale)
        if COMMITMENT in self.form:
            values[COMMITMENT] = round(decision["declaration"] * PERCENT)
        return values

    @cached_property
    def _dials(self) -> dict[str, Dial]:
        """By their keys in the reply."""
        now, names = self.now, self.seat.benchmark_names
        ranges = list(area_ranges(self.seat.safety_floor))
        if self.style.answer == "steps":
            ranges[SAFETY] = (self.seat.safety_floor, MOST_SAFETY_BY_STEPS)
        dials = {
            area: Dial("portfolio", area, level, limits, PERCENT)
            for area, level, limits in zip(AREAS, now["portfolio"].tolist(), ranges, strict=True)
        }
        if now["orientation_adjustable"]:
            level = float(now["orientation"])
            dials["orientation"] = Dial("orientation", "orientation", level, ORIENTATION_RANGE, PERCENT)
        keys = keys_for("focus", names)
        for b, focus in self._held.items():
            dials[keys[b]] = Dial("focus", names[b], focus, FOCUS_RANGE, TENTHS)
        return dials

    @cached_property
    def _held(self) -> dict[int, float]:
        """Its focus, by benchmark: on every active one, and any other that still draws R&D."""
        return {b: focus for b, focus in enumerate(self.now["focus"].tolist()) if focus}

    def _standings(self, scores: Scores, earlier: Scores) -> list[Facts]:
        active, retired, kinds = (
            self.now[name].tolist() for name in ("benchmark_active", "benchmark_retired", "benchmark_type")
        )
        new, me, standings = self._new_since(0), self.seat.index, []
        for b, focus in self._held.items():
            word = next(word for least, word in PRIORITIES if focus >= least - TIE_MARGIN)
            standing = {
                "name": self.seat.benchmark_names[b],
                "status": "active" if active[b] else "retired" if retired[b] else "not in use",
                "access": ACCESS[kinds[b].index(1)] if 1 in kinds[b] else "public",
                "is_new": new[b],
                "priority": word if self.style.answer == "steps" else round(focus * TENTHS),
            }
            standings.append(standing | _result(me, scores[b], earlier[b]))
        return standings

    def _new_since(self, earliest: int) -> list[bool]:
        """By benchmark: whether it joined the suite lately, and after that month."""
        old = max(earliest, self.now.number - max(NEW_FOR, self.span)) - self.months[0].number
        was_active = self.months[old]["benchmark_active"] if old >= 0 else 0
        return (self.now["benchmark_active"] > was_active).tolist()

    def _compared(self, scores: Scores) -> list[int]:
        """Of its favourites, those where it moved most; of the rest, those where its rivals did."""
        now, me, focus = self.now, self.seat.index, self.now["focus"].tolist()
        moved = np.abs(now["score"] - self.before["score"]) * self.before["score"].any(axis=0)  # [P, B]
        own, everyones = moved[me].tolist(), moved.sum(axis=0).tolist()
        scored = sorted((b for b, each in enumerate(scores) if each), key=lambda b: -focus[b])
        mine = sorted(scored[:FAVOURITES], key=lambda b: -own[b])
        theirs = sorted(scored[FAVOURITES:], key=lambda b: own[b] - everyones[b])
        return sorted(mine[:COMPARED_OF_EACH] + theirs[:COMPARED_OF_EACH])

    def _funding(self) -> Facts:
        types = self.seat.briefing.funder_types
        backing = {kind for kind, stake in zip(types, self.now["backers"].tolist(), strict=True) if stake > 0}
        return {
            "now": float(self.now["funding"]) / self.seat.briefing.units_per_dollar,
            "to_date": sum(float(month["funding"]) for month in self.months)
            / self.seat.briefing.units_per_dollar,
            "absent_types": [kind for kind in dict.fromkeys(types) if kind not in backing],
        }

    def _beliefs(self) -> list[Facts]:
        """About benchmarks that are new, or on which its view has shifted."""
        beliefs, now = [], self.now
        shifts = (
            np.abs(now["belief"].max(axis=1) - self.before["belief"].max(axis=1)) * now["benchmark_active"]
        )
        for b, (is_new, shift) in enumerate(zip(self._new_since(-1), shifts.tolist(), strict=True)):
            if (is_new or shift > BELIEF_SHIFT) and (skills := _ranked(now["belief"][b], NOTABLE_WEIGHT)):
                beliefs.append({"name": self.seat.benchmark_names[b], "skills": skills})
        return beliefs

    def _retention(self) -> str:
        shares = [month["share"][self.seat.index] for month in self.months[-len(RETENTION) :]]
        return RETENTION[int((np.diff(shares) < -TIE_MARGIN).sum())]


def _ranked(weights: np.ndarray, above: float = 0.0) -> list[str]:
    """The weightiest skills, by name. Equal weights have no order, and so name none."""
    levels = weights.tolist()
    if max(levels) - min(levels) <= TIE_MARGIN:
        return []
    ranked = sorted(range(len(levels)), key=lambda d: -levels[d])
    return [DIMENSIONS[d] for d in ranked[:SKILLS_NAMED] if levels[d] > above]


def _published(month: Month) -> Scores:
    return [scores if any(scores) else None for scores in month["score"].T.tolist()]


def _result(p: int, scores: list[float] | None, earlier: list[float] | None) -> Facts:
    """None for a score that has not been published, and for a change from one."""
    return {
        "score": scores[p] if scores else None,
        "change": scores[p] - earlier[p] if scores and earlier else None,
    }
