"""JaxMARL's `simple_spread`, for `speed.py`, which runs this under an interpreter that has JaxMARL.

    PYTHON jaxmarl_yardstick.py AGENTS WORLDS

For each line that it reads, it plays one episode in every world and writes the number of steps. The line says
whether to step inside `lax.scan` or from Python.
"""

import sys
from typing import Any

import jax
import jaxmarl


def main(agents: int, worlds: int) -> None:
    env = jaxmarl.make("MPE_simple_spread_v3", num_agents=agents, num_landmarks=agents)
    keys = jax.random.split(jax.random.PRNGKey(0), worlds)
    actions = {agent: jax.vmap(env.action_space(agent).sample)(keys) for agent in env.agents}

    reset, step = jax.jit(jax.vmap(env.reset)), jax.jit(jax.vmap(env.step))

    def stepped(keys: Any, actions: Any) -> Any:
        _, state = reset(keys)
        for _ in range(env.max_steps):
            observations, state, *_rest = step(keys, state, actions)
        return observations

    @jax.jit
    def scanned(keys: Any, actions: Any) -> Any:
        def one(carried: Any, _: None) -> Any:
            observations, state, rewards, *_rest = step(keys, carried, actions)
            return state, (observations, rewards)  # or the compiler would leave them out

        return jax.lax.scan(one, reset(keys)[1], length=env.max_steps)[1]

    for line in sys.stdin:
        jax.block_until_ready((scanned if line.strip() == "scan" else stepped)(keys, actions))
        print(env.max_steps * worlds, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
