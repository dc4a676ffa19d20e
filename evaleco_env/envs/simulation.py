"""What every adapter shares: an engine, the seats that the caller plays, and policies in the rest."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from evaleco_env.engine.config.effects import require_effective
from evaleco_env.engine.copies import QuickCopy
from evaleco_env.engine.engine import Engine
from evaleco_env.engine.lineup import assign_policies, require_seated, seat_policies
from evaleco_env.engine.rewards import RewardFunction, UsersReward, reward_functions
from evaleco_env.engine.seat import Event, Seat, require_agent, select_agents
from evaleco_env.engine.seated_policy import Note, decide_together
from evaleco_env.engine.seeds import as_seeds, following_seeds, fresh_seeds, is_many
from evaleco_env.engine.terms import DISCRETE_ROLES
from evaleco_env.engine.usage import Usage
from evaleco_env.envs.callers import CallerSeats
from evaleco_env.envs.masks import warn_of_masked_moves
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, EpisodeError, require_count

Seeds = int | Sequence[int] | None
LONGEST_MESSAGE = 2000  # characters


class Simulation(QuickCopy):
    """A batch of episodes. Arrays are [W, seats, ...], over the caller's seats of one role."""

    _shared = frozenset({"agents", "_all_worlds"})

    def __init__(self, spec: SimulationSpec, max_cycles: int | None = None) -> None:
        first, configs = spec.scenarios[0], [each.config for each in spec.scenarios]
        self.engine = engine = Engine(configs, spec.num_worlds, first.mechanisms, first.team)
        self.spec, chosen = spec, spec.agents
        self.agents = select_agents(chosen, engine.seats)
        if chosen and not self.agents:
            raise ConfigError(f"Nobody of the role {chosen!r} takes part under this condition.")
        self.max_cycles = max_cycles
        seats = [engine.seats[agent] for agent in self.agents]
        self.callers = {
            role: CallerSeats(engine, [seat for seat in seats if seat.role == role], spec)
            for role in dict.fromkeys(seat.role for seat in seats)
        }
        others = [agent for agent in engine.seats if agent not in self.agents]
        self.policies = assign_policies(spec.policies, others, engine.seats)
        for key in spec.policies or ():
            if key in self.agents or (
                key in self.callers and not any(engine.seats[a].role == key for a in others)
            ):
                raise ConfigError(f"{key!r} is played by the caller, so it cannot also be given a policy.")
        self.seated = seat_policies(engine, self.policies, reports_usage=not self.agents)
        self._fused = [each for each in self.seated if each.is_fused]
        self._asked = [each for each in self.seated if not each.is_fused]
        self._reward_role = next(iter(self.callers)) if len(self.callers) == 1 else spec.reward_role
        # A user's function may fail, so it is called within the step, which can then be undone.
        self._paid_in_step = {
            role: np.zeros(spec.num_worlds)
            for role in self.callers
            if isinstance(self.reward_functions[role], UsersReward)
        }
        self._has_other_policies = not all(each.is_default for each in self.seated)
        self._is_fresh_copy = False
        self._unwarned = [role for role, caller in self.callers.items() if caller.is_discrete]
        self.notes: list[Note] = []  # from the last step
        self.usage: list[tuple[int, str, Usage]] = []  # from the last step, with the world and the agent
        self.has_started = False
        self.can_undo = True  # whoever gives up on a failed step need not pay for that
        self._all_worlds = np.arange(spec.num_worlds)

    @cached_property
    def reward_functions(self) -> dict[str, RewardFunction]:
        return reward_functions(self.spec.reward, self.engine.layout, self._reward_role)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """SuperSuit fills a vector by unpickling one environment, which has often been reset already.

        Unless such a copy goes on with its episode or is given a seed, it draws its own, as MPE2's do.
        """
        vars(self).update(state)
        self._is_fresh_copy = self.has_started and not self.engine.batch.round.any()

    def require_all_used(self) -> None:
        """Refuse input that does nothing. A condition wrapper may yet use it, so this waits for `reset`."""
        spec, configs = self.spec, self.engine.configs
        require_effective(spec.scenarios)
        require_seated(spec.policies or (), configs)
        if spec.reward is not None:
            roles = list(spec.reward) if isinstance(spec.reward, Mapping) else [self._reward_role]
            require_seated(roles, configs, "reward")
            for role in roles:
                if self.callers and role not in self.callers:
                    raise ConfigError(
                        f"The reward for {role!r} would never be used, since the caller plays only "
                        f"{', '.join(self.callers)}. Give a dict of rewards by those roles."
                    )

    @property
    def max_cycles(self) -> int | None:
        return self._max_cycles

    @max_cycles.setter
    def max_cycles(self, steps: int | None) -> None:
        self._max_cycles = None if steps is None else require_count("max_cycles", steps, 1)

    @property
    def seeds(self) -> np.ndarray:
        """Of the episodes being played: [W]."""
        self.require_started()
        return self.engine.worlds["seed"].astype(np.int64)

    def require_started(self) -> None:
        if not self.has_started:
            raise EpisodeError("Call reset() first.")

    def reset(self, seed: Seeds = None, worlds: np.ndarray | None = None) -> None:
        """Start new episodes, everywhere or in some worlds. One seed `s` gives world `w` the seed `s + w`."""
        self.prepare_reset(seed, worlds)()

    def prepare_reset(self, seed: Seeds = None, worlds: np.ndarray | None = None) -> Callable[[], None]:
        """The part of `reset` that can fail, which changes nothing. The call returned does the rest."""
        if worlds is None:
            worlds = self._all_worlds
        else:
            self.require_started()
        if self._unwarned and self.has_started and warn_of_masked_moves(self.engine, self._unwarned):
            self._unwarned = []
        if self.has_started and not self._is_fresh_copy:
            seeds = following_seeds(self.engine.worlds["seed"][worlds])
        else:
            seeds = fresh_seeds(len(worlds))
        if isinstance(seed, list | tuple) and None in seed:  # Gymnasium's way to leave some slots unseeded
            is_given = np.array([each is not None for each in seed])
            given = self._spread([0 if each is None else each for each in seed])
            seeds = np.where(is_given[worlds], given[worlds], seeds)
        elif seed is not None:
            seeds = self._spread(seed)[worlds]
        return partial(
            self._start,
            seeds,
            worlds,
            [seated_policy.prepare_reset(worlds, seeds) for seated_policy in self.seated],
        )

    def _start(self, seeds: np.ndarray, worlds: np.ndarray, seated: list[Callable[[], None]]) -> None:
        self.has_started = False  # unless every mechanism gets through round 0
        self.engine.reset(seeds, worlds)
        for start_team in seated:
            start_team()
        self.notes, self.usage, self.has_started, self._is_fresh_copy = [], [], True, False

    def prepare_autoreset(self) -> Callable[[], None] | None:
        """`prepare_reset` for the worlds whose episodes the coming step will end, if there are any."""
        last = self.engine.last_round
        ending = self.engine.batch.round + 1 >= (
            last if self._max_cycles is None else last.clip(0, self._max_cycles)
        )
        self._is_fresh_copy = False
        return self.prepare_reset(worlds=np.flatnonzero(ending)) if ending.any() else None

    def change_luck(self, seed: int | Sequence[int]) -> None:
        """From here on the worlds, and the policies that draw random numbers, follow another seed."""
        self.engine.change_luck(self._spread(seed))
        self._is_fresh_copy = False
        for seated_policy in self.seated:
            seated_policy.derive_keys()

    def _spread(self, seed: int | Sequence[int]) -> np.ndarray:
        seeds, count = as_seeds(seed), len(self._all_worlds)
        if not is_many(seed):
            as_seeds(int(seeds[0]) + count - 1)  # the last must be a seed too
            return seeds + np.arange(count, dtype=np.uint64)
        if len(seeds) != count:
            raise ConfigError(f"Expected one seed, or one for each of the {count} worlds, not {len(seeds)}.")
        return seeds

    def step(self, actions: Mapping[str, np.ndarray]) -> None:
        """Play the caller's actions, which have the right shapes, and the policies'."""
        for role, caller in self.callers.items():
            caller.hand_in(actions[role])
        self.play_on()

    def play_on(self) -> None:
        """Let the policies decide, and play their actions with the caller's. All or nothing."""
        self._is_fresh_copy = False
        runs_users_code = self._paid_in_step or self.engine.mechanisms
        if not (self.seated or runs_users_code):
            return self.engine.step()
        at_risk = self.seated if runs_users_code or self._asked else []  # fused ones alone cannot fail
        may_fail = self.can_undo and (runs_users_code or self._has_other_policies)
        memories = [seated_policy.saved_memory() for seated_policy in at_risk] if may_fail else []
        restore_worlds = self.engine.checkpoint() if runs_users_code and self.can_undo else None
        try:
            answers = decide_together(self._asked)
            for seated_policy, answer in zip(self._asked, answers, strict=True):
                seated_policy.hand_in(answer.actions)
            for seated_policy in self._fused:
                seated_policy.play_fused()
            self.engine.step()
            for role in self._paid_in_step:
                self._paid_in_step[role] = self.reward_functions[role](self.engine.batch)
        except BaseException:
            for seated_policy, memory in zip(at_risk, memories, strict=False):
                seated_policy.restore_memory(memory)
            for seated_policy in () if memories else self.seated:  # as after an interrupt
                seated_policy.lose_memory()
            if restore_worlds:
                restore_worlds()
            raise
        self.notes, self.usage = [], []
        for answer in answers:
            self.notes += answer.notes
            self.usage += answer.usage

    def observe(self, role: str) -> np.ndarray:
        return self.callers[role].observe()

    def state(self) -> np.ndarray:
        self.require_started()
        return self._observe_state()

    @cached_property
    def _observe_state(self) -> Callable[[], np.ndarray]:
        return self.engine.observer("state", self._all_worlds, self._all_worlds)

    def action_masks(self, role: str) -> np.ndarray:
        """[W, seats, moves] int8."""
        self.require_started()
        if role not in DISCRETE_ROLES:
            raise ConfigError(f"A {role} has a Box action, and so no action mask.")
        return self.callers[role].action_masks()

    def rewards(self, role: str) -> np.ndarray:
        return self.callers[role].take(self._earned(role))

    def _earned(self, role: str) -> np.ndarray:
        paid = self._paid_in_step.get(role)
        return self.reward_functions[role](self.engine.batch) if paid is None else paid

    def infos(self, role: str, observations: np.ndarray) -> dict[str, np.ndarray]:
        caller, engine = self.callers[role], self.engine
        infos = {
            key: caller.take(getattr(engine.batch, quantity))
            for key, quantity in engine.game.logged.get(role, {}).items()
        }
        if caller.is_discrete:
            infos["action_mask"] = caller.action_masks(observations)
        return infos

    def endings(self) -> tuple[np.ndarray, np.ndarray]:
        """Which worlds are terminated, and which truncated: [W] each."""
        steps = self.engine.batch.round
        terminated = steps == self.engine.last_round
        if self._max_cycles is None:
            return terminated, np.zeros(len(steps), bool)
        return terminated, (steps >= self._max_cycles) & ~terminated

    def seat(self, agent: str, w: int = 0) -> Seat:
        seats = self.engine.seats_by_config[self.engine.config_of[w]]
        require_agent(agent, seats)
        return seats[agent]

    def events(self, agent: str, w: int = 0) -> list[Event]:
        self.require_started()
        return self.engine.events(self.seat(agent, w), w)

    def tell(self, agent: str, text: str, w: int = 0) -> None:
        self.require_started()
        if not isinstance(text, str) or not text.strip() or len(text) > LONGEST_MESSAGE:
            raise ConfigError(f"A message is text of 1 to {LONGEST_MESSAGE:,} characters.")
        self.engine.messages.append((w, self.seat(agent, w).agent, text))

    def add_shock(self, shock: Any) -> None:
        """Schedule it in a game of one config, as if that had always held it. Its round must be to come."""
        (config,) = self.engine.configs
        self.engine.reconfigure(config.replace(shocks=(*config.shocks, shock)))

    def encode_action(self, agent: str, decision: Mapping[str, Any]) -> Any:
        """For the first world. What a provider's decision leaves out stays as it is."""
        self.require_started()
        seat = self.seat(agent)
        observation = self.engine.observe(seat.role, self._all_worlds[:1], np.array([seat.index]))[0]
        action = seat.encode(decision, observation)
        if agent in self.agents:
            (action,) = self.callers[seat.role].in_own_form(np.array([action]))
        return action

    def native_action(self, agent: str, action: Any) -> np.ndarray:
        """The action that the game would play for this one, in the first world, or an `ActionError`."""
        seat = self.seat(agent)
        caller = self.callers.get(seat.role)
        return caller.native(seat, action) if caller else seat.checked(action)

    def decode_action(self, agent: str, action: Any) -> dict[str, Any]:
        return self.seat(agent).decode(self.native_action(agent, action))
