"""PPO with one network for all of the learner's seats. A rollout is one whole episode of every world.

A rollout's draws follow from the training seed and the steps done, so a resumed run equals an unbroken one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.logger import Logger
from torch import Tensor

from evaleco_env.engine import DISCRETE_ROLES

from ..job import LEAST_VARIANCE, Training
from ..network import FORMAT_VERSION, Description, TrainedPolicy, action_parts
from .actor_critic import ActorCritic, Weights
from .units import ALIKE, units_of
from .worlds import Worlds

CLIP_INPUTS, LARGEST_GRADIENT, VALUE_WEIGHT, PAST_SELVES = 10.0, 0.5, 0.5, 20
_ILLEGAL, _EPSILON, _LARGE_BLOCK = -1e9, 1e-8, 31 * 2**20


class Rollout(NamedTuple):
    """Each is [step, row, ...]."""

    seen: Tensor
    state: Tensor
    legal: Tensor
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor


class PPO:
    def __init__(self, training: Training, seed: int) -> None:
        self._training, self._tuning, self._seed = training, training.hyperparameters, seed
        self._worlds = worlds = Worlds(training)
        layout, role = worlds.layout, training.role
        axis = ALIKE[role] if self._tuning.symmetry else None
        self._actions = action_parts(layout, role, training.spec.focus_by_skill)
        seen, state, actions = (
            units_of(layout, view, parts, axis)
            for view, parts in ((role, worlds.seen), ("state", worlds.state), (None, self._actions))
        )
        self._network = ActorCritic(self._tuning, seen, state, actions, np.random.default_rng(seed))
        self._optimiser = torch.optim.Adam([self._network.parameters], eps=1e-5, fused=True)
        self._is_discrete, self._seen = role in DISCRETE_ROLES, len(seen)
        self._moments = torch.zeros(2, len(seen) + len(state) + 1, dtype=torch.float64)  # the reward is last
        self._past: list[TrainedPolicy] = []
        self.steps = 0

    def learn(self, before_rollout: Callable[[], None], log: Logger) -> None:
        """`steps` is a budget, which it never exceeds."""
        # Once a block this large has been freed, glibc keeps smaller ones, and does not fault them in anew.
        np.empty(_LARGE_BLOCK, np.uint8)
        while self.steps + self._training.rollout <= self._tuning.steps:
            before_rollout()
            for name, value in self._improve().items():
                log.record(name, value)
            log.dump(self.steps)

    def _improve(self) -> dict[str, float]:
        """Play a rollout and learn from it. The first only measures the inputs. Returns figures to log."""
        draws, tuning = np.random.default_rng([self._seed, self.steps, 1]), self._tuning
        if tuning.rivals == "population":
            if self.steps * PAST_SELVES >= tuning.steps * len(self._past):
                self._past.append(self.policy())
            self._worlds.seat_rivals(self._past, draws)
        rollout, raw = self._play(draws)
        figures = self._update(rollout, draws) if self.steps else {}
        self.steps += self._training.rollout
        moments = torch.stack([raw.mean(dim=1).double().mean(0), raw.square().mean(dim=1).double().mean(0)])
        self._moments += (moments - self._moments) * (self._training.rollout / self.steps)
        return figures | {"rollout/mean_reward": moments[0, -1].item()}

    def _normalisation(self) -> tuple[Tensor, Tensor]:
        """The means and scales of the inputs, and last the reward's."""
        mean, square = self._moments
        variance = (square - mean.square()).clamp(min=0) + (0 if self.steps else 1)
        variance[:-1] += LEAST_VARIANCE
        return mean.float(), (variance.sqrt() + _EPSILON).float()

    @torch.no_grad()
    def _play(self, draws: np.random.Generator) -> tuple[Rollout, Tensor]:
        """Also returns the inputs and rewards as they came."""
        worlds, network, weights = self._worlds, self._network, self._network.weights()
        (mean, scale), shape = self._normalisation(), (worlds.steps, worlds.rows)
        raw, normal = torch.empty(*shape, len(mean)), torch.empty(*shape, len(mean) - 1)
        noise = torch.empty(*shape, len(weights["log_std"]))
        generator = torch.Generator().manual_seed(int(draws.integers(2**63)))
        if self._is_discrete:  # Gumbel's
            noise.exponential_(generator=generator).clamp_(min=_EPSILON).log_().neg_()
        else:
            noise.normal_(generator=generator).mul_(weights["log_std"].exp())
        worlds.reset(draws)
        memory, steps, filled = None, [], raw.numpy()
        for step in range(worlds.steps):
            legal = torch.from_numpy(worlds.observe(filled[step, :, :-1]))
            torch.sub(raw[step, :, :-1], mean[:-1], out=normal[step])
            normal[step].div_(scale[:-1]).clamp_(-CLIP_INPUTS, CLIP_INPUTS)
            inputs, memory = network.remember(weights, normal[step : step + 1, :, : self._seen], memory)
            outputs = network.head(weights, inputs)[0]
            action = outputs + noise[step]
            action = action.masked_fill(~legal, _ILLEGAL).argmax(-1) if self._is_discrete else action
            filled[step, :, -1] = worlds.step(action.numpy())
            steps.append((inputs[0], outputs, legal, action))
        inputs, outputs, legal, actions = map(torch.stack, zip(*steps, strict=True))
        seen, state = normal[..., : self._seen], normal[..., self._seen :]
        values = network.values(weights, inputs, state)
        advantages = self._advantages((raw[..., -1] - mean[-1]) / scale[-1], values)
        log_probs, _ = self._log_probs(weights, outputs, legal, actions)
        returns = advantages + values
        if self._tuning.replicas > 1:  # they met the same randomness, and no action here reached them
            advantages -= torch.from_numpy(worlds.of_replicas(advantages.numpy()))
        advantages = (advantages - advantages.mean()) / (advantages.std() + _EPSILON)
        return Rollout(seen, state, legal, actions, log_probs, advantages, returns), raw

    def _advantages(self, rewards: Tensor, values: Tensor) -> Tensor:
        """GAE, with rewards scaled so that returns are near 1. Nothing follows the last step."""
        gamma = self._tuning.gamma
        errors = rewards * max(1 - gamma, 1 / len(rewards)) - values
        errors[:-1] += gamma * values[1:]
        for step in reversed(range(len(errors) - 1)):
            errors[step] += gamma * self._tuning.gae_lambda * errors[step + 1]
        return errors

    def _log_probs(
        self, weights: Weights, outputs: Tensor, legal: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        """And the mean entropy, both up to a constant."""
        if self._is_discrete:
            logs = outputs.masked_fill(~legal, _ILLEGAL).log_softmax(-1)
            return logs.gather(-1, actions[..., None])[..., 0], -(logs.exp() * logs).sum(-1).mean()
        entropy = weights["log_std"].sum()
        return -0.5 * (actions - outputs).square() @ (-2 * weights["log_std"]).exp() - entropy, entropy

    def _update(self, rollout: Rollout, draws: np.random.Generator) -> dict[str, float]:
        tuning, network, worlds = self._tuning, self._network, self._worlds
        self._optimiser.param_groups[0]["lr"] = tuning.learning_rate * (1 - self.steps / tuning.steps)
        batches = min(round(self._training.rollout / self._training.batch_size), worlds.rows)
        for _ in range(tuning.epochs):
            for rows in torch.from_numpy(draws.permutation(worlds.rows)).tensor_split(batches):
                batch, weights = Rollout(*(each.index_select(1, rows) for each in rollout)), network.weights()
                inputs, _ = network.remember(weights, batch.seen, None)
                outputs = network.head(weights, inputs)
                log_probs, entropy = self._log_probs(weights, outputs, batch.legal, batch.actions)
                ratio = (log_probs - batch.log_probs).exp()
                clipped = ratio.clamp(1 - tuning.clip_range, 1 + tuning.clip_range)
                gain = torch.min(ratio * batch.advantages, clipped * batch.advantages).mean()
                value_loss = (network.values(weights, inputs, batch.state) - batch.returns).square().mean()
                network.parameters.grad = None
                (VALUE_WEIGHT * value_loss - gain - tuning.entropy * entropy).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters, LARGEST_GRADIENT)
                self._optimiser.step()
        return {
            "train/value_loss": value_loss.item(),
            "train/entropy": entropy.item(),
            "train/clip_fraction": (ratio != clipped).float().mean().item(),
        }

    def policy(self, made: dict[str, Any] | None = None) -> TrainedPolicy:
        mean, scale = (each[: self._seen] for each in self._normalisation())
        weights = self._network.weights() | {"mean": mean, "scale": scale}
        return self._policy(
            {k: v for k, v in weights.items() if not k.startswith(("critic", "log_std"))}, made
        )

    def _policy(self, weights: Weights, made: dict[str, Any] | None = None) -> TrainedPolicy:
        description = Description(
            format_version=FORMAT_VERSION if self._tuning.memory else 1,
            env_version=self._training.game.id,
            role=self._training.role,  # type: ignore[arg-type]
            observation=self._worlds.seen,
            action=self._actions,
            layers=self._network.layers,
            activation=self._tuning.activation,
            clip=CLIP_INPUTS,
            memory=self._tuning.memory,
            training=made or {},
        )
        return TrainedPolicy(
            description, {name: each.detach().numpy().copy() for name, each in weights.items()}
        )

    def state(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "parameters": self._network.parameters.detach(),
            "optimiser": self._optimiser.state_dict(),
            "moments": self._moments,
            "past": [{name: torch.tensor(each) for name, each in it.weights.items()} for it in self._past],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._network.parameters.detach().copy_(state["parameters"])
        self._optimiser.load_state_dict(state["optimiser"])
        self.steps, self._moments = state["steps"], state["moments"]
        self._past = [self._policy(weights) for weights in state["past"]]
