"""From observations to prompts, and from replies to actions: what a policy and a text environment share."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from evaleco_env import ConfigError, PolicyError, Seat, Usage
from evaleco_env.engine import Event, import_named, is_import_path
from evaleco_env.errors import require_count, require_name

from .asking import ATTEMPTS, NoAnswer, one_decision
from .diary import Fields, Month, Months, Note
from .parts import NAMED_PARTS, Memory
from .prompts import Prompts, read_persona
from .roles import roles_of
from .roles.role import AnswerStyle, Move, Role, Style
from .turn import Turn

FALLBACK_MARK = "Fallback: "
"""How the note of a decision that the model did not make begins."""
MOST_ATTEMPTS = 10


class Outcome(NamedTuple):
    """What became of one seat's month."""

    month: Month  # as the diary keeps it
    decision: Any
    note: str | None = None
    usage: Usage | None = None
    fault: str = ""  # why it is a fallback

    @classmethod
    def held(cls, role: Role) -> "Outcome":
        return cls(role.now, role.held_decision())

    @classmethod
    def of(cls, role: Role, turn: Turn, result: Move | NoAnswer, spent: Usage) -> "Outcome":
        usage = one_decision(spent, result)
        if isinstance(result, NoAnswer):
            decision, note = role.standing_decision(), f"{FALLBACK_MARK}things stay as they are. {result}"
            return cls(role.now.decided(turn.kept, decision, None), decision, note, usage, str(result))
        remembered = Note(role.now.number, result.summary, result.memo or result.explanation)
        month = role.now.decided(turn.kept, result.decision, remembered)
        return cls(
            month,
            result.decision,
            result.explanation if "explanation" in role.form else result.summary,
            usage,
        )


class Prompter:
    """The options that decide what a seat reads and how it answers; docs/llm.md lists them."""

    def __init__(
        self,
        *,
        memory: Memory | str = "recent",
        answer: AnswerStyle = "steps",
        decide_every: int = 1,
        explain: bool | None = None,
        attempts: int = ATTEMPTS,
        persona: str | PathLike[str] | None = None,
        template: str | PathLike[str] | None = None,
    ) -> None:
        require_name("answer", answer, get_args(AnswerStyle))
        if not isinstance(explain, bool | None):
            raise ConfigError(f"explain is true or false, not {explain!r}.")
        self.style = Style(answer, require_count("decide_every", decide_every, 1), explain)
        self.attempts = require_count("attempts", attempts, 1, MOST_ATTEMPTS)
        self.memory: Memory = part("memory", memory)
        self.persona = None if persona is None else _persona(persona)
        self.template = template
        self.prompts = Prompts(None if template is None else Path(template))

    def role(self, seat: Seat, earlier: Months, observation: np.ndarray, events: Iterable[Event]) -> Role:
        """The seat, on seeing one more month."""
        kind = roles_of(seat.layout.game)[seat.role]
        fields, heard = Fields(seat, observation, kind.told.get(seat.role)), tuple(events)
        by_kind: dict[str, list[Event]] = {}
        for event in heard:
            by_kind.setdefault(event.kind, []).append(event)
        month = Month(
            int(fields["round_number"]), fields, heard, by_kind, earlier[-1].kept if earlier else {}
        )
        return kind(seat, (*earlier, month), self.style)

    def recall(self, turn: Turn) -> None:
        turn.recalled = _checked_notes(self.memory(turn))

    def require_use(self, seats: Sequence[Seat], player: str) -> None:
        """Refuse an option that would do nothing for any of these seats."""
        roles = sorted({seat.role for seat in seats})
        names = {roles_of(seat.layout.game)[seat.role].templates + seat.role for seat in seats}
        seated = f"{player} plays only the {' and the '.join(roles)}"
        if self.style.answer != "steps" and "provider" not in roles:
            raise ConfigError(f"answer={self.style.answer} is for providers, and {seated}.")
        if self.template is not None and not any(map(self.prompts.changes, names)):
            raise ConfigError(f"The blocks of {self.template} are other roles', and {seated}.")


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


def part(kind: str, choice: Any) -> Any:
    if isinstance(choice, str) and is_import_path(choice):
        choice = import_named(choice, kind)
    elif isinstance(choice, str):
        require_name(kind, choice, NAMED_PARTS[kind])
        choice = NAMED_PARTS[kind][choice]
    if not callable(choice) or isinstance(choice, type):
        raise ConfigError(f"{kind} takes a name, module:attribute or a function of a turn, not {choice!r}.")
    return choice
