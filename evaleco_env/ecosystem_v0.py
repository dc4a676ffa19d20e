"""The AI evaluation ecosystem as a multi-agent game.

Six providers split a budget over R&D, safety and product, and choose which benchmarks to focus on. An
evaluator scores them; consumers, the media, a regulator and six funders react. A game has 40 rounds, and
so 39 steps. docs/reference.md lists every observation, action and reward.

Arguments, the same for all three forms:

- `condition`: a name such as "private_only+no_regulator"; `evaleco list` shows them.
- `reward`: a name, a function of the batch, or a dict of those by role. One that is not keyed by role is the
  providers', unless the caller plays only another role.
- `agents`: the agents or roles that the caller plays. The default is all of them.
- `policies`: who plays the other seats, by agent or role. The default is the heuristic.
- `config`: the world that the condition changes: a `Config`, or a mapping of what differs from the default.
- `continuous_actions`: give the regulator and the evaluator a Box too; its best legal entry is played.
- `max_cycles`: truncate after this many steps.
- any other keyword: a setting of the config, such as `rounds=20` or `regulator_preset="eu"`.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.lineup import Policies
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.envs.batched import BatchedEnv
from evaleco_env.envs.parallel import EcosystemAECEnv, EcosystemParallelEnv
from evaleco_env.envs.simulation import SimulationSpec, scenarios_of
from evaleco_env.errors import ConfigError
from evaleco_env.games.common.terms import ROLES
from evaleco_env.games.v0.config.conditions import DEFAULT_CONDITION

__all__ = ["batched_env", "env", "parallel_env"]


def parallel_env(
    condition: str = DEFAULT_CONDITION,
    *,
    reward: RewardChoice | None = None,
    agents: str | Iterable[str] = ROLES,
    policies: Policies | None = None,
    config: ConfigLike = None,
    continuous_actions: bool = False,
    max_cycles: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> EcosystemParallelEnv:
    """The PettingZoo `ParallelEnv`. `render_mode` is "human", "ansi" or "rgb_array"."""
    scenarios = (Scenario.of(condition, config, **settings),)
    spec = SimulationSpec(scenarios, _some(agents), policies, reward, continuous_actions=continuous_actions)
    return EcosystemParallelEnv(spec, max_cycles, render_mode)


def env(condition: str = DEFAULT_CONDITION, **arguments: Any) -> EcosystemAECEnv:
    """The PettingZoo `AECEnv`, with the arguments of `parallel_env`."""
    return EcosystemAECEnv(parallel_env(condition, **arguments))


def batched_env(
    num_worlds: int,
    condition: str | Sequence[str] = DEFAULT_CONDITION,
    *,
    reward: RewardChoice | None = None,
    agents: str | Iterable[str] = ROLES,
    policies: Policies | None = None,
    config: ConfigLike = None,
    continuous_actions: bool = False,
    max_cycles: int | None = None,
    **settings: Any,
) -> BatchedEnv:
    """Many worlds at once, with an array for each role. World `w` plays `condition[w % len(condition)]`."""
    scenarios = scenarios_of(condition, config, settings)
    spec = SimulationSpec(
        scenarios,
        _some(agents),
        policies,
        reward,
        continuous_actions=continuous_actions,
        num_worlds=num_worlds,
    )
    return BatchedEnv(spec, max_cycles)


def _some(agents: str | Iterable[str]) -> str | tuple[str, ...]:
    if isinstance(agents, Iterable) and not isinstance(agents, str):
        agents = tuple(agents)  # an iterator would be spent by the time a wrapper needs it
    if not agents:
        raise ConfigError("agents must name at least one agent or role; `rollout` plays a game without any.")
    return agents
