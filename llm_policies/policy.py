"""A language model in any seat."""

import warnings
from collections import Counter
from collections.abc import Sequence
from functools import partial
from os import PathLike

import numpy as np

from evaleco_env import Decisions, Observations, Policy, PolicyError, Seat, Seats, Usage
from evaleco_env.engine import MOST_FALLBACKS
from evaleco_env.errors import require_count

from .asking import ATTEMPTS, NoAnswer, Receipts
from .diary import Diary
from .parts import Memory, Planner, Tools
from .prompter import Outcome, Prompter, part
from .roles import roles_of
from .roles.role import AnswerStyle, Move, Role
from .services import Asker, ChatFunction, FatalCallError, Model, current_calls
from .turn import Turn

SAMPLES_PER_REPLICATE = 1_000_000  # keeps replicates apart from the repeats that `Calls` counts


class FallbackWarning(UserWarning):
    """A model gave no usable reply, and its seat stood still."""


class _History:
    """What a policy has met in play. It is no part of what the policy is, so a copy or a digest has none."""

    def __init__(self) -> None:
        self.seats: dict[tuple[str, str], Seat] = {}  # one for each game and role
        self.unreported: dict[str, Usage] = {}  # by agent, over all episodes

    def __getstate__(self) -> None:
        return None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _History, ()


