"""Reading a run folder: one of ours, or one in the reference model's own schema.

Files are UTF-8, with or without a byte-order mark, with any line ending and with empty lines. Half a line at
the end of rounds.jsonl is dropped. A broken line elsewhere, or a missing round, is an error that names it.

The reference model's folder needs config.json, metadata.json and rounds.jsonl, and its condition comes from
the path, `<condition>/seed_<N>` or `<condition>/seeds/seed_<N>`.
"""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from evaleco_env.engine.registry import GameLike, games, get_game
from evaleco_env.engine.round_record import Json, RoundRecord
from evaleco_env.engine.usage import Usage
from evaleco_env.errors import ConfigError
from evaleco_env.format_versions import require_known_version
from evaleco_env.runs.files import CONFIG, FORMAT_VERSION, METADATA, ROUNDS, SUMMARY
from evaleco_env.runs.llm import accounts
from evaleco_env.runs.llm.calling import RECORD

_SEED_FOLDER = re.compile(r"seed_(\d+)")
_BULKY_KEYS = ("inferred_benchmark_weights", "focus_levels", "consumer_signals", "capability_gains")


class Explanation(NamedTuple):
    """What an actor's policy said about one decision."""

    round: int  # in which the decision took effect
    actor: str  # such as "Orion Labs"
    agent: str | None  # such as "provider_0"; the reference model's runs do not say
    text: str
    fallback: bool  # whether a language model failed to make this decision


@dataclass(frozen=True, repr=False)
class Run:
    """The files of one run, as they were stored."""

    folder: Path
    config: Json
    metadata: Json
    rounds: list[Json]
    summary: Json | None
    complete: bool  # false if it was killed, is still running, or has lost rounds

    def __repr__(self) -> str:
        state = "" if self.complete else ", incomplete"
        state += "" if self.valid else ", INVALID"
        return f"<Run of {self.condition}: seed {self.seed}, {len(self.rounds)} rounds{state}>"

    def _stated(self, key: str) -> Any:
        return self.config.get(key) if self.metadata.get(key) is None else self.metadata[key]

    @property
    def game(self) -> str:
        """Its game's id. What names none is the first game."""
        return str(self._stated("env_version") or get_game().id)

    @property
    def record(self) -> RoundRecord:
        """What its game declares. Of a game that this process does not know, the core schema is read."""
        return next((game.record for game in games() if game.id == self.game), RoundRecord())

    @property
    def variant(self) -> str:
        """The condition, with a digest if the world, a setting or a seat differs. It tells games apart."""
        return str(self.metadata.get("variant") or self.condition)

    @property
    def condition(self) -> str:
        if stated := self._stated("condition"):
            return str(stated)
        folder = self.folder.resolve()
        if not _SEED_FOLDER.fullmatch(folder.name):
            return folder.name
        return condition_in_path(folder)

    @property
    def seed(self) -> int:
        stated = self._stated("seed")
        if stated is None and (named := _SEED_FOLDER.fullmatch(self.folder.resolve().name)):
            return int(named[1])
        if not isinstance(stated, int) or isinstance(stated, bool):
            raise ConfigError(f"{self.folder}: the seed should be a whole number, not {stated!r}.")
        return stated

    @property
    def mode(self) -> str:
        return str(self._stated("mode") or ("llm" if self._stated("llm_mode") else "heuristic"))

    @property
    def model(self) -> str:
        """The language model, or the mode if there was none."""
        return str(self.metadata.get("llm_model") or self.mode)

    @property
    def planned_rounds(self) -> int:
        return int(self.config.get("n_rounds", len(self.rounds)))

    @property
    def assumptions(self) -> Json:
        """The settings that its results rest on and that the case studies' designs leave open."""
        with reporting_damage(self):
            return dict(self.metadata.get("assumptions") or {})

    @property
    def usage(self) -> dict[str, Usage]:
        """The funnel, tokens, cost and time of each seat that a language model played, by agent."""
        with reporting_damage(self):
            return accounts.from_json(self.metadata.get("llm_usage") or {})

    @property
    def why_invalid(self) -> str:
        """Empty unless a seat fell back too often for the run to be its model's."""
        return accounts.why_invalid(self.usage)

    @property
    def valid(self) -> bool:
        return not self.why_invalid

    @property
    def why_stopped(self) -> str:
        """The error that ended an incomplete run. A killed one has none."""
        return str(self.metadata.get("stopped") or "")

    @property
    def call_record(self) -> Path | None:
        """The file of every request and reply, if a language model played."""
        return path if (path := self.folder / RECORD).is_file() else None

    def explanations(self, who: str | None = None) -> list[Explanation]:
        """In order of play: everyone's, or those of one agent or actor."""
        found = []
        with reporting_damage(self):
            agents = {actor: agent for agent, actor in (self.metadata.get("actors") or {}).items()}
            for t, record in enumerate(self.rounds):
                reached = (record.get("llm_calls") or {}).get("reached") or {}
                for actor, text in (record.get("actor_traces") or {}).items():
                    agent = agents.get(actor)
                    fallback = reached.get(agent) in accounts.SHORT_OF_A_DECISION
                    found.append(Explanation(t, actor, agent, str(text), fallback))
        return [each for each in found if who is None or who in (each.agent, each.actor)]


