"""Turning a Stable-Baselines3 model into a policy that needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecCheckNan, VecEnvWrapper, VecMonitor, VecNormalize
from torch import nn

from evaleco_env import PolicyError
from evaleco_env.envs.adapter import Adapter
from evaleco_env.seats.layout import DISCRETE_ROLES
from training.network import Description, TrainedPolicy, action_parts, observation_parts

_ACTIVATIONS: dict[type, Any] = {nn.Tanh: "tanh", nn.ReLU: "relu"}
_NO_CLIP = 1e30


def export_policy(model: BaseAlgorithm, training: Mapping[str, Any] | None = None) -> TrainedPolicy:
    """The actor of an `MlpPolicy` that was trained on `make_vec_env`, with its normalisation."""
    env = None if model.env is None else model.env.unwrapped
    if not isinstance(env, Adapter):
        raise PolicyError(
            "The model needs an environment from training.make_vec_env. "
            "To give a loaded model one: PPO.load(path, env=make_vec_env(...))."
        )
    wrapper = model.env
    while isinstance(wrapper, VecEnvWrapper):
        if type(wrapper) not in (VecNormalize, VecMonitor, VecCheckNan):
            raise PolicyError(
                f"Cannot export through {type(wrapper).__name__}, which may change observations."
            )
        wrapper = wrapper.venv
    (role,), layout = env._game.sides, env._game.engine.layout
    network: Any = model.policy
    if not hasattr(network, "mlp_extractor") or getattr(network, "squash_output", False):
        raise PolicyError(f"Cannot export a {type(network).__name__}; expected the MlpPolicy of PPO or A2C.")
    if type(network.pi_features_extractor) is not FlattenExtractor:
        raise PolicyError(
            f"Cannot export the features extractor {type(network.pi_features_extractor).__name__}."
        )
    if network.activation_fn not in _ACTIVATIONS:
        raise PolicyError(f"Cannot export the activation {network.activation_fn.__name__}; use Tanh or ReLU.")
    if role in DISCRETE_ROLES and env._game.recipe.continuous_actions:
        raise PolicyError(f"Cannot export a {role} that was trained in the all-Box form.")
    layers = [
        each
        for each in (*network.mlp_extractor.policy_net, network.action_net)
        if isinstance(each, nn.Linear)
    ]

    inputs = layout.observations[role].length
    weights, clip = {"mean": np.zeros(inputs), "scale": np.ones(inputs)}, _NO_CLIP
    normalizer: Any = model.get_vec_normalize_env()
    if normalizer is not None and normalizer.norm_obs:
        statistics, clip = normalizer.obs_rms, normalizer.clip_obs
        weights = {"mean": statistics.mean, "scale": np.sqrt(statistics.var + normalizer.epsilon)}
    for index, layer in enumerate(layers):
        weights[f"weight_{index}"] = layer.weight.detach().cpu().numpy().T
        weights[f"bias_{index}"] = layer.bias.detach().cpu().numpy()
    description = Description(
        role=role,
        observation=observation_parts(layout, role),
        action=action_parts(layout, role),
        layers=len(layers),
        activation=_ACTIVATIONS[network.activation_fn],
        clip=clip,
        training=training or {},
    )
    return TrainedPolicy(
        description, {name: np.array(each, np.float32, order="C") for name, each in weights.items()}
    )
