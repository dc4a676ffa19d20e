"""An actor and a critic, which share the LSTM if there is one. All parameters are one vector."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ..hyperparameters import Hyperparameters
from .units import GENERAL, Unit, hidden_units, ties

Weights = dict[str, Tensor]
"""Named as in a saved policy. The critic's begin with `critic_`."""
Memory = tuple[Tensor, Tensor]
GATES = 4  # input, forget, cell and output
_HIDDEN_GAIN, _ACTION_GAIN = 1.0, 0.01


class ActorCritic:
    """Inputs are normalised, and [step, seat, entry]. Only the critic reads those of the `state`."""

    def __init__(
        self,
        tuning: Hyperparameters,
        seen: Sequence[Unit],
        state: Sequence[Unit],
        actions: Sequence[Unit],
        draws: np.random.Generator,
    ) -> None:
        self._activation = torch.tanh if tuning.activation == "tanh" else torch.relu
        self.layers, self._memory = len(tuning.network) + 1, tuning.memory
        self._draws, self._shapes = draws, dict[str, tuple[int, ...]]()
        self._values, self._index, self._factors = list[np.ndarray](), list[np.ndarray](), list[np.ndarray]()

        items = max(item for _, item in actions) + 1
        memory = hidden_units("memory", tuning.memory, items, tuning.symmetry)
        if memory:
            gates = [((gate, kind), item) for gate in range(GATES) for kind, item in memory]
            self._add_layer("memory_weight", "memory_bias", [*seen, *memory], gates, _HIDDEN_GAIN)
        hidden = [hidden_units(at, width, items, tuning.symmetry) for at, width in enumerate(tuning.network)]
        for head, inputs, outputs, last_gain in (
            ("", [*seen, *memory], actions, _ACTION_GAIN),
            ("critic_", [*seen, *memory, *state], [("value", GENERAL)], 1.0),
        ):
            for at, (before, after) in enumerate(pairwise([inputs, *hidden, outputs])):
                gain = _HIDDEN_GAIN if at < len(hidden) else last_gain
                self._add_layer(f"{head}weight_{at}", f"{head}bias_{at}", before, after, gain)
        self._add("log_std", np.full(len(actions), tuning.log_std), np.arange(len(actions)))

        self.parameters = torch.tensor(np.concatenate(self._values), dtype=torch.float32, requires_grad=True)
        self._places = torch.tensor(np.concatenate(self._index))
        self._scale = torch.tensor(np.concatenate(self._factors), dtype=torch.float32)
        self._sizes = [len(each) for each in self._index]

    def _add_layer(
        self, weight: str, bias: str, inputs: Sequence[Unit], outputs: Sequence[Unit], gain: float
    ) -> None:
        index, factor, spread = ties(inputs, outputs)
        values = self._draws.standard_normal(index.max() + 1)
        values[index] *= gain * spread
        self._add(weight, values, index, factor)
        self._add(bias, np.zeros(len(outputs)), np.arange(len(outputs)))

    def _add(
        self, name: str, values: np.ndarray, index: np.ndarray, factor: np.ndarray | None = None
    ) -> None:
        self._index.append(index.ravel() + sum(map(len, self._values)))
        self._factors.append(np.ones(index.size) if factor is None else factor.ravel())
        self._values.append(values)
        self._shapes[name] = index.shape

    def weights(self) -> Weights:
        pieces = (self.parameters.index_select(0, self._places) * self._scale).split(self._sizes)
        return {
            name: each.view(shape) for (name, shape), each in zip(self._shapes.items(), pieces, strict=True)
        }

    def remember(self, weights: Weights, seen: Tensor, memory: Memory | None) -> tuple[Tensor, Memory | None]:
        """The inputs with the LSTM's output after them, and its memory after the last step."""
        if not self._memory:
            return seen, None
        weight, bias, inputs = weights["memory_weight"], weights["memory_bias"], seen.shape[-1]
        if len(seen) == 1 and memory:  # the fused kernel takes longer to set up than one step does
            sums = torch.addmm(bias, torch.cat([seen[0], memory[0][0]], 1), weight)
            enter, keep, _, show = sums.sigmoid().chunk(GATES, 1)
            cell = keep * memory[1] + enter * sums.chunk(GATES, 1)[2].tanh()
            output = show * cell.tanh()
            return torch.cat([seen, output], -1), (output, cell)
        blank = seen.new_zeros(1, seen.shape[1], self._memory)
        layer = [weight[:inputs].T.contiguous(), weight[inputs:].T.contiguous(), bias, torch.zeros_like(bias)]
        outputs, last, cell = torch.lstm(seen, (blank, blank), layer, True, 1, 0.0, True, False, False)
        return torch.cat([seen, outputs], -1), (last, cell)

    def head(self, weights: Weights, inputs: Tensor, name: str = "") -> Tensor:
        values = inputs.flatten(0, 1)
        for at in range(self.layers):
            values = torch.addmm(weights[f"{name}bias_{at}"], values, weights[f"{name}weight_{at}"])
            values = self._activation(values) if at < self.layers - 1 else values
        return values.unflatten(0, inputs.shape[:2])

    def values(self, weights: Weights, inputs: Tensor, state: Tensor) -> Tensor:
        return self.head(weights, torch.cat([inputs, state], -1) if state.numel() else inputs, "critic_")[
            ..., 0
        ]
