"""Thin adapters from the one engine to PettingZoo, Gymnasium and whole rollouts."""

from evaleco_env.envs.adapter import Adapter, is_fixed_at_construction, refuse_change, require_no_settings
from evaleco_env.envs.batched import BatchedEnv
from evaleco_env.envs.parallel import EcosystemParallelEnv
from evaleco_env.envs.rendering import render
from evaleco_env.envs.rollouts import WORLDS_AT_ONCE, play
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec, spec_of
from evaleco_env.envs.vector import SeatVectorEnv

__all__ = [
    "WORLDS_AT_ONCE",
    "Adapter",
    "BatchedEnv",
    "EcosystemParallelEnv",
    "SeatVectorEnv",
    "Simulation",
    "SimulationSpec",
    "is_fixed_at_construction",
    "play",
    "refuse_change",
    "render",
    "require_no_settings",
    "spec_of",
]
