"""Episodes as a Minari data set, for offline RL with one seat or several."""

import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from evaleco_env.engine.config.base import DEFAULT_CONDITION
from evaleco_env.engine.lineup import policy_label
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.seat import Seat, select_agents
from evaleco_env.engine.seeds import LARGEST_TRAINING_SEED, following_seeds
from evaleco_env.engine.task import Task, get_task
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.envs.rollouts import WORLDS_AT_ONCE, Recorder
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec, spec_of
from evaleco_env.errors import ConfigError, MissingExtraError, PolicyError, require_count
from evaleco_env.storage.identity import digests
from evaleco_env.version import __version__

DEFAULT_EPISODES, MOST_EPISODES = 200, 1_000_000
ByAgent = dict[str, np.ndarray]


def export_minari(
    dataset_id: str,
    task: Task | str,
    policy: PolicyLike,
    *,
    episodes: int = DEFAULT_EPISODES,
    seed: int = 0,
    agents: str | Iterable[str] = (),
) -> Any:
    """Play a policy in a task's seats, and store that as the `MinariDataset` that is returned.

    `agents` names further agents or roles to record. Each `seed` gives other episodes, none of them a
    validation or test episode. If anything fails, no data set is left.
    """
    minari = _minari()
    chosen = get_task(task, allow_import=True)
    if chosen.held_out:
        raise ConfigError(f"The task {chosen.name!r} is held out from training, offline training included.")
    try:
        minari.dataset.minari_dataset.parse_dataset_id(dataset_id)
    except (ValueError, TypeError):
        raise ConfigError(f"A Minari id is as in evaleco/feedback-v0, not {dataset_id!r}.") from None
    if (path := minari.storage.get_dataset_path(dataset_id)).exists():
        raise ConfigError(f"The data set {dataset_id} exists, at {path}. Choose another id or version.")
    first = require_count("seed", seed, 0, LARGEST_TRAINING_SEED) * MOST_EPISODES
    count = require_count("episodes", episodes, 1, MOST_EPISODES)
    seeds = following_seeds(np.arange(first, first + count, dtype=np.uint64))
    spec = spec_of([DEFAULT_CONDITION], None, usual_agents=(), task=chosen, policies=policy, settings={})
    everyone = Simulation(spec).engine.seats
    recorded = [everyone[each] for each in select_agents([*chosen.seats, *_listed(agents)], everyone)]
    made_by = {"version": __version__, "task": chosen.name, "policy_sha256": digests(policy)}

    with ExitStack() as unfinished, warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "`(code_permalink|author|author_email|eval_env)` is|env_spec is None"
        )
        dataset = minari.create_dataset_from_buffers(
            dataset_id,
            [],
            env=_gymnasium_spec(task, recorded),
            observation_space=_space(recorded, lambda seat: seat.layout.observations[seat.role].space()),
            action_space=_space(recorded, _action_space),
            algorithm_name=policy_label(policy),
            description=f"{', '.join(seat.agent for seat in recorded)} in evaleco's task {chosen.name}.",
        )
        unfinished.callback(shutil.rmtree, path)
        dataset.storage.update_metadata({"evaleco": made_by})
        for start in range(0, count, WORLDS_AT_ONCE):
            played = _episodes(spec, chosen, recorded, seeds[start : start + WORLDS_AT_ONCE])
            dataset.update_dataset_from_buffer(
                [minari.data_collector.EpisodeBuffer(**each) for each in played]
            )
        unfinished.pop_all()
    return minari.load_dataset(dataset_id)


def _minari() -> Any:
    try:
        import h5py  # noqa: F401
        import minari
    except ImportError:
        raise MissingExtraError.of("minari", "A Minari data set") from None
    return minari


def _listed(agents: str | Iterable[str]) -> Iterable[str]:
    return [agents] if isinstance(agents, str) else agents


def _action_space(seat: Seat) -> spaces.Space:
    size = seat.layout.action_sizes[seat.role]
    return spaces.Discrete(size) if seat.role in DISCRETE_ROLES else spaces.Box(-1, 1, (size,), np.float32)


def _space(seats: list[Seat], of: Any) -> spaces.Space:
    return of(seats[0]) if len(seats) == 1 else spaces.Dict({seat.agent: of(seat) for seat in seats})


def _gymnasium_spec(task: Task | str, seats: list[Seat]) -> Any:
    """What `recover_environment` makes. Minari knows only Gymnasium, and stores only plain arguments."""
    wanted = {"game": seats[0].layout.game.id, "role": seats[0].role}
    for spec in gymnasium.registry.values() if isinstance(task, str) and len(seats) == 1 else ():
        if wanted.items() <= spec.kwargs.items():
            return replace(spec, kwargs=wanted | {"task": task})
    return None


def _episodes(
    spec: SimulationSpec, task: Task, seats: list[Seat], seeds: np.ndarray
) -> Iterator[dict[str, Any]]:
    """Observations and infos have an entry for the reset, and so one more than the rest."""
    simulation = Simulation(replace(spec, num_worlds=len(seeds)))
    engine, worlds, recorder = simulation.engine, np.arange(len(seeds)), Recorder(simulation, len(seeds), [])

    def observed() -> ByAgent:
        seen = {s.agent: engine.observe(s.role, worlds, np.full_like(worlds, s.index)) for s in seats}
        return seen | {"state": simulation.state()}

    simulation.reset(seeds.tolist())
    recorder.begin(simulation, slice(0, len(seeds)))
    views, moves, steps = [observed()], [], engine.configs[0].rounds - 1
    for _ in range(steps):
        simulation.step({})
        recorder.add_step(simulation)
        views.append(observed())
        moves.append(
            {seat.agent: _as_played(seat, engine.actions[seat.role][:, seat.index]) for seat in seats}
        )
    trace = recorder.trace(simulation, seeds, {})
    if not trace.valid.all():
        raise PolicyError("A language model fell back too often for these episodes to be its own.")

    observations, actions = (
        {key: np.stack([s[key] for s in each], 1) for key in each[0]} for each in (views, moves)
    )
    states, rewards = observations.pop("state"), task.earned(trace)
    masks = {
        seat.agent: observations[seat.agent][
            ..., seat.layout.observations[seat.role].entries("legal")
        ].astype(np.int8)
        for seat in seats
        if seat.role in DISCRETE_ROLES
    }
    earned = {seat.agent: np.pad(trace.rewards[seat.agent], ((0, 0), (1, 0))) for seat in seats}

    def of_world(by_agent: ByAgent, w: int) -> Any:
        taken = {agent: values[w] for agent, values in by_agent.items()}
        return taken[seats[0].agent] if len(seats) == 1 else taken

    for w in map(int, worlds):
        infos = {"state": states[w], "reward": of_world(earned, w)}
        yield {
            "seed": int(seeds[w]),
            "observations": of_world(observations, w),
            "actions": of_world(actions, w),
            "rewards": rewards[w],
            "terminations": np.arange(steps) == steps - 1,
            "truncations": np.zeros(steps, bool),
            "infos": infos | ({"action_mask": of_world(masks, w)} if masks else {}),
        }


def _as_played(seat: Seat, actions: np.ndarray) -> np.ndarray:
    return actions.astype(np.int64) if seat.role in DISCRETE_ROLES else actions.clip(-1, 1).astype(np.float32)
