"""Rewards less those of another policy in the same seat on the same seed, which takes luck out of them."""

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from evaleco_env.envs import Simulation, SimulationSpec


class PairedRewards(VecEnvWrapper):
    """Each world has a twin. The learner cannot affect it, so its best policy stays the same."""

    def __init__(self, env: VecEnv, twin: SimulationSpec) -> None:
        super().__init__(env)
        self._twin = Simulation(twin)
        self._seats = [self._twin.seat(agent) for agents in env.agents.values() for agent in agents]  # type: ignore[attr-defined]

    def reset(self) -> np.ndarray:
        observations = np.asarray(self.venv.reset())
        self._twin.reset(self.episode_seeds.tolist())
        return observations

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.venv.step_wait()
        twin, seats = self._twin, self._seats
        twin.step({})
        earned = twin.reward_functions[seats[0].role](twin.engine.batch)
        earned = earned.repeat(len(seats)) if earned.ndim == 1 else earned[:, [seat.index for seat in seats]]
        rewards = rewards - earned.ravel().astype(np.float32)
        if ended.any():
            twin.reset(self.episode_seeds.tolist(), np.flatnonzero(ended[:: len(seats)]))
        return observations, rewards, ended, infos
