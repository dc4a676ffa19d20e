"""Policies in an ordinary PettingZoo or Gymnasium loop."""

from collections.abc import Iterable, Mapping
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.lineup import Policies, assign_policies, require_seated, seat_policies
from evaleco_env.engine.policy import PolicyLike
from evaleco_env.engine.seated_policy import Note, SeatedPolicy, decide_together
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.engine.usage import Usage
from evaleco_env.engine.validation import from_tensor
from evaleco_env.envs.callers import CallerSeats
from evaleco_env.envs.single_adapter import SingleAdapter
from evaleco_env.errors import ConfigError, PolicyError

_THE_WORLD = np.zeros(1, np.int64)


class Players(QuickCopy):
    """Policies for an environment's agents: `env.step(players.act(observations))`.

    `policies` is one policy for every agent, or is keyed by agent or role, with the heuristic wherever it
    is silent. Call `act` on every step; memories start afresh with each episode. A second call before the
    world has moved, as when a failed step is repeated, takes the place of the first.
    """

    def __init__(self, env: Any, policies: Policies | PolicyLike | None = None) -> None:
        inner = getattr(env, "unwrapped", env)
        if not isinstance(inner, SingleAdapter):
            raise ConfigError(f"Players needs an evaleco environment of one world, not {type(env).__name__}.")
        self._simulation = simulation = inner._simulation
        if policies is not None and not isinstance(policies, Mapping):
            policies = dict.fromkeys(simulation.agents, policies)
        assigned = assign_policies(policies, simulation.agents, simulation.engine.seats)
        for key in policies or ():
            if key not in (*simulation.agents, *simulation.callers) and any(
                key in (seat.agent, seat.role) for seat in simulation.engine.seats.values()
            ):
                raise ConfigError(
                    f"The environment plays {key!r} itself; give it the policy with `policies=`."
                )
        require_seated(policies or (), simulation.engine.configs)
        self._wrappers = [] if env is inner else _wrappers_of(env)
        _require_own_actions(env, inner, self._wrappers, simulation.agents)
        self._seated = seat_policies(simulation.engine, assigned)
        self._before: tuple[int, list[Any], dict[str, Usage]] = (-1, [], {})  # version, memories and usage
        self._episode: int | None = None
        self._opening: dict[str, Any] = {}  # the episode's first actions, until they are checked
        libraries = {type(each).__module__.partition(".")[0] for each in self._wrappers}
        self._has_unknown_wrapper = bool(libraries - {"gymnasium", "pettingzoo", "stable_baselines3"})
        self.notes: list[Note] = []
        """What the policies said about their last decisions."""
        self.usage: dict[str, Usage] = {}
        """What each language-model seat has used in this episode."""

    def act(self, observations: Mapping[str, np.ndarray] | np.ndarray) -> Any:
        """A dict of actions for a dict of observations, or one action for a Gymnasium observation."""
        simulation = self._simulation
        simulation.require_started()
        if type(observations) is not dict and not isinstance(observations, Mapping):  # the first is quicker
            return self.act({simulation.agents[0]: observations})[simulation.agents[0]]
        engine, t = simulation.engine, simulation.engine.batch.round.item()
        episode = engine.version - t  # the version at its reset
        if episode != self._episode:
            seeds = engine.worlds["seed"].copy()
            for start in [each.prepare_reset(_THE_WORLD, seeds) for each in self._seated]:
                start()
            self._episode, self.usage, self._opening = episode, {}, {}
        if t == 1 and self._opening:
            self._require_played(self._opening)

        for caller in self._in_doubt(observations):
            self._require_own(observations, caller)
        if self._before[0] == engine.version:
            for seated_policy, memory in zip(self._seated, self._before[1], strict=True):
                seated_policy.restore_memory(memory)
            self.usage = self._before[2]
        self._before = engine.version, list(map(SeatedPolicy.saved_memory, self._seated)), self.usage.copy()
        answers = decide_together(self._seated)
        actions: dict[str, Any] = {}
        self.notes = []
        for seated_policy, answer in zip(self._seated, answers, strict=True):
            self.notes += answer.notes
            for _, agent, used in answer.usage:
                self.usage[agent] = self.usage.get(agent, Usage()) + used
            own = simulation.callers[seated_policy.role].in_own_form(answer.actions)
            actions.update(zip(seated_policy.agents, own, strict=False))  # a strict one makes NumPy raise
        if t == 0 and self._has_unknown_wrapper:
            self._opening = deepcopy(actions)
        return actions

    def _require_played(self, handed_out: dict[str, Any]) -> None:
        """A wrapper that changes actions and keeps their space shows only in what the game receives."""
        simulation, changed = self._simulation, []
        for agent, action in handed_out.items():
            seat = simulation.seat(agent)
            if seat.role not in DISCRETE_ROLES:
                played = simulation.engine.actions[seat.role][0, seat.index].clip(-1, 1)
                changed.append(
                    not np.allclose(played, simulation.native_action(agent, action).clip(-1, 1), atol=1e-5)
                )
        if changed and all(changed):  # a caller may well play some of the agents itself
            raise PolicyError(f"The game received other actions than Players gave. {_advice(self._wrappers)}")

    @cached_property
    def _latest(self) -> tuple[list[str], list[memoryview], list[CallerSeats]]:
        """The agents whose last observations are kept, where those are, and the roles that keep none."""
        callers = self._simulation.callers.values()
        kept = {each: vars(each.observe_rows).get("latest") for each in callers}
        return (
            [agent for each, vectors in kept.items() if vectors is not None for agent in each.agents],
            [vectors.data for vectors in kept.values() if vectors is not None],
            [each for each, vectors in kept.items() if vectors is None],
        )

    def _in_doubt(self, observations: Mapping[str, Any]) -> Iterable[CallerSeats]:
        """The roles to observe again. The environment has just observed, so there are seldom any."""
        agents, latest, others = self._latest
        try:
            if b"".join(map(np.ndarray.tobytes, map(observations.__getitem__, agents))) == b"".join(latest):
                return others
        except (KeyError, TypeError):
            pass
        return self._simulation.callers.values()

    def _require_own(self, observations: Mapping[str, Any], caller: CallerSeats) -> None:
        """Observations must be the game's own, since policies read them on that scale."""
        for agent, vector in zip(caller.agents, caller.observe_rows(), strict=True):
            given = np.asarray(from_tensor(observations.get(agent, ())))
            if given.shape != vector.shape:
                problem = f"Players needs the observation of {agent}, with shape {vector.shape}."
            elif given.tobytes() != vector.tobytes() and not np.array_equal(given, vector):
                problem = f"The observation of {agent} is not the one that the game gave in this round."
            else:
                continue
            raise PolicyError(f"{problem} {_advice(self._wrappers)}")


