"""Turning a Stable-Baselines3 model into a policy that needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from stable_baselines3 import SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecEnvWrapper,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)
from torch import nn

from evaleco_env import PolicyError
from evaleco_env.seats.layout import DISCRETE_ROLES
from training.network import Description, TrainedPolicy, action_parts, observation_parts
from training.pairing import PairedRewards
from training.vec_env import SeatVecEnv, WithoutFields

_ACTIVATIONS: dict[type, Any] = {nn.Tanh: "tanh", nn.ReLU: "relu"}
_REPRODUCIBLE_WRAPPERS = (VecNormalize, VecFrameStack, WithoutFields)  # outermost first, each at most once
_NO_CLIP = 1e30


def export_policy(model: BaseAlgorithm, training: Mapping[str, Any] | None = None) -> TrainedPolicy:
    """The actor of an `MlpPolicy` that was trained on `make_vec_env`, with its normalisation."""
    env = None if model.env is None else model.env.unwrapped
    if not isinstance(env, SeatVecEnv):
        raise PolicyError(
            "The model needs an environment from training.make_vec_env. "
            "To give a loaded model one: PPO.load(path, env=make_vec_env(...))."
        )
    (role,), layout = env._game.sides, env._game.engine.layout
    if role in DISCRETE_ROLES and env._game.recipe.continuous_actions:
        raise PolicyError(f"Cannot export a {role} that was trained in the all-Box form.")
    wrappers, layers = _wrappers(model.env), _actor_layers(model)

    inputs = layers[0].in_features
    weights, clip = {"mean": np.zeros(inputs), "scale": np.ones(inputs)}, _NO_CLIP
    if (normalizer := wrappers.get(VecNormalize)) is not None and normalizer.norm_obs:
        statistics, clip = normalizer.obs_rms, normalizer.clip_obs
        weights = {"mean": statistics.mean, "scale": np.sqrt(statistics.var + normalizer.epsilon)}
    for index, layer in enumerate(layers):
        weights[f"weight_{index}"] = layer.weight.detach().cpu().numpy().T
        weights[f"bias_{index}"] = layer.bias.detach().cpu().numpy()
    network: Any = model.policy
    description = Description(
        role=role,  # type: ignore[arg-type]
        observation=wrappers[WithoutFields].parts
        if WithoutFields in wrappers
        else observation_parts(layout, role),
        action=action_parts(layout, role),
        layers=len(layers),
        activation=_ACTIVATIONS[network.activation_fn],
        clip=clip,
        frames=wrappers[VecFrameStack].stacked_obs.n_stack if VecFrameStack in wrappers else 1,
        squashed=isinstance(model, SAC),
        training=training or {},
    )
    return TrainedPolicy(
        description, {name: np.array(each, np.float32, order="C") for name, each in weights.items()}
    )


def _wrappers(env: Any) -> dict[type, Any]:
    found, allowed = {}, list(_REPRODUCIBLE_WRAPPERS)
    while isinstance(env, VecEnvWrapper):
        if type(env) in allowed:
            found[type(env)], allowed = env, allowed[allowed.index(type(env)) + 1 :]
        elif type(env) not in (VecMonitor, VecCheckNan, PairedRewards):
            raise PolicyError(
                f"Cannot export through this {type(env).__name__}; "
                "expected at most VecNormalize(VecFrameStack(env))."
            )
        env = env.venv
    return found


def _actor_layers(model: BaseAlgorithm) -> list[nn.Linear]:
    network: Any = model.policy
    if isinstance(model, SAC) and not model.use_sde:
        extractor, modules = network.actor.features_extractor, (*network.actor.latent_pi, network.actor.mu)
    elif (
        hasattr(network, "mlp_extractor") and not network.squash_output and not hasattr(network, "lstm_actor")
    ):
        extractor, modules = (
            network.pi_features_extractor,
            (*network.mlp_extractor.policy_net, network.action_net),
        )
    else:
        raise PolicyError(
            f"Cannot export a {type(network).__name__}; expected the MlpPolicy of PPO, A2C or SAC."
        )
    if type(extractor) is not FlattenExtractor:
        raise PolicyError(f"Cannot export the features extractor {type(extractor).__name__}.")
    if network.activation_fn not in _ACTIVATIONS:
        raise PolicyError(f"Cannot export the activation {network.activation_fn.__name__}; use Tanh or ReLU.")
    return [each for each in modules if isinstance(each, nn.Linear)]
