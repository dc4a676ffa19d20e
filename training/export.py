"""Turning a Stable-Baselines3 model into a policy that needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3 import SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecEnv, unwrap_vec_normalize
from torch import nn

from evaleco_env import PolicyError
from evaleco_env.engine import DISCRETE_ROLES

from .network import Description, TrainedPolicy
from .vec_env import TRAINED_ON, fingerprint, interface_of

_ACTIVATIONS: dict[type, Any] = {nn.Tanh: "tanh", nn.ReLU: "relu"}
_NO_CLIP = 1e30
_PROBES, _TOLERANCE = 32, 1e-3


def export_policy(
    model: BaseAlgorithm, training: Mapping[str, Any] | None = None, *, env: VecEnv | None = None
) -> TrainedPolicy:
    """The actor of an `MlpPolicy`, with the normalisation that it was trained under.

    A model that learned on `make_vec_env` knows that, after a save and a load too. For any other, `env` is
    a `make_vec_env` in the wrappers of its training.
    """
    interface = dict(_interface(model, env))
    if "obstacle" in interface:
        raise PolicyError(f"Cannot export {interface['obstacle']}.")
    layers = _actor_layers(model)
    inputs = layers[0].in_features
    weights, clip = {"mean": np.zeros(inputs), "scale": np.ones(inputs)}, _NO_CLIP
    if (normalizer := interface.pop("normalizer")) is not None:
        statistics, clip = normalizer.obs_rms, min(normalizer.clip_obs, _NO_CLIP)
        weights = {"mean": statistics.mean, "scale": np.sqrt(statistics.var + normalizer.epsilon)}
    for index, layer in enumerate(layers):
        weights[f"weight_{index}"] = layer.weight.detach().cpu().numpy().T
        weights[f"bias_{index}"] = layer.bias.detach().cpu().numpy()
    network: Any = model.policy
    description = Description(
        **interface,
        layers=len(layers),
        activation=_ACTIVATIONS[network.activation_fn],
        clip=clip,
        squashed=isinstance(model, SAC),
        masked=interface["role"] not in DISCRETE_ROLES or isinstance(model, MaskablePPO),
        training=training or {},
    )
    policy = TrainedPolicy(
        description, {name: np.array(each, np.float32, order="C") for name, each in weights.items()}
    )
    _require_same_actions(model, policy)
    return policy


def _interface(model: BaseAlgorithm, env: VecEnv | None) -> Mapping[str, Any]:
    if (record := getattr(model, TRAINED_ON, {})).get("weights") == fingerprint(model):
        if env is not None and _wrappers(interface_of(env)) != _wrappers(record["interface"]):
            raise PolicyError("This model knows that it was trained through other wrappers; leave out env.")
        return record["interface"]
    is_untrained = not any(layer.bias.any() for layer in _actor_layers(model))  # as PPO and A2C start
    if env is None and (model.env is None or not is_untrained):
        raise PolicyError(
            "This model does not know the scale of what it saw: it was not last trained on this release's "
            "training.make_vec_env, or its weights came from elsewhere. If no wrapper but "
            "VecNormalize and VecFrameStack changed its observations or actions, say which did, as in "
            "export_policy(model, env=VecNormalize.load(its_statistics, make_vec_env(1)))."
        )
    interface = interface_of(env or model.env)
    if env is not None and model.num_timesteps and not record and "obstacle" not in interface:
        # SAC keeps this observation in any case; the others only under VecNormalize.
        was_normalized, normalizer = model._last_original_obs is not None, interface["normalizer"]
        if was_normalized != (unwrap_vec_normalize(env) is not None) and not isinstance(model, SAC):
            raise PolicyError(
                f"This model was trained {'with' if was_normalized else 'without'} VecNormalize."
            )
        if normalizer is not None and normalizer.obs_rms.count < model.num_timesteps:
            raise PolicyError("This VecNormalize has seen fewer steps than the model. Load the model's own.")
    return interface


def _wrappers(interface: Mapping[str, Any]) -> dict[str, Any]:
    return {**interface, "normalizer": interface.get("normalizer") is not None}


def _require_same_actions(model: BaseAlgorithm, policy: TrainedPolicy) -> None:
    """A subclass may compute anything between its layers."""
    inputs = np.random.default_rng(0).standard_normal((_PROBES, len(policy.weights["mean"])), np.float32)
    theirs, ours = model.predict(inputs, deterministic=True)[0], policy._outputs(inputs)
    if policy.description.role in DISCRETE_ROLES:
        errors = ours.max(axis=1) - ours[np.arange(_PROBES), theirs]
    else:
        errors = np.abs(ours.clip(-1, 1) - theirs)
    if errors.max() > _TOLERANCE:
        raise PolicyError(f"Cannot export this {type(model.policy).__name__}: it is no plain MlpPolicy.")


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
            f"Cannot export this {type(network).__name__}; expected the MlpPolicy of PPO or A2C without "
            "squash_output, or of SAC without use_sde."
        )
    if type(extractor) is not FlattenExtractor:
        raise PolicyError(f"Cannot export the features extractor {type(extractor).__name__}.")
    if network.activation_fn not in _ACTIVATIONS:
        raise PolicyError(f"Cannot export the activation {network.activation_fn.__name__}; use Tanh or ReLU.")
    return [each for each in modules if isinstance(each, nn.Linear)]