def read_run(path: str | PathLike[str], *, detail: bool = True, game: GameLike = None) -> Run:
    """Open a run, given its folder or its config.json. With `game`, a run of any other is refused.

    With `detail=False`, every round but the last leaves out the segments and the providers' beliefs, focus,
    signals and gains, which are most of a long run's memory.
    """
    folder = _folder_of(Path(path))
    config, metadata = (_read_header(folder / name) for name in (CONFIG, METADATA))
    planned = config.get("n_rounds")
    if not isinstance(planned, int) or isinstance(planned, bool):
        raise ConfigError(f"{folder / CONFIG}: n_rounds should be a whole number, not {planned!r}.")
    finished = metadata.get("complete", True)  # the reference model does not say
    if not isinstance(finished, bool):
        raise ConfigError(f"{folder / METADATA}: complete should be true or false, not {finished!r}.")
    log = folder / ROUNDS
    rounds = _read_rounds(log, detail) if finished or log.exists() else []
    if len(rounds) > planned:
        raise ConfigError(f"{log} has {len(rounds)} rounds, but config.json has n_rounds {planned}.")
    complete = finished and len(rounds) == planned
    run = Run(folder, config, metadata, rounds, _read_summary(folder / SUMMARY, complete), complete)
    if game is not None and (wanted := get_game(game, allow_import=True).id) != run.game:
        raise ConfigError(f"{folder} is a run of {run.game}, and the game here is {wanted}.")
    return run


def condition_in_path(folder: Path) -> str:
    """The reference model names it only there: `<condition>/[seeds/]seed_<N>`."""
    above = folder.parent
    return above.parent.name if above.name == "seeds" else above.name


@contextmanager
def reporting_damage(run: Run) -> Iterator[None]:
    """Around code that walks a run's records: blames a missing or mistyped entry on the folder."""
    try:
        yield
    except ConfigError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        cause = f"the entry {error} is missing" if isinstance(error, KeyError) else str(error)
        raise ConfigError(f"{run.folder} does not follow the run format: {cause}.") from error


def _folder_of(path: Path) -> Path:
    if path.is_dir():
        return path
    if not path.exists():
        raise ConfigError(f"There is no run at {path}: it does not exist.")
    if path.name != CONFIG:
        raise ConfigError(f"Expected a run folder or its config.json, not {path}.")
    return path.parent


def _lines(path: Path) -> Iterator[bytes]:
    """Without a byte-order mark. They are not decoded yet, since a kill can cut a character in two."""
    if not path.is_file():
        raise ConfigError(f"{path.parent} is not a whole run folder: it has no {path.name}.")
    with path.open("rb") as file:
        for line in file:
            yield from line.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)


def _parse(data: bytes, path: Path, first_line: int = 1) -> Json:
    try:
        parsed = json.loads(data.decode())
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise ConfigError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ConfigError(f"{path}, line {line}: not valid JSON ({error.msg}).") from None
    if not isinstance(parsed, dict):
        raise ConfigError(f"{path}, line {first_line}: expected a JSON object.")
    return parsed


def _read_object(path: Path) -> Json:
    return _parse(b"".join(_lines(path)), path)


def _read_header(path: Path) -> Json:
    header = _read_object(path)
    require_known_version(path, header.get("format_version"), FORMAT_VERSION, "Upgrade evaleco to open it.")
    return header


def _read_summary(path: Path, complete: bool) -> Json | None:
    try:
        return _read_object(path) if path.exists() else None
    except ConfigError:
        if complete:
            raise
        return None  # killed while writing it


def _read_rounds(path: Path, detail: bool) -> list[Json]:
    rounds: list[Json] = []
    torn: ConfigError | None = None
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        if torn:
            raise torn  # a kill can cut only the last line
        try:
            record = _parse(line.rstrip(), path, number)
        except ConfigError as error:
            if not line.lstrip().startswith(b"{") or line.rstrip(b" \t").endswith((b"}\n", b"}\r\n")):
                raise
            torn = error
            continue
        _check_round(record, len(rounds), f"{path}, line {number}")
        if rounds and not detail:
            _drop_detail(rounds[-1])
        rounds.append(record)
    return rounds


def _check_round(record: Json, expected: int, where: str) -> None:
    found = record.get("round")
    if found == 0 and expected:
        raise ConfigError(f"{where}: round 0 again. A second run was appended here; keep one of them.")
    if found != expected:
        raise ConfigError(f"{where}: expected round {expected}, not {found!r}.")
    if not isinstance(record.get("scores"), dict) or not record["scores"]:
        raise ConfigError(f"{where}: expected 'scores', with one for each provider.")
    for name, score in record["scores"].items():
        if not isinstance(score, int | float) or not isfinite(score):
            raise ConfigError(f"{where}: the score of {name!r} should be a number, not {score!r}.")


def _drop_detail(record: Json) -> None:
    for key in _BULKY_KEYS:
        record.pop(key, None)
    if isinstance(consumers := record.get("consumer_data"), dict):
        consumers.pop("segment_data", None)
