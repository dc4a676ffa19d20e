"""From a stored config.json back to something that can be played.

A change that undoes one of the run's conditions takes it out of the new run's name. `repaired`,
`random_world` and a case study's condition stay in it while any of their settings is on. Mechanisms that the
user names take the place of the stored ones, and need no leave to be imported. A run without `policy_files`
is first played again as it was, and refused if a round differs.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from evaleco_env import plugins
from evaleco_env.engine.config.base import DEFAULT_CONDITION, Condition, GameConfig
from evaleco_env.engine.config.edits import edit
from evaleco_env.engine.config.scenario import Scenario, parse_condition
from evaleco_env.engine.game import Game
from evaleco_env.engine.imports import split_options
from evaleco_env.engine.mechanisms import NamedMechanism, load_mechanisms
from evaleco_env.engine.policy_names import DEFAULT_POLICY, FAMILIES, is_llm, make_policy
from evaleco_env.engine.registry import game_of, games, get_game, one_game
from evaleco_env.engine.round_record import Json, at
from evaleco_env.engine.seat import seats_of, select_agents
from evaleco_env.engine.seeds import LARGEST_SEED
from evaleco_env.engine.terms import ROLES
from evaleco_env.envs.simulation import Simulation
from evaleco_env.envs.spec import SimulationSpec
from evaleco_env.errors import ConfigError, EvalEcoError, require_count, require_name
from evaleco_env.format_versions import require_known_version
from evaleco_env.runs import files
from evaleco_env.runs.config_file import digest
from evaleco_env.runs.episode import Episode
from evaleco_env.runs.files import FORMAT_VERSION, MECHANISMS, POLICY_FILES
from evaleco_env.runs.llm.seating import makes_calls
from evaleco_env.runs.paths import run_name, variant
from evaleco_env.runs.reader import condition_in_path, read_run
from evaleco_env.runs.summary import TOLERANCE
from evaleco_env.runs.unused import require_used
from evaleco_env.storage.identity import Digests, by_policy, differences, digests_of
from evaleco_env.text_files import read_text, without_repeats

LARGEST_FILE_BYTES = 64 * 2**20
REFERENCE_SEED = 1  # where its file states none

_BOOKKEEPING = (
    "format_version",
    "env_version",
    "evaleco_version",
    "policies",
    "seed",
    "world",
    "derived",
    "team",
    POLICY_FILES,
    MECHANISMS,
)


@dataclass(frozen=True)
class Repeat:
    path: Path
    scenario: Scenario
    seed: int
    policies: dict[str, str]  # those that are not the heuristic
    taken: Digests  # of the policies and mechanisms, as they are now
    remarks: list[str]  # what the user should know about how the file was read
    expected: list[Json]  # the stored rounds, if it should play them again

    def require_same(self, record: Json) -> None:
        """No digest can find every file that code opens, so the rounds are compared too."""
        for stored in self.expected[record["round"] :][:1]:
            for read in (at("scores"), at("consumer_data", "market_shares")):
                if (then := read(stored)) and any(
                    abs(now - then.get(name, inf)) > TOLERANCE for name, now in read(record).items()
                ):
                    raise _not_a_repeat(self.path, f"the play of {', '.join(self.taken)}")


def read_repeat(
    path: Path,
    changes: Mapping[str, Any],
    *,
    game: Game | None = None,
    mechanisms: Sequence[NamedMechanism] = (),
    allow_import: bool = False,
    allow_edited: bool = False,
) -> Repeat:
    """The run in a folder or a config.json, with `changes` under our names or the reference model's.

    `mechanisms` take the place of the run's own, which are imported only if that is allowed.
    """
    file = path / files.CONFIG if path.is_dir() else path
    stored, changes = _read(file), dict(changes)
    require_known_version(file, stored.get("format_version"), FORMAT_VERSION, "Upgrade evaleco to repeat it.")
    remarks: list[str] = []
    try:
        game = _game(stored, game)
        foreign = game.record.foreign
        if "format_version" in stored or foreign is None:
            seed, policies = stored.get("seed"), _policies(stored)
            config, parts = _own_config(stored, game), parse_condition(stored.get("condition", ""), game)
        else:
            if "llm_mode" in changes:
                stored["llm_mode"] = changes.pop("llm_mode")
            seed, policies = stored.pop("seed", REFERENCE_SEED), {}
            config, parts = foreign.config(stored, remarks), _parts_in_path(file)
        seed = require_count("seed", seed, 0, LARGEST_SEED)
        then = _object(stored, POLICY_FILES) if POLICY_FILES in stored else None
        loaded = tuple(mechanisms) or _mechanisms(stored, allow_import)
        team = _team(stored, config)
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}") from None
    new_seed = require_count("seed", changes.pop("seed", seed), 0, LARGEST_SEED)
    changes = foreign.settings(changes) if foreign else changes
    scenario = replace(_labelled(edit(config, changes), parts), mechanisms=loaded, team=team)
    asked = Scenario.of(DEFAULT_CONDITION, config.model_dump(mode="json"), game=game)
    require_used([replace(asked, settings=changes, mechanisms=loaded)], policies, policies.values())
    if dropped := [part for part in parts if part not in scenario.parts]:
        remarks.append(
            f"The settings differ from {'+'.join(dropped)}, so the run is named {scenario.condition}."
        )
    if not allow_import:
        _require_no_code(policies.values())
    taken = digests_of(policies.values(), scenarios=[scenario])
    as_played = replace(_labelled(config, parts), mechanisms=loaded, team=team)
    expected = []
    if taken and not allow_edited:
        if edited := differences(by_policy(then or {}), by_policy(taken)):
            raise _not_a_repeat(path, "; ".join(edited))
        stored_rounds = _rounds_of(file.parent, as_played, seed, policies, taken)
        if stored_rounds and then is None:  # with no digests to go by, its play tells
            simulation = Simulation(SimulationSpec((as_played,), (), policies))
            simulation.reset([seed])
            for record in Episode(simulation).rounds():
                Repeat(path, as_played, seed, policies, taken, [], stored_rounds).require_same(record)
        elif (new_seed, scenario.config) == (seed, config):
            expected = stored_rounds
    return Repeat(path, scenario, new_seed, policies, taken, remarks, expected)


def _not_a_repeat(path: Path, edited: str) -> ConfigError:
    return ConfigError(
        f"This would not repeat {path}: it differs in {edited}. "
        "Restore it, or pass --allow-edited to play it as it is now."
        + " A run keeps a mechanism's options only if it was named, as module:Class[key=value]."
        * ("mechanism" in edited)
    )


def _rounds_of(folder: Path, scenario: Scenario, seed: int, policies: Json, taken: Digests) -> list[Json]:
    """Empty if the folder holds some other run, or one of language models, whose record tells by itself."""
    with suppress(ConfigError):
        run = read_run(folder, detail=False)
        names = (run_name(scenario, policies), variant(scenario, policies, taken))
        if run.seed == seed and run.variant in names and not makes_calls(policies.values()):
            return run.rounds
    return []


def _read(file: Path) -> Json:
    if not file.is_file():
        raise ConfigError(f"There is no run to repeat: {file} does not exist.")
    text = read_text(file, LARGEST_FILE_BYTES)
    try:
        stored = json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not valid JSON: {error}") from None
    if not isinstance(stored, dict) or "n_rounds" not in stored:
        raise ConfigError(f"{file} is not a run's config.json: it has no n_rounds.")
    return stored


def _object(stored: Json, key: str) -> Json:
    if not isinstance(stored.get(key), dict):
        raise ConfigError(f"{key} is missing, or is not an object.")
    return stored[key]


def _policies(stored: Json) -> dict[str, str]:
    policies = _object(stored, "policies")
    for agent, name in policies.items():
        require_name("role", agent.rstrip("0123456789").removesuffix("_"), ROLES)
        if not isinstance(name, str):
            raise ConfigError(f"the policy of {agent} should be a name, not {name!r}.")
    # An agent's own entry counts only against its role's; without it, a change may remove the agent.
    return {
        agent: name
        for agent, name in policies.items()
        if name != DEFAULT_POLICY or agent.rpartition("_")[0] in policies
    }


def _game(stored: Json, asked: Game | None) -> Game:
    stated = stored.get("env_version") if "format_version" in stored else get_game().id
    known = [each.id for each in games()]
    if stated not in known:
        raise ConfigError(
            f"it was played in {stated!r}; this evaleco has {', '.join(known)}. "
            "For a game of your own, pass --game module:attribute."
        )
    return one_game(asked, stated, "this run")


def _mechanisms(stored: Json, allow_import: bool) -> tuple[NamedMechanism, ...]:
    if (names := stored.get(MECHANISMS, [])) and not allow_import:
        raise ConfigError(
            f"it names the mechanisms {names!r}, which would import code. "
            "If you trust them, pass --allow-import."
        )
    return load_mechanisms(names, allow_import=True)


def _team(stored: Json, config: GameConfig) -> tuple[str, ...]:
    if not isinstance(team := stored.get("team", []), list):
        raise ConfigError("team must be a list of agents.")
    return tuple(select_agents(team, seats_of(config)))


def _own_config(stored: Json, game: Game) -> GameConfig:
    world, derived = _object(stored, "world"), _object(stored, "derived")
    plain = [key for key in game.config.model_fields if key not in world and key != "rounds"]
    for key in stored:
        require_name("setting", key, [*plain, "n_rounds", *derived, *_BOOKKEEPING])
    for key, written in derived.items():
        if key not in stored or digest(stored[key]) != written:
            source = game.record.described_by.get(key, "policies" if key == "llm_mode" else "the settings")
            raise ConfigError(
                f"{key} was edited, but it only describes the run. "
                f"Undo that, and change {'world.' * (source in world)}{source} instead."
            )
    return game.config(
        **world | {key: stored[key] for key in plain if key in stored} | {"rounds": stored["n_rounds"]}
    )


def _parts_in_path(file: Path) -> tuple[str, ...]:
    with suppress(ConfigError):
        return parse_condition(condition_in_path(file.resolve().parent))
    return ()


def _labelled(config: Any, parts: Iterable[str]) -> Scenario:
    """A scenario with exactly this config, named by those of the conditions that still hold in it."""
    game = game_of(config)
    conditions, on = game.conditions, {*getattr(config, "mechanisms", ())}

    def holds(key: str, value: Any) -> bool:
        return set(value) <= set(config.shocks) if key == "shocks" else getattr(config, key) == value

    def stands(condition: Condition) -> bool:
        if not {*getattr(Scenario.of(condition.name, game=game).config, "mechanisms", ())} <= on:
            return False
        if condition.settings or not condition.adjustable:
            return all(holds(*item) for item in condition.settings.items())
        return any(
            getattr(config, key) != game.config.model_fields[key].default for key in condition.adjustable
        )

    kept = [part for part in parts if stands(conditions[part])]
    rung = getattr(config, "privacy", None)
    if rung in conditions and rung != game.config.model_fields["privacy"].default:
        kept += [str(rung)] * (not any("privacy" in conditions[part].settings for part in kept))
    pinned = {key: getattr(config, key) for part in kept for key in conditions[part].adjustable}
    return Scenario(config, tuple(name for name in conditions if name in kept), pinned)


def _require_no_code(names: Iterable[str]) -> None:
    for name in set(names):
        family, colon, _ = split_options(name)[0].partition(":")
        if colon and family not in FAMILIES:
            raise ConfigError(
                f"The run names the policy {name!r}, which would import code. "
                "If you trust it, pass --allow-import."
            )
        if is_llm(name):
            try:
                plugins.load("llm_policies.naming:require_harmless")(name)
            except EvalEcoError as error:
                raise ConfigError(f"{error} If you trust {name!r}, pass --allow-import.") from None
        make_policy(name, allow_import=False)
