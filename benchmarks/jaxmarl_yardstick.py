"""JaxMARL's `simple_spread`, for `speed.py`, which runs this under an interpreter that has JaxMARL.

    PYTHON jaxmarl_yardstick.py AGENTS WORLDS

For each line that it reads, it plays one episode in every world and writes the number of steps.
"""

import sys

import jax
import jaxmarl


def main(agents: int, worlds: int) -> None:
    env = jaxmarl.make("MPE_simple_spread_v3", num_agents=agents, num_landmarks=agents)
    reset, step = jax.jit(jax.vmap(env.reset)), jax.jit(jax.vmap(env.step))
    keys = jax.random.split(jax.random.PRNGKey(0), worlds)
    actions = {agent: jax.vmap(env.action_space(agent).sample)(keys) for agent in env.agents}
    for _ in sys.stdin:
        _, state = reset(keys)
        for _ in range(env.max_steps):
            observations, state, *_ = step(keys, state, actions)
        jax.block_until_ready(observations)
        print(env.max_steps * worlds, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