def _wrappers_of(env: Any) -> list[Any]:
    wrappers = []
    while env is not None and not isinstance(env, SingleAdapter):
        wrappers.append(env)
        env = vars(env).get("env", vars(env).get("aec_env"))
    return wrappers


def _require_own_actions(env: Any, inner: Any, wrappers: list[Any], agents: list[str]) -> None:
    """A wrapper may clip actions or hold them back, but not give their numbers another meaning."""
    if isinstance(env, gymnasium.Env):
        space = inner.action_space
        probe = np.linspace(-1, 1, space.shape[0], dtype=np.float32) if space.shape else space.n - 1
        changes = any(
            each.action_space.shape != space.shape or not np.array_equal(each.action(copy(probe)), probe)
            for each in wrappers
            if isinstance(each, gymnasium.ActionWrapper)
            and not isinstance(each, gymnasium.wrappers.StickyAction)
        )
        outer = env.action_space
        is_unbounded = isinstance(outer, gymnasium.spaces.Box) and np.isinf(outer.high).all()
        changes = changes or (outer != space and not is_unbounded)
    else:
        changes = any(env.action_space(agent) != inner.action_space(agent) for agent in agents)
    if changes:
        raise ConfigError(f"This environment does not take the game's own actions. {_advice(wrappers)}")


def _advice(wrappers: list[Any]) -> str:
    names = ", ".join(type(each).__name__ for each in wrappers)
    return (
        "Policies observe and act on the game's own scale, so Players cannot play through a wrapper that "
        f"changes it{f' (here: {names})' if names else ''}. Step the environment inside the wrapper."
    )
