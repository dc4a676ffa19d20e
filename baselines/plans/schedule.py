"""A policy that plays one decision in each phase of the game, and its file."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from evaleco_env import ActionError, ConfigError, Observations, Policy, Seat, Seats
from evaleco_env.engine import DISCRETE_ROLES, ROLES, GameLike, get_game
from evaleco_env.errors import require_name
from evaleco_env.format_versions import require_known_version
from evaleco_env.games.common import NO_MOVE, TIE_MARGIN
from evaleco_env.storage import FileKind, output_file
from evaleco_env.text_files import read_text, without_repeats

from ..decisions import encode_exactly, require_effect

FORMAT, VERSION = "evaleco schedule", 2
SCHEDULE_FILE = FileKind("schedule", rb'\A\s*\{\s*"format": "evaleco schedule",\s*"version": (\d+)', VERSION)
LARGEST_FILE_BYTES = 20_000_000
_KEYS = ("format", "version", "game", "role", "made_for", "phases")


def phase_at(time_left: np.ndarray | float, phases: int) -> np.ndarray:
    """Phases divide the game's steps equally."""
    elapsed = 1.0 - np.asarray(time_left, np.float64) + TIE_MARGIN
    return np.minimum((elapsed * phases).astype(int), phases - 1)


def when_legal(moves: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Each row's move, or none where `mask` [rows, moves] forbids it."""
    return np.where(mask[np.arange(len(moves)), moves], moves, NO_MOVE)


class Schedule(Policy):
    """One named decision for each phase. Phases divide the game equally, and one phase is a constant.

    A regulator or an evaluator moves whenever its move is legal. `made_for` lists the benchmarks (for a
    provider or an evaluator) or the providers (otherwise) that a world must have; `None` accepts any.
    `game` is the one game that it plays, by id or as in "v1".
    """

    def __init__(
        self,
        role: str,
        phases: Sequence[Mapping[str, Any]],
        made_for: Sequence[str] | None = None,
        *,
        game: GameLike = None,
    ) -> None:
        require_name("role", role, ROLES)
        if not (_is_list_of(phases, Mapping) and phases):
            raise ConfigError("phases must be a list of one or more named decisions.")
        if made_for is not None and not _is_list_of(made_for, str):
            raise ConfigError("made_for must be a list of names.")
        self.role, self.game_id = role, get_game(game).id
        self.phases = [dict(decision) for decision in phases]
        self.made_for = None if made_for is None else list(made_for)

    @classmethod
    def of_actions(cls, seat: Seat, actions: np.ndarray) -> Self:
        """From one of this seat's actions for each phase."""
        return cls(
            seat.role,
            [seat.decode(action) for action in actions],
            _named_in_actions(seat)[1],
            game=seat.layout.game,
        )

    def actions(self, seat: Seat) -> np.ndarray:
        """[phases, ...] for this seat, or an error that names what does not fit."""
        self._require_fit(seat)
        actions = []
        for number, decision in enumerate(self.phases, 1):
            try:
                actions.append(encode_exactly(seat, decision))
            except ActionError as error:
                raise ConfigError(f"Phase {number} of the schedule cannot be played. {error}") from None
        return np.array(actions)

    def reset(self, seats: Seats) -> np.ndarray:
        return seats.each(self.actions)

    def act(self, observations: Observations, memory: np.ndarray) -> np.ndarray:
        if not observations["round_number"].any():
            for decision in self.phases:
                require_effect(decision, observations)
        actions = memory[np.arange(len(memory)), phase_at(observations["time_left"], len(self.phases))]
        return when_legal(actions, observations.action_mask) if self.role in DISCRETE_ROLES else actions

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a new JSON file, which the policy name `schedule:PATH` loads. Nothing is overwritten."""
        if os.path.lexists(path := Path(path).expanduser()):
            raise ConfigError(f"{path} exists; choose a new name, so that nothing is overwritten.")
        with output_file(path, SCHEDULE_FILE) as draft:
            self._write(draft)

    def _write(self, draft: Path) -> None:
        stored = dict(
            zip(_KEYS, (FORMAT, VERSION, self.game_id, self.role, self.made_for, self.phases), strict=True)
        )
        draft.write_text(json.dumps(stored, indent=2, default=float) + "\n", "utf-8", newline="\n")

    def _require_fit(self, seat: Seat) -> None:
        if seat.role != self.role:
            raise ConfigError(f"This schedule is for the role {self.role}, so it cannot play {seat.agent}.")
        kind, names = _named_in_actions(seat)
        if self.made_for is None or set(self.made_for) == set(names):
            return
        differences = {
            "Only the schedule has": [name for name in self.made_for if name not in names],
            "Only this world has": [name for name in names if name not in self.made_for],
        }
        listed = (f"{who}: {', '.join(some)}." for who, some in differences.items() if some)
        raise ConfigError(f"This schedule was made for other {kind}. {' '.join(listed)}")


def load_schedule(path: str | os.PathLike[str]) -> Schedule:
    text = read_text(Path(path).expanduser(), LARGEST_FILE_BYTES)
    try:
        stored = json.loads(text, object_pairs_hook=without_repeats)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise ConfigError(f'it lacks "format": "{FORMAT}".')
        require_known_version(Path(path), stored.get("version"), VERSION, "Upgrade evaleco.")
        for key in stored:
            require_name("key", key, _KEYS)
        return Schedule(
            stored.get("role", ""), stored.get("phases", ()), stored.get("made_for"), game=stored.get("game")
        )
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"Cannot read {path} as a schedule: {error}") from None


def _named_in_actions(seat: Seat) -> tuple[str, tuple[str, ...]]:
    if seat.role in ("provider", "evaluator"):
        return "benchmarks", seat.benchmark_names
    return "providers", seat.provider_names


def _is_list_of(values: object, kind: type) -> bool:
    return isinstance(values, list | tuple) and all(isinstance(value, kind) for value in values)
