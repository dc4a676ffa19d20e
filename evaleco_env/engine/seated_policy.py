"""A policy in its seats: its rows, its memory, and the checks on what it answers."""

import copy
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

import numpy as np

from evaleco_env.engine import validation
from evaleco_env.engine.compiled_policy import CompiledPolicy
from evaleco_env.engine.copies import QuickCopy, copy_array
from evaleco_env.engine.engine import Engine, as_columns
from evaleco_env.engine.overheads import direct
from evaleco_env.engine.policy import Decisions, Observations, Policy, RowError, Seats
from evaleco_env.engine.policy_names import DEFAULT_POLICY, GamesOwn
from evaleco_env.engine.registry import one_game
from evaleco_env.engine.seat import Event
from evaleco_env.engine.seeds import policy_keys
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import ActionError, EpisodeError, EvalEcoError, PolicyError


class Note(NamedTuple):
    """What a policy said about one decision."""

    seed: int
    round: int  # the one that it had just seen
    agent: str
    text: str


class Answer(NamedTuple):
    """What a seated policy decided in one step."""

    actions: np.ndarray  # [rows, ...] checked
    notes: Sequence[Note] = ()
    usage: Sequence[tuple[int, str, Usage]] = ()  # with the world and the agent


_LOST: Any = object()
"""In place of a memory that a failed step has changed, and of which no copy could be made."""


