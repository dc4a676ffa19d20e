"""Rewards less those of another policy in the same seat on the same seed, which takes luck out of them."""

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec


class PairedRewards(VecEnvWrapper):
    """Each world has a twin. The learner cannot affect it, so its best policy stays the same."""

    def __init__(self, env: VecEnv, game: Simulation, twin: SimulationSpec) -> None:
        super().__init__(env)
        self._simulation = game
        (self._side,) = game.callers.values()
        self._twin = Simulation(twin)

    def reset(self) -> np.ndarray:
        observations = np.asarray(self.venv.reset())
        self._twin.reset(self._simulation.seeds.tolist())
        return observations

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.venv.step_wait()
        twin, side = self._twin, self._side
        twin.step({})
        twins_rewards = side.take(twin.reward_functions[side.role](twin.engine.batch))  # [W, seats]
        if ended.any():
            twin.reset(self._simulation.seeds.tolist(), np.flatnonzero(ended.reshape(side.shape)[:, 0]))
        return observations, rewards - twins_rewards.ravel().astype(np.float32), ended, infos
