"""A trained network as a policy. It acts in NumPy and compiled code, without torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from evaleco_env import Observations, Policy, PolicyError, Seats
from evaleco_env.engine import DISCRETE_ROLES, Frozen, Layout, affine, kernel
from evaleco_env.envs import focus_by_skill
from evaleco_env.games.common import NO_MOVE, declare_the_truth

FORMAT_VERSION = 2  # which added `memory`. A network without one is still written as 1


class Part(Frozen):
    """A named slice of the vectors that the network was trained on."""

    name: str
    shape: tuple[int, ...]
    unit: float = 1.0

    @property
    def length(self) -> int:
        return math.prod(self.shape)


class Description(Frozen):
    """Everything about a trained policy except its weights."""

    format_version: int = 1
    env_version: str = "ecosystem_v0"  # its game's id
    role: Literal["provider", "regulator", "funder", "evaluator"]
    observation: tuple[Part, ...]
    action: tuple[Part, ...]
    layers: PositiveInt
    activation: Literal["tanh", "relu"]
    clip: PositiveFloat  # on normalised observations
    frames: PositiveInt = 1  # the latest observations side by side, oldest first, and zeros before round 0
    memory: NonNegativeInt = 0  # units of an LSTM on the inputs. The layers read the inputs, and then it
    squashed: bool = False  # whether the output goes through tanh, as SAC's does
    masked: bool = True  # whether it chooses among legal moves; if not, an illegal choice is no move
    training: Mapping[str, Any] = {}  # how it was made; for people only


@cache
def observation_parts(layout: Layout, role: str) -> tuple[Part, ...]:
    slices = layout.observations[role].slices
    return tuple(Part(name=name, shape=each.shape, unit=each.unit) for name, each in slices.items())


@cache
def action_parts(layout: Layout, role: str, by_skill: bool = False) -> tuple[Part, ...]:
    slices = layout.action_slices.get(role) or {"moves": slice(0, layout.action_sizes[role])}
    slices = focus_by_skill.SLICES if by_skill else slices
    return tuple(Part(name=name, shape=(each.stop - each.start,)) for name, each in slices.items())


@dataclass(eq=False, repr=False)
class TrainedPolicy(Policy):
    """Plays the network's most likely action. Slices are matched with the environment's by name."""

    description: Description
    weights: dict[str, np.ndarray]  # `mean` and `scale` [inputs]; `weight_i` [in, out] and `bias_i` [out]

    def __post_init__(self) -> None:
        _require_fit(self.description, self.weights)
        self.weights = {name: np.ascontiguousarray(each, np.float32) for name, each in self.weights.items()}
        self.game_id = self.description.env_version
        self._by_skill = "focus_by_skill" in (part.name for part in self.description.action)
        self._bound: dict[Layout, tuple[np.ndarray, np.ndarray]] = {}

    def reset(self, seats: Seats) -> np.ndarray | None:
        inputs, _ = self._bind(seats)
        frames = self.description.frames
        if units := self.description.memory:
            return np.zeros((len(seats), 2, units), np.float32)  # the LSTM's output, and its cell
        return np.zeros((len(seats), frames, len(inputs)), np.float32) if frames > 1 else None

    def act(
        self, observations: Observations, memory: np.ndarray | None, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """For all the rows, or, if it has no memory, for those with these indices."""
        inputs, outputs = self._bind(observations.seats)
        description, weights, vectors = self.description, self.weights, observations.vectors
        rows = np.arange(len(vectors)) if rows is None else rows
        if description.frames > 1:
            assert memory is not None
            memory[:, :-1], memory[:, -1] = memory[:, 1:], vectors.take(inputs, axis=1)
            vectors, inputs = (
                memory.reshape(len(vectors), len(weights["mean"])),
                np.arange(len(weights["mean"])),
            )
        elif vectors.shape[1] != observations.seats.layout.observations[description.role].length:
            raise PolicyError("A trained policy needs whole observations.")  # compiled code trusts that
        seen = np.empty((len(rows), len(inputs)), np.float32)
        _normalise(seen, vectors, rows, inputs, weights["mean"], weights["scale"], description.clip)
        if memory is not None and description.memory:
            seen = np.hstack([seen, self._remember(seen, memory)])
        values = self._outputs(seen)
        if observations.role in DISCRETE_ROLES:
            legal = observations.action_mask[rows]
            moves = (np.where(legal, values, -np.inf) if description.masked else values).argmax(axis=1)
            return np.where(legal[np.arange(len(moves)), moves], moves, NO_MOVE)
        seats = observations.seats
        if self._by_skill:
            return focus_by_skill.in_full(values, seats.distinct, seats.seat_of[rows])
        actions = np.zeros((len(values), seats.layout.action_sizes[seats.role]), np.float32)
        _place(actions, values, outputs)
        if len(outputs) < actions.shape[1]:  # it was trained where nobody makes declarations
            declare_the_truth(actions, observations["safety_floor"][rows])
        return actions

    def _remember(self, seen: np.ndarray, memory: np.ndarray) -> np.ndarray:
        """One step of the LSTM, whose gates are in torch's order."""
        sums = _affine(
            np.hstack([seen, memory[:, 0]]), self.weights["memory_weight"], self.weights["memory_bias"]
        )
        enter, keep, _, show = np.hsplit(np.tanh(sums / 2) / 2 + 0.5, 4)  # the sigmoid, without overflow
        memory[:, 1] = keep * memory[:, 1] + enter * np.tanh(np.hsplit(sums, 4)[2])
        memory[:, 0] = show * np.tanh(memory[:, 1])
        return memory[:, 0]

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        """Of normalised inputs."""
        description, weights = self.description, self.weights
        for layer in range(description.layers):
            if layer > 0:
                values = np.tanh(values) if description.activation == "tanh" else np.maximum(values, 0)
            values = _affine(values, weights[f"weight_{layer}"], weights[f"bias_{layer}"])
        return np.tanh(values) if description.squashed else values

    def _bind(self, seats: Seats) -> tuple[np.ndarray, np.ndarray]:
        """Where the network's inputs and outputs are in this environment's vectors."""
        description, role = self.description, seats.role
        if role != description.role:
            raise PolicyError(f"This policy was trained as a {description.role}; it cannot play a {role}.")
        layout = seats.layout
        if layout not in self._bound:
            self._bound[layout] = (
                positions_of(description.observation, observation_parts(layout, role), "observation"),
                positions_of(description.action, action_parts(layout, role, self._by_skill), "action"),
            )
        return self._bound[layout]