class SeatedPolicy(QuickCopy):
    """One policy, and the rows of one role that it plays: each a seat in a world, world by world."""

    _shared = frozenset({"_own", "agents", "seats", "world_of", "seat_of", "_seat_columns", "_shape"})

    def __init__(
        self, engine: Engine, agents: list[str], policy: Policy, label: str, reports_usage: bool
    ) -> None:
        is_own = type(policy).act is GamesOwn.act and type(policy).reset is GamesOwn.reset
        self.is_default = is_own and label == DEFAULT_POLICY  # so it has no reason to fail
        if is_own:
            policy = cast(GamesOwn, policy).of(engine.game)
        if made_for := getattr(policy, "game_id", None):
            one_game(engine.game, made_for, f"The policy {label}")
        self.role = engine.seats[agents[0]].role
        if compiled := vars(type(policy)).get("compiled") if is_own else None:  # not inherited
            policy = compiled(policy, self.role, engine.layout)
        self._own: Policy | None = policy if is_own else None  # a copy shares the game's own
        self._given: Policy | None = None if is_own else policy
        self.label = label
        # Writing whole observations that nobody reads would be a fifth of a large batch's step.
        self._view = vars(type(policy)).get("views", {}).get(self.role, self.role)  # not inherited
        self.waits = getattr(policy, "waits", False) is True
        self._edits_objects = not getattr(policy, "immutable_memory", False)
        self.memory: np.ndarray | None = None
        self._engine = engine
        places = [
            (c, seats[agent])
            for c, seats in enumerate(engine.seats_by_config)
            for agent in agents
            if agent in seats
        ]
        self.world_of, which = np.nonzero(engine.config_of[:, None] == [c for c, _ in places])
        self.world_of = np.ascontiguousarray(self.world_of)
        self.seats = Seats(
            tuple(seat for _, seat in places),
            which,
            np.zeros(len(which), np.uint64),
            None,
            0 if reports_usage else int(engine.last_round.max()),
        )
        self.seat_of = self.seats.each(lambda seat: seat.index)
        self.agents = agents
        indices = [engine.seats[agent].index for agent in agents]
        is_everywhere = len(which) == len(engine.worlds) * len(agents)
        self._seat_columns = as_columns(indices) if is_everywhere else None
        self._shape = (len(engine.worlds), len(agents), *engine.layout.action_shape(self.role))
        self.is_fused = type(policy).act is CompiledPolicy.act

    @property
    def policy(self) -> Policy:
        return cast(Policy, self._given if self._own is None else self._own)

    def prepare_reset(self, worlds: np.ndarray, seeds: np.ndarray) -> Callable[[], None]:
        """Ask the policy for the memories of new episodes. The call returned puts them in place."""
        place = np.full(len(self._engine.worlds), -1)
        place[worlds] = np.arange(len(worlds))
        place = place[self.world_of]
        (rows,) = (place >= 0).nonzero()
        if not len(rows):
            return lambda: None
        seeds = seeds[place[rows]]
        keys = policy_keys(seeds, self.role, self.seat_of[rows])
        starting = self._seats_with(self.seats.seat_of[rows], keys, seeds)
        memory = self._call(self.policy.reset, starting, blame=partial(self._blame_reset, starting))
        if memory is not None and (not isinstance(memory, np.ndarray) or memory.shape[:1] != rows.shape):
            raise PolicyError(
                f"`reset` of the policy {self.label} must return None or an array with {len(rows)} rows."
            )
        # A copy, since the policy may hand the same array to another game or episode.
        return partial(self._start, rows, starting, None if memory is None else copy_array(memory))

    def _start(self, rows: np.ndarray, starting: Seats, memory: np.ndarray | None) -> None:
        if is_whole := len(rows) == len(self.world_of):
            self.seats = starting
        else:
            self.derive_keys()
        if self.memory is None or (is_whole and (self.memory is _LOST or not self.is_fused)):
            self.memory = memory
        elif self.memory is not _LOST:
            self.memory[slice(None) if is_whole else rows] = memory

    def saved_memory(self) -> Any:
        """What `restore_memory` takes, to undo a decision."""
        memory = self.memory
        if memory is None or memory is _LOST:
            return memory
        if not memory.dtype.hasobject:
            return memory.tobytes()
        try:
            return copy.deepcopy(memory) if self._edits_objects else memory.copy()
        except (TypeError, RuntimeError, copy.Error):  # such as a lock, or a tensor with a gradient
            return _LOST

    def restore_memory(self, saved: Any) -> None:
        if isinstance(saved, bytes) and self.memory is not None:
            saved = np.ndarray(self.memory.shape, self.memory.dtype, bytearray(saved))
        self.memory = saved

    def lose_memory(self) -> None:
        """A step failed with no copy at hand, so this episode cannot go on."""
        self.memory = None if self.memory is None else _LOST

    def derive_keys(self) -> None:
        """Give every row the key of its world's present seed."""
        seeds = self._engine.worlds["seed"][self.world_of]
        self.seats = self._seats_with(self.seats.seat_of, policy_keys(seeds, self.role, self.seat_of), seeds)

    def _seats_with(self, seat_of: np.ndarray, keys: np.ndarray, seeds: np.ndarray) -> Seats:
        return Seats(self.seats.distinct, seat_of, keys, seeds, self.seats.unreported_steps)

    def decide(self) -> Answer:
        """Checked actions for every row, which its next decision may overwrite."""
        engine = self._engine
        if self.memory is _LOST:
            raise self._lost()
        if self.is_fused and (prepared := self._prepared(SeatedPolicy._in_place)):
            return prepared()
        vectors = self._observe()
        observations = Observations(vectors, self.seats, partial(self._events, engine.version), self._view)
        answer = self._call(self.policy.act, observations, self.memory, blame=self._blame)
        if not isinstance(answer, Decisions):
            return Answer(self._checked(answer))
        rows = range(len(vectors))
        for name, by_row in (("notes", answer.notes), ("usage", answer.usage)):
            if not isinstance(by_row, Mapping) or any(row not in rows for row in by_row):
                raise PolicyError(
                    f"The {name} of {self._blame(())} must be a dict keyed by row, 0 to {rows[-1]}."
                )
        return Answer(
            self._checked(answer.actions),
            [self._note(int(row), text) for row, text in answer.notes.items()],
            [(int(self.world_of[row]), self.seats[row].agent, used) for row, used in answer.usage.items()],
        )

    def play_fused(self) -> None:
        """Observe, decide and hand in with one kernel. It cannot fail, so its answer needs no check."""
        if self.memory is _LOST:
            raise self._lost()
        self._prepared(SeatedPolicy._fused)()

    def _lost(self) -> EpisodeError:
        return EpisodeError(
            f"The last step failed, and cannot be repeated because the memory of the policy {self.label} "
            "was not copied, or cannot be copied; call reset()."
        )

    @cached_property
    def _observe(self) -> Callable[[], np.ndarray]:
        if self.is_fused:  # its view is small, and memory kept for it would add to every world's
            return partial(self._engine.observe, self._view, self.world_of, self.seat_of)
        return self._engine.observer(self._view, self.world_of, self.seat_of)

    @cached_property
    def _calls(self) -> dict[object, tuple[np.ndarray | None, Any]]:
        return {}

    def _prepared(self, prepare: Callable[["SeatedPolicy"], Any]) -> Any:
        """What that method gives, which holds for as long as the memory is the same array."""
        memory, call = self._calls.get(prepare, (_LOST, None))
        if memory is not self.memory:
            _, call = self._calls[prepare] = self.memory, prepare(self)
        return call

    def _fused(self, everyones: np.ndarray | None = None) -> Callable[[], None]:
        engine, policy = self._engine, cast(CompiledPolicy, self.policy)
        everyones = engine.actions[self.role] if everyones is None else everyones
        call = policy.deciders[self.role].from_worlds.bound(
            *(self.memory, engine.worlds, engine.params, self.world_of, self.seat_of),
            np.empty(0, engine.layout.views[self._view].dtype),
            *(policy.known(self.seats), self.seats.seat_of),
            everyones.reshape(*everyones.shape[:2], -1),
        )
        return direct(call)

    def _in_place(self) -> Callable[[], Answer] | None:
        """`decide` for a few rows of a policy that is one kernel, with nothing to allocate or to check."""
        if getattr(self.policy, "is_always_due", False) and len(self._engine.worlds) == 1:
            return self._fused_aside()
        observer = self._engine.observer_in_place(self._view, self.world_of, self.seat_of)
        if observer is None:
            return None
        vectors, observe = observer
        records = self._engine.layout.views[self._view].as_records(vectors)
        actions, act = cast(CompiledPolicy, self.policy).bound(records, self.memory, self.seats)
        answer = Answer(actions)

        def decide() -> Answer:
            observe()
            act()
            return answer

        return decide

    def _fused_aside(self) -> Callable[[], Answer]:
        """The kernel of `play_fused`, so that no other is compiled, with actions that are not handed in."""
        everyones, columns = np.zeros_like(self._engine.actions[self.role]), self._seat_columns
        act, answer = self._fused(everyones), Answer(everyones[0, columns])
        is_view = isinstance(columns, slice)

        def decide() -> Answer:
            act()
            return answer if is_view else Answer(everyones[0, columns])

        return decide

    def hand_in(self, actions: np.ndarray) -> None:
        """Put its checked actions among the engine's."""
        everyones = self._engine.actions[self.role]
        if actions.itemsize > everyones.itemsize:
            actions = validation.clipped(actions)  # so that none overflows
        if self._seat_columns is None:
            everyones[self.world_of, self.seat_of] = actions
        else:
            everyones[:, self._seat_columns] = actions.reshape(self._shape)

    def _checked(self, actions: Any) -> np.ndarray:
        layout, rows = self._engine.layout, len(self.world_of)
        shape = layout.action_shape(self.role)
        try:
            checked = validation.as_numbers(actions, (rows, *shape), "")
        except ActionError:  # only now is it worth finding out whom to name
            if isinstance(actions, list) and len(actions) == rows:
                for row, action in enumerate(actions):
                    validation.as_numbers(action, shape, self._blame((row,)))
            checked = validation.as_numbers(actions, (rows, *shape), self._blame(()))
        validation.require_playable(checked, layout.choices(self.role), self._blame)
        return checked

    def _call(self, method: Any, *arguments: Any, blame: validation.Blame) -> Any:
        try:
            return method(*arguments)
        except RowError as error:
            cause, where = error.__cause__, blame((error.row,))
        except EvalEcoError as error:
            if self.waits:  # it is about the server or the budget, not about these seats
                raise
            raise type(error)(f"The policy of {blame(())} failed: {error}") from error
        except (Exception, SystemExit) as error:
            cause, where = error, blame(())
        raise PolicyError(f"The policy of {where} raised {type(cause).__name__}: {cause}") from cause

    def _blame(self, row: tuple[int, ...]) -> str:
        worlds = self._engine.worlds
        first = self.world_of[row[0] if row else 0]
        who = self.seats[row[0]].agent if row else ", ".join(self.agents)
        others = "" if row or first == self.world_of[-1] else " and others"
        return f"{who} ({self.label}, seed {worlds['seed'][first]}{others}, round {worlds['t'][first]})"

    def _blame_reset(self, starting: Seats, row: tuple[int, ...]) -> str:
        assert starting.seeds is not None
        who = starting[row[0]].agent if row else ", ".join(self.agents)
        return f"{who} ({self.label}, seed {starting.seeds[row[0] if row else 0]}, round 0)"

    def _note(self, row: int, text: str) -> Note:
        worlds, w = self._engine.worlds, self.world_of[row]
        return Note(int(worlds["seed"][w]), int(worlds["t"][w]), self.seats[row].agent, str(text))

    def _events(self, version: int, row: int) -> list[Event]:
        if version != self._engine.version:
            raise EpisodeError("The world has moved on since these observations; read events during `act`.")
        return self._engine.events(self.seats[row], self.world_of[row])


def decide_together(seated: Sequence[SeatedPolicy]) -> list[Answer]:
    """Every policy's answer. Those that wait go first, and side by side."""
    waiting = [seated_policy for seated_policy in seated if seated_policy.waits]
    if not waiting:
        return [seated_policy.decide() for seated_policy in seated]
    pool = ThreadPoolExecutor(len(waiting), "evaleco-policy")
    futures = {each: pool.submit(copy_context().run, each.decide) for each in waiting}
    pool.shutdown(wait=False)  # an interrupt need not wait for a server
    wait(futures.values())
    answers = {each: future.result() for each, future in futures.items()}
    return [answers[each] if each.waits else each.decide() for each in seated]