class LLMPolicy(Policy):
    """Plays any role, from the seat's own observations. The rows of a batch are asked side by side.

    `memory`, `planner` and `tools` each take a name, `module:attribute` or a function of a `Turn`.
    `persona` is text, or the `Path` of a text file. `template` is a file of Jinja blocks.
    """

    waits = True
    immutable_memory = True
    stops_if_invalid = True  # where nothing else would tell the user
    stops_at_fallback = False  # where a person can have the step tried again
    checks_options = True  # that each is of use to some seat

    def __init__(
        self,
        model: Model | str | ChatFunction = "",
        *,
        memory: Memory | str = "recent",
        planner: Planner | str = "direct",
        tools: Tools | str = "none",
        answer: AnswerStyle = "steps",
        decide_every: int = 1,
        explain: bool | None = None,
        attempts: int = ATTEMPTS,
        persona: str | PathLike[str] | None = None,
        template: str | PathLike[str] | None = None,
        replicate: int = 0,
    ) -> None:
        self.model = model if isinstance(model, Model) else Model.of(model)
        self.planner: Planner = part("planner", planner)
        self.tools: Tools = part("tools", tools)
        self.replicate = require_count("replicate", replicate, 0, SAMPLES_PER_REPLICATE)
        self.prompter = Prompter(
            memory=memory,
            answer=answer,
            decide_every=decide_every,
            explain=explain,
            attempts=attempts,
            persona=persona,
            template=template,
        )
        self._history = _History()

    def __repr__(self) -> str:
        return f"LLMPolicy({str(self.model)!r})"

    def reset(self, seats: Seats) -> np.ndarray:
        roles_of(seats.layout.game)  # or it is refused, before any call
        calls = current_calls()
        calls.require_ready(self.model)
        self._history.seats[seats.layout.game.id, seats.role] = seats.distinct[0]
        diaries = np.empty(len(seats), object)
        for row in range(len(seats)):
            repeat = calls.next_sample(seats[row].agent, _seed(seats, row))
            diaries[row] = Diary(self.replicate * SAMPLES_PER_REPLICATE + repeat)
        return diaries

    def act(self, observations: Observations, memory: np.ndarray) -> Decisions:
        seats, rows = observations.seats, range(len(observations))
        if self.checks_options and self._history.seats and not current_calls().offline:  # replays must go on
            self.prompter.require_use(
                [*self._history.seats.values()], str(self.model)
            )  # now that all are reset
        roles = [
            self.prompter.role(
                seats[row], memory[row].months, observations.vectors[row], observations.events(row)
            )
            for row in rows
        ]
        outcomes = [Outcome.held(role) for role in roles]
        if asked := [row for row in rows if roles[row].is_asked()]:
            answers = current_calls().map(
                lambda row: self._take_turn(roles[row], _seed(seats, row), memory[row]), asked
            )
            for row, outcome in zip(asked, answers, strict=True):
                outcomes[row] = outcome
        used = [memory[row].usage + (outcomes[row].usage or Usage()) for row in rows]
        if self.stops_if_invalid and seats.unreported_steps:
            self._stop_if_invalid(seats, outcomes, used, memory)
        if fault := next((outcome.fault for outcome in outcomes if outcome.fault), ""):
            if self.stops_at_fallback:
                _forget_fallbacks(memory, outcomes)
                raise FatalCallError(fault)
            warnings.warn(
                f"{self.model} gave no usable reply for a decision, which became a fallback. "
                f"Over {MOST_FALLBACKS:.0%} of them in any seat make a run invalid.",
                FallbackWarning,
                stacklevel=1,  # one place, so that it shows once for a model
            )
        actions = [roles[row].action(outcomes[row].decision, observations.vectors[row]) for row in rows]
        for row in rows:
            memory[row] = Diary(memory[row].sample, (*memory[row].months, outcomes[row].month), used[row])
        return Decisions(
            np.array(actions),
            {row: outcome.note for row, outcome in enumerate(outcomes) if outcome.note},
            {row: outcome.usage for row, outcome in enumerate(outcomes) if outcome.usage},
        )

    def _stop_if_invalid(
        self, seats: Seats, outcomes: Sequence[Outcome], used: Sequence[Usage], memory: np.ndarray
    ) -> None:
        """As soon as an episode can no longer be valid, or all together cannot, which catches short ones."""
        pooled = self._history.unreported
        for row, outcome in enumerate(outcomes):
            pooled[seats[row].agent] = pooled.get(seats[row].agent, Usage()) + (outcome.usage or Usage())
        worlds = Counter(seats[row].agent for row in range(len(seats)))
        for row, outcome in enumerate(outcomes):
            agent, left = seats[row].agent, seats.unreported_steps - outcome.month.number - 1
            for usage, to_come in ((used[row], left), (pooled[agent], left * worlds[agent])):
                if usage.fallbacks > MOST_FALLBACKS * (usage.asked + to_come):
                    self._history.unreported = {}
                    _forget_fallbacks(memory, outcomes)
                    raise PolicyError(
                        f"{self.model} gave no usable reply for {usage.fallbacks} of {usage.asked} decisions "
                        f"of {agent}. Over {MOST_FALLBACKS:.0%} of fallbacks make a run invalid, so it is "
                        f"stopped. {outcome.fault}".strip()
                    )

    def _take_turn(self, role: Role, seed: int, diary: Diary) -> Outcome:
        asker = Asker(role.seat.agent, seed, diary.sample, role.now.number, "decide")
        receipts = Receipts() if current_calls().dry_run else diary.receipts  # stand-ins are never kept
        turn = Turn(role, self.prompter, partial(receipts.ask, self.model, asker))
        try:
            self.prompter.recall(turn)
            if self.tools(turn) is not None:
                raise PolicyError("A tool returns nothing: it puts its text into the prompt with `turn.add`.")
            move = self.planner(turn)
        except NoAnswer as failure:
            return Outcome.of(role, turn, failure, receipts.spent)
        if not isinstance(move, Move):
            raise PolicyError(f"A planner must return a move from `turn.decide()`, not {move!r}.")
        return Outcome.of(role, turn, move, receipts.spent)


def _forget_fallbacks(memory: np.ndarray, outcomes: Sequence[Outcome]) -> None:
    """So that a repeat of the step asks those again."""
    for diary, outcome in zip(memory, outcomes, strict=True):
        if outcome.fault:
            diary.receipts.replies.clear()


def _seed(seats: Seats, row: int) -> int:
    return 0 if seats.seeds is None else int(seats.seeds[row])
