"""Stable-Baselines3 in five lines: train a provider, save it in ./my_policy, score it on held-out seeds.

python examples/sb3_ppo.py [STEPS]
"""

import sys
from pathlib import Path

from stable_baselines3 import PPO

from evaleco_env import rollout
from training import export_policy, make_vec_env, save_policy

if Path("my_policy").exists():
    sys.exit("./my_policy exists. Move it first, so that the new policy can be saved.")
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
model = PPO("MlpPolicy", make_vec_env(32), n_steps=39, batch_size=416, seed=0).learn(steps)
save_policy(export_policy(model), "my_policy")
trace = rollout("baseline", range(1_000_000, 1_000_200), {"provider_0": "rl:my_policy"})
print(f"Mean share of provider_0: {trace.rewards['provider_0'].mean():.3f}")
