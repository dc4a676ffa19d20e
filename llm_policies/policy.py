"""A language model in any seat."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from evaleco_env import ConfigError, Decisions, Observations, Policy, PolicyError, Seat, Seats, Usage
from evaleco_env.engine import MOST_FALLBACKS, get_game, import_named, is_import_path, one_game
from evaleco_env.errors import require_count, require_name

from .asking import NoAnswer, Receipts
from .diary import Diary, Month, Note
from .parts import NAMED_PARTS, Memory, Planner, Tools
from .prompts import Prompts, read_persona
from .roles import ROLES
from .roles.role import AnswerStyle, Move, Role
from .services import Asker, Model, current_calls
from .turn import Turn

FALLBACK_MARK = "Fallback: "
"""How the note of a decision that the model did not make begins."""
SAMPLES_PER_REPLICATE = 1_000_000  # keeps replicates apart from the repeats that `Calls` counts


class FallbackWarning(UserWarning):
    """A model gave no usable reply, and its seat stood still."""


class RowStep(NamedTuple):
    """One row's step."""

    month: Month  # as the diary keeps it
    decision: Any
    note: str | None = None
    usage: Usage | None = None
    fault: str = ""  # why it is a fallback


class _History:
    """What a policy has met in play. It is no part of what the policy is, so a copy or a digest has none."""

    def __init__(self) -> None:
        self.roles: set[str] = set()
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

    game_id = get_game().id  # the only one that has prompts
    waits = True
    immutable_memory = True
    stops_if_invalid = True  # where nothing else would tell the user
    checks_options = True  # that each is of use to some seat

    def __init__(
        self,
        model: Model | str = "",
        *,
        memory: Memory | str = "recent",
        planner: Planner | str = "direct",
        tools: Tools | str = "none",
        answer: AnswerStyle = "steps",
        persona: str | PathLike[str] | None = None,
        template: str | PathLike[str] | None = None,
        replicate: int = 0,
    ) -> None:
        require_name("answer", answer, get_args(AnswerStyle))
        self.model = model if isinstance(model, Model) else Model.of(model)
        self.memory: Memory = _part("memory", memory)
        self.planner: Planner = _part("planner", planner)
        self.tools: Tools = _part("tools", tools)
        self.answer = answer
        self.persona = None if persona is None else _persona(persona)
        self.replicate = require_count("replicate", replicate, 0, SAMPLES_PER_REPLICATE)
        self._template = template
        self._prompts = Prompts(None if template is None else Path(template))
        self._history = _History()

    def __repr__(self) -> str:
        return f"LLMPolicy({str(self.model)!r})"

    def reset(self, seats: Seats) -> np.ndarray:
        one_game(seats.layout.game, self.game_id, "A language model")  # it may be inside another policy
        calls = current_calls()
        calls.require_ready(self.model)
        self._history.roles.add(seats.role)
        diaries = np.empty(len(seats), object)
        for row in range(len(seats)):
            repeat = calls.next_sample(seats[row].agent, _seed(seats, row))
            diaries[row] = Diary(self.replicate * SAMPLES_PER_REPLICATE + repeat)
        return diaries

    def act(self, observations: Observations, memory: np.ndarray) -> Decisions:
        seats, rows = observations.seats, range(len(observations))
        if self.checks_options and self._history.roles and not current_calls().offline:  # replays must go on
            self._require_use_of_options()
        roles = [self._role(observations, row, memory[row]) for row in rows]
        outcomes = [RowStep(role.now, role.standing_decision()) for role in roles]
        if asked := [row for row in rows if roles[row].has_a_choice()]:
            answers = current_calls().map(
                lambda row: self._take_turn(roles[row], _seed(seats, row), memory[row]), asked
            )
            for row, outcome in zip(asked, answers, strict=True):
                outcomes[row] = outcome
        used = [memory[row].usage + (outcomes[row].usage or Usage()) for row in rows]
        if self.stops_if_invalid and seats.unreported_steps:
            self._stop_if_invalid(seats, outcomes, used, memory)
        if any(outcome.fault for outcome in outcomes):
            warnings.warn(
                f"{self.model} gave no usable reply for a decision, which became a fallback. "
                f"Over {MOST_FALLBACKS:.0%} of them in any seat make a run invalid.",
                FallbackWarning,
                stacklevel=1,  # one place, so that it shows once for a model
            )
        actions = [seats[row].encode(outcomes[row].decision, observations.vectors[row]) for row in rows]
        for row in rows:
            memory[row] = Diary(memory[row].sample, (*memory[row].months, outcomes[row].month), used[row])
        return Decisions(
            np.array(actions),
            {row: outcome.note for row, outcome in enumerate(outcomes) if outcome.note},
            {row: outcome.usage for row, outcome in enumerate(outcomes) if outcome.usage},
        )

    def _require_use_of_options(self) -> None:
        """Once every seat has been reset, since one policy may play several roles."""
        roles = self._history.roles
        seated = f"{self.model} plays only the {' and the '.join(sorted(roles))}"
        if self.answer != "steps" and "provider" not in roles:
            raise ConfigError(f"answer={self.answer} is for providers, and {seated}.")
        if self._template is not None and not any(map(self._prompts.changes, roles)):
            raise ConfigError(f"The blocks of {self._template} are other roles', and {seated}.")

    def _stop_if_invalid(
        self, seats: Seats, outcomes: Sequence[RowStep], used: Sequence[Usage], memory: np.ndarray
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
                    for diary, each in zip(memory, outcomes, strict=True):
                        if each.fault:  # a repeat of the step asks again
                            diary.receipts.replies.clear()
                    raise PolicyError(
                        f"{self.model} gave no usable reply for {usage.fallbacks} of {usage.asked} decisions "
                        f"of {agent}. Over {MOST_FALLBACKS:.0%} of fallbacks make a run invalid, so it is "
                        f"stopped. {outcome.fault}".strip()
                    )

    def _role(self, observations: Observations, row: int, diary: Diary) -> Role:
        seat: Seat = observations.seats[row]
        month = Month.of(seat, observations.vectors[row], observations.events(row))
        earlier = diary.months
        month = replace(month, kept=earlier[-1].kept) if earlier else month
        return ROLES[seat.role](seat, (*earlier, month), self.answer)

    def _take_turn(self, role: Role, seed: int, diary: Diary) -> RowStep:
        month = role.now
        asker = Asker(role.seat.agent, seed, diary.sample, month.number, "decide")
        receipts = Receipts() if current_calls().dry_run else diary.receipts  # stand-ins are never kept
        turn = Turn(role, self.model, asker, self._prompts, self.persona, receipts)
        try:
            turn.recalled = _checked_notes(self.memory(turn))
            if self.tools(turn) is not None:
                raise PolicyError("A tool returns nothing: it puts its text into the prompt with `turn.add`.")
            move = self.planner(turn)
        except NoAnswer as failure:
            month = replace(month, kept=turn.kept)
            note, usage = f"{FALLBACK_MARK}things stay as they are. {failure}", receipts.usage(failure.parsed)
            return RowStep(month, role.standing_decision(), note, usage, str(failure))
        if not isinstance(move, Move):
            raise PolicyError(f"A planner must return a move from `turn.decide()`, not {move!r}.")
        remembered = Note(month.number, move.summary, move.memo or move.explanation)
        usage = receipts.usage(legal=True, applied=move.as_given)
        month = replace(month, note=remembered, kept=turn.kept)
        return RowStep(month, move.decision, move.explanation, usage)


def _seed(seats: Seats, row: int) -> int:
    return 0 if seats.seeds is None else int(seats.seeds[row])


def _checked_notes(notes: Any) -> Sequence[Note]:
    if not isinstance(notes, Sequence) or not all(isinstance(note, Note) for note in notes):
        raise PolicyError(f"A memory must return a list of notes, such as `turn.notes`, not {notes!r}.")
    return notes


def _persona(given: str | PathLike[str]) -> str:
    if isinstance(given, PathLike):
        return read_persona(Path(given))
    if not isinstance(given, str) or not given.strip() or re.fullmatch(r"\S+\.(txt|md)", given):
        raise ConfigError(f"A persona is the text itself, or a file as a pathlib.Path, not {given!r}.")
    return given


def _part(kind: str, choice: Any) -> Any:
    if isinstance(choice, str) and is_import_path(choice):
        choice = import_named(choice, kind)
    elif isinstance(choice, str):
        require_name(kind, choice, NAMED_PARTS[kind])
        choice = NAMED_PARTS[kind][choice]
    if not callable(choice) or isinstance(choice, type):
        raise ConfigError(f"{kind} takes a name, module:attribute or a function of a turn, not {choice!r}.")
    return choice
