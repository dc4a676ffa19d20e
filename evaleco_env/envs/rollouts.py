"""Playing whole episodes with a policy in every seat."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.config.scenario import ConfigLike, Scenario
from evaleco_env.engine.lineup import Policies, policy_label, require_seated
from evaleco_env.engine.mechanisms import MechanismsLike
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.policy_names import is_llm
from evaleco_env.engine.registry import GameLike
from evaleco_env.engine.rewards import RewardChoice
from evaleco_env.engine.seated_policy import Note
from evaleco_env.engine.seeds import as_seeds
from evaleco_env.engine.task import Task
from evaleco_env.engine.terms import NONE
from evaleco_env.engine.trace import Trace
from evaleco_env.engine.usage import Usage
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec, spec_of
from evaleco_env.errors import ConfigError, require_name

WORLDS_AT_ONCE = 512  # enough to hide the cost of Python; more would only spill out of the cache
LARGEST_TRACE_BYTES = 16 * 2**30


def rollout(
    condition: str = DEFAULT_CONDITION,
    seeds: int | Iterable[int] = 0,
    policies: Policies | PolicyLike | None = None,
    *,
    reward: RewardChoice | None = None,
    config: ConfigLike = None,
    record: Iterable[str] | None = None,
    game: GameLike = None,
    task: Task | str | None = None,
    mechanisms: MechanismsLike = (),
    **settings: Any,
) -> Trace:
    """Play one episode for each seed, with the heuristic in every seat that `policies` leaves out.

    With a `task`, a policy alone takes its seat. `record` names the quantities to keep; the default set takes
    about 110 kB a seed. Other keywords are settings of the config, such as `rounds=20`.
    """
    spec = spec_of(
        [condition],
        None,
        usual_agents=(),
        game=game,
        task=task,
        mechanisms=mechanisms,
        reward=reward,
        policies=policies,
        config=config,
        settings=settings,
    )
    (scenario,), reward = spec.scenarios, spec.reward
    rewards = reward if reward is None or isinstance(reward, Mapping) else {spec.reward_role: reward}
    seated = spec.policies if isinstance(spec.policies, Mapping) else {}
    may_prompt = any(not isinstance(each, str) or ":" in each or is_llm(each) for each in seated.values())
    require_effective([scenario], prompts=may_prompt)
    require_seated(seated, [scenario.config])
    require_seated(rewards or (), [scenario.config], "reward")
    return play(scenario, seeds, spec.policies, rewards, record)


def play(
    scenario: Scenario,
    seeds: int | Iterable[int],
    policies: Policies | None = None,
    reward: RewardChoice | None = None,
    record: Iterable[str] | None = None,
) -> Trace:
    all_seeds = as_seeds(seeds)
    simulation: Simulation | None = None
    recorder = None
    for start in range(0, len(all_seeds), WORLDS_AT_ONCE):
        chunk = all_seeds[start : start + WORLDS_AT_ONCE]
        if simulation is None or len(chunk) != simulation.spec.num_worlds:
            simulation = Simulation(SimulationSpec((scenario,), (), policies, reward, num_worlds=len(chunk)))
            simulation.can_undo = False
        recorder = recorder or Recorder(simulation, len(all_seeds), record)
        simulation.reset(chunk.tolist())
        recorder.begin(simulation, slice(start, start + len(chunk)))
        for _ in range(scenario.config.rounds - 1):
            simulation.step({})
            recorder.add_step(simulation)
    assert simulation is not None and recorder is not None  # `as_seeds` refuses an empty list
    labels = {agent: policy_label(policy) for agent, policy in simulation.policies.items()}
    return recorder.trace(simulation, all_seeds, labels)


class Recorder:
    """Gathers a trace, a step at a time, from one game or from several that share out its seeds."""

    def __init__(self, simulation: Simulation, seeds: int, record: Iterable[str] | None) -> None:
        engine, known = simulation.engine, simulation.engine.layout.quantities
        if record is None:
            record = [name for name, quantity in known.items() if quantity.by_default]
        names: list[Any] = (
            list(record) if isinstance(record, Iterable) and not isinstance(record, str) else [record]
        )
        self._timings = {}
        for name in names:
            require_name("quantity", name, known)
            may_change = known[name].timing == "episode" and known[name].writable and engine.mechanisms
            self._timings[name] = "round" if may_change else known[name].timing
        self._rounds = engine.configs[0].rounds
        per_round = sum(
            getattr(engine.batch, name)[0].nbytes for name in names if self._timings[name] != "episode"
        )
        needed = seeds * self._rounds * (per_round + len(engine.seats) * np.dtype(float).itemsize)
        if needed > LARGEST_TRACE_BYTES:
            raise ConfigError(
                f"This trace would take {needed / 2**30:,.0f} GB, over the limit of "
                f"{LARGEST_TRACE_BYTES // 2**30} GB. Play fewer seeds, or keep less with record=[...]."
            )
        self.quantities = {}
        for name in names:
            live = getattr(engine.batch, name)
            leading = (seeds,) if self._timings[name] == "episode" else (seeds, self._rounds)
            self.quantities[name] = np.empty(leading + live.shape[1:], live.dtype)
        self.rewards = {  # [seed, step, seat]
            role: np.empty((seeds, self._rounds - 1, engine.layout.seat_counts[role]))
            for role in {seat.role for seat in engine.seats.values()}
        }
        self.notes: list[Note] = []
        self.usage: dict[str, list[Usage]] = {}
        self._seeds = seeds

    def begin(self, simulation: Simulation, rows: slice) -> None:
        """For a game that has just been reset, whose worlds are these rows of the trace."""
        self._rows, self._round = rows, 0
        self._sources: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {}  # by timing: kept and live arrays
        for name, values in self.quantities.items():
            live = getattr(simulation.engine.batch, name)
            self._sources.setdefault(self._timings[name], []).append((values, live))
        self._keep(rows, "episode")
        self._keep((rows, 0), "round")

    def add_step(self, simulation: Simulation) -> None:
        self._round += 1
        rows, t, batch = self._rows, self._round, simulation.engine.batch
        self._keep((rows, t - 1), "closing", "move")
        self._keep((rows, t), "round")
        self.notes += simulation.notes
        for w, agent, used in simulation.usage:
            self.usage.setdefault(agent, [Usage()] * self._seeds)[rows.start + w] += used
        for role, rewards in self.rewards.items():
            rewards[rows, t - 1] = simulation.reward_functions[role](batch).reshape(len(batch.round), -1)
        if t == self._rounds - 1:  # which is never closed: the allocations stand, and nobody intervenes
            self._keep((rows, t), "closing")
            for values, _ in self._sources.get("move", ()):
                values[rows, t] = NONE

    def trace(self, simulation: Simulation, seeds: np.ndarray, policies: dict[str, str]) -> Trace:
        """Once every episode has ended."""
        seats = simulation.engine.seats
        return Trace(
            condition=simulation.spec.scenarios[0].condition,
            config=simulation.engine.configs[0],
            seeds=seeds.astype(np.int64),
            policies=policies,
            quantities=self.quantities,
            rewards={agent: self.rewards[seat.role][:, :, seat.index] for agent, seat in seats.items()},
            notes=self.notes,
            usage=self.usage,
            unchanging=frozenset(name for name, timing in self._timings.items() if timing == "episode"),
        )

    def _keep(self, where: Any, *timings: str) -> None:
        for timing in timings:
            for values, live in self._sources.get(timing, ()):
                values[where] = live