def _require_fit(description: Description, weights: dict[str, np.ndarray]) -> None:
    """Compiled code trusts these shapes."""
    width = description.frames * sum(part.length for part in description.observation)
    expected: dict[str, tuple[int, ...]] = {"mean": (width,), "scale": (width,)}
    if memory := description.memory:
        if description.frames > 1:
            raise PolicyError("A network has frames or a memory, not both.")
        width += memory
        expected |= {"memory_weight": (width, 4 * memory), "memory_bias": (4 * memory,)}
    for layer in range(description.layers):
        is_last = layer == description.layers - 1
        units = (
            sum(part.length for part in description.action)
            if is_last
            else np.size(weights.get(f"bias_{layer}", 0))
        )
        expected |= {f"weight_{layer}": (width, units), f"bias_{layer}": (units,)}
        width = units
    for name, shape in expected.items():
        if name not in weights or weights[name].shape != shape or not np.isfinite(weights[name]).all():
            raise PolicyError(f"The weights must hold {name!r} as finite numbers of shape {shape}.")


def positions_of(wanted: tuple[Part, ...], offered: tuple[Part, ...], vector: str) -> np.ndarray:
    starts = accumulate((part.length for part in offered), initial=0)
    found = {part.name: (part, start) for part, start in zip(offered, starts, strict=False)}
    indices = []
    for part in wanted:
        if part.name not in found:
            raise PolicyError(f"This policy needs the {vector} slice {part.name!r}, which this game lacks.")
        here, start = found[part.name]
        if here != part:
            raise PolicyError(
                f"This policy was trained with the {vector} slice {part.name!r} of shape {part.shape} and "
                f"unit {part.unit:g}; here it has shape {here.shape} and unit {here.unit:g}."
            )
        indices.append(np.arange(start, start + part.length))
    return np.concatenate(indices)


def _affine(inputs: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    sums = np.empty((len(inputs), len(bias)), bias.dtype)
    _linear(sums, np.ascontiguousarray(inputs), weight, bias)
    return sums


@kernel(rows_per_thread=256)
def _linear(start: int, stop: int, sums: Any, inputs: Any, weight: Any, bias: Any) -> None:
    """`sums = bias + inputs @ weight`, in order: how BLAS rounds depends on the size of the batch."""
    # So many inputs at a time that their weights stay in the cache. Only whole blocks can go on from a sum.
    width = 64 if len(bias) % 32 == 0 else len(weight)
    for first in range(0, len(weight), width):
        for row in range(start, stop):
            part, so_far = inputs[row][first : first + width], sums[row] if first else bias
            affine(sums[row], part, weight[first : first + width], so_far)


@kernel(rows_per_thread=4096)
def _normalise(
    start: int, stop: int, seen: Any, vectors: Any, rows: Any, inputs: Any, mean: Any, scale: Any, clip: float
) -> None:
    for row in range(start, stop):
        given, own = vectors[rows[row]], seen[row]
        for i in range(len(inputs)):
            own[i] = given[np.uint64(inputs[i])]  # unsigned, which spares a test for a negative index
        for i in range(len(inputs)):  # apart, so that it becomes vector instructions
            own[i] = min(max((own[i] - mean[i]) / scale[i], np.float32(-clip)), np.float32(clip))


@kernel(rows_per_thread=4096)
def _place(start: int, stop: int, actions: Any, values: Any, outputs: Any) -> None:
    for row in range(start, stop):
        for j in range(len(outputs)):
            actions[row, outputs[j]] = min(max(values[row, j], -1.0), 1.0)
