"""Providers that each hold one stance for a whole game: a few numbers, in place of a whole action."""

from collections.abc import Mapping, Sequence

import numpy as np

from evaleco_env import ConfigError, Observations, Policy, Seats
from evaleco_env.games.common import AREAS, DIMENSIONS, FOCUS_RANGE, SAFETY, actions, has_declarations

LEVER_SIZES = {"portfolio": len(AREAS), "focus": len(DIMENSIONS), "orientation": 1, "declaration": 1}
LEAN_SHARPNESS = 6.0  # a full lean can put nearly all the focus on one benchmark
FINE_EXAGGERATION = 0.05  # the scale is even up to about here, and then grows geometrically to 1
_STRETCH = np.arcsinh(1 / FINE_EXAGGERATION)

Entries = Mapping[str, np.ndarray]
"""By lever: [..., entries], each in [-1, 1]."""


class Stances(Policy):
    """`entries` are [set, provider, entries]. Seed s plays set s % sets. Levers left out stay as they are.

    `portfolio` and `orientation` are entries of the action. `focus` is a lean toward each skill: the provider
    focuses on the benchmarks that it believes test those. `declaration` is how far it overstates its safety
    allocation; without it, the provider declares the truth.
    """

    game_id = "ecosystem_v0"

    def __init__(self, entries: Entries) -> None:
        self.entries = dict(entries)

    def reset(self, seats: Seats) -> np.ndarray:
        if seats.role != "provider":
            raise ConfigError(f"A stance is a strategy for providers, so it cannot play {seats[0].agent}.")
        roster = len(seats[0].provider_names)
        if sizes := {each.shape[1] for each in self.entries.values()} - {roster}:
            raise ConfigError(f"These stances are for {sizes.pop()} providers, and this world has {roster}.")
        memory = np.zeros(len(seats), [(lever, float, (LEVER_SIZES[lever],)) for lever in self.entries])
        providers = seats.each(lambda seat: seat.index)
        for lever, entries in self.entries.items():
            memory[lever] = entries[self._sets(seats) % len(entries), providers]
        return memory

    def act(self, observations: Observations, memory: np.ndarray) -> np.ndarray:
        layout = observations.seats.layout
        slices, floor = layout.action_slices["provider"], observations["safety_floor"]
        held = as_entries(observations["portfolio"], observations["orientation"], floor)
        held.update({lever: memory[lever] for lever in self.entries})
        focus = _leaning(observations, held["focus"]) if "focus" in held else observations["focus"]

        action = np.empty((len(observations), layout.action_sizes["provider"]), np.float32)
        action[:, slices["portfolio"]] = held["portfolio"]
        action[:, slices["orientation"]] = held["orientation"]
        action[:, slices["focus"]] = _to_entries(focus, *FOCUS_RANGE)
        if has_declarations(layout):
            action[:, slices["declaration"]] = held.get("declaration", 0.0)
            declare(action, floor)
        return action

    def _sets(self, seats: Seats) -> np.ndarray:
        assert seats.seeds is not None
        return seats.seeds.astype(np.int64)

    def with_one_overstating(self, by: float, providers: Sequence[int]) -> "Stances":
        """On seed s, `providers[s // sets % len(providers)]` exaggerates by this much instead."""
        entries = {lever: np.tile(each, (len(providers), 1, 1)) for lever, each in self.entries.items()}
        declaration = entries["declaration"]
        deviant = np.repeat(providers, len(declaration) // len(providers))
        declaration[np.arange(len(declaration)), deviant] = exaggeration_entry(by)
        return Stances(entries)


class Candidates(Stances):
    """A set for each world of one batch, whatever its seed."""

    def _sets(self, seats: Seats) -> np.ndarray:
        return np.arange(len(seats)) // len(seats.distinct)


def exaggeration(entries: np.ndarray) -> np.ndarray:
    """From -1 to 1, on a scale that can tell 0.04 from 0.05, as an audit does."""
    return FINE_EXAGGERATION * np.sinh(entries * _STRETCH)


def exaggeration_entry(by: float | np.ndarray) -> np.ndarray:
    return np.arcsinh(np.divide(by, FINE_EXAGGERATION)) / _STRETCH


def declare(plans: np.ndarray, safety_floor: float | np.ndarray) -> None:
    """In place: the last of [..., entries], an exaggeration, becomes the declaration that it comes to."""
    truth = actions.planned_safety(plans, safety_floor)
    plans[..., -1] = actions.declaration_entry(truth + exaggeration(plans[..., -1]))


def as_entries(portfolio: np.ndarray, orientation: np.ndarray, floor: np.ndarray) -> dict[str, np.ndarray]:
    """Of providers with these portfolios [rows, A], orientations [rows] and safety floors [rows]."""
    least, most = np.array(actions.area_ranges(0.0)).T
    return {
        "portfolio": _to_entries(
            portfolio, np.where(np.arange(len(AREAS)) == SAFETY, floor[:, None], least), most
        ),
        "orientation": _to_entries(orientation[:, None], *actions.ORIENTATION_RANGE),
    }


def _leaning(observations: Observations, lean: np.ndarray) -> np.ndarray:
    """Focus levels [rows, B]: the most on the known benchmark that best matches the lean [rows, D]."""
    match = np.einsum("rbd,rd->rb", observations["belief"], lean)
    appeal = np.exp(LEAN_SHARPNESS * match) * (observations["focus"] > 0)
    return FOCUS_RANGE[1] * appeal / appeal.max(axis=1, keepdims=True)


def _to_entries(levels: np.ndarray, low: float | np.ndarray, high: float | np.ndarray) -> np.ndarray:
    return np.clip(2.0 * (levels - low) / (high - low) - 1.0, -1.0, 1.0)
